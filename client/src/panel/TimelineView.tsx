import { useMemo, useState } from "preact/hooks";
import type { TableRow, TimelineQuery } from "../../../server/src/lsp/protocol";
import type { ViewProps } from "./App";
import { ClassBadge, Link, matcherFor, Notice, Pending, Search, Select, type Element } from "./controls";
import { call, useAnswer, useSaved } from "./host";
import { pageOf, Pager } from "./Pager";
import { WhatIf, type Assumptions } from "./WhatIf";
import { Wrapped } from "./Wrapped";

const PAGE_SIZE = 10;
const PRESETS = [
  ["week", "The next week"],
  ["clock-change", "The next clock change"],
  ["unpause", "The moment of unpausing"],
  ["custom", "Other dates"],
] as const;

const today = (daysAhead: number): string => new Date(Date.now() + daysAhead * 86_400_000).toISOString().slice(0, 10);

function DateField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(value: string): void;
}): Element {
  return (
    <label class="field">
      {label} <input type="date" value={value} onChange={(event) => onChange(event.currentTarget.value)} />
    </label>
  );
}

/** A trigger that follows other assets, and has a look-alike in Airflow, has the most to show. */
const interestOf = (row: TableRow): number =>
  row.hasLookAlike ? (row.kind === "schedule" || row.class === "MECH" ? 1 : 2) : 0;
const trapsFirst = (a: TableRow, b: TableRow): number => interestOf(b) - interestOf(a);

export function TimelineView({ table, place, go }: ViewProps): Element {
  const [state, update] = useSaved("timeline", {
    preset: "week" as TimelineQuery["preset"],
    from: today(0),
    to: today(7),
    search: "",
    page: 0,
  });
  const [assumptions, assume] = useSaved<Assumptions>("assumptions", { disturbances: [] });
  const [history, setHistory] = useState<TimelineQuery["history"]>();
  const folder = table.folder?.uri;
  const triggers = useMemo(() => table.rows.filter((row) => row.isTrigger).sort(trapsFirst), [table]);
  const only = triggers.find((row) => row.id === place.timelineRowId);
  const matches = matcherFor(state.search);
  const found = only
    ? [only]
    : triggers.filter((row) => matches(`${row.name} ${row.dagId} ${row.source}`.toLowerCase()));
  const { page, items } = pageOf(found, state.page, PAGE_SIZE);
  const query = {
    folder,
    preset: state.preset,
    from: state.from,
    to: state.to,
    rowIds: items.map((row) => row.id),
    ...assumptions,
  };
  const { result, error } = useAnswer("dagshift/timelines", { ...query, history }, [
    JSON.stringify(query),
    history,
    table,
  ]);

  if (triggers.length === 0) {
    return (
      <Notice icon="calendar" title="Nothing here runs by itself">
        <p>The timeline shows schedules, sensors and automation conditions, and this project has none.</p>
      </Notice>
    );
  }
  return (
    <>
      <div class="controls">
        {!only && (
          <Search label="Search triggers" value={state.search} onChange={(search) => update({ search, page: 0 })} />
        )}
        <Select label="Span" value={state.preset} options={PRESETS} onChange={(preset) => update({ preset })} />
        {state.preset === "custom" && (
          <>
            <DateField label="From" value={state.from} onChange={(from) => update({ from })} />
            <DateField label="Until" value={state.to} onChange={(to) => update({ to })} />
          </>
        )}
        {only && <Link onClick={() => go({ timelineRowId: "" })}>Show all triggers</Link>}
      </div>
      <WhatIf rows={table.rows} assumptions={assumptions} assume={assume} history={history} setHistory={setHistory} />
      {found.length === 0 && <Notice icon="filter" title="No trigger matches" />}
      {!result && <Pending error={error} doing="Simulating" />}
      {result && found.length > 0 && (
        <div class="timelines">
          <div dangerouslySetInnerHTML={{ __html: result.legendHtml }} />
          {items.map((row) => (
            <section key={row.id} class="trigger">
              <h2>
                <Link onClick={() => call("openSource", { folder, rowId: row.id })}>
                  <Wrapped text={row.name} />
                </Link>
                <span class="kind wide-only">{row.kind}</span>
                <ClassBadge value={row.class} />
              </h2>
              <code>{row.source}</code>
              <div dangerouslySetInnerHTML={{ __html: result.htmlByRow[row.id] ?? "" }} />
            </section>
          ))}
        </div>
      )}
      <Pager page={page} size={PAGE_SIZE} total={found.length} onChange={(next) => update({ page: next })} />
    </>
  );
}
