import { Fragment } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { TableRow } from "../../../server/src/lsp/protocol";
import type { ViewProps } from "./App";
import {
  Button,
  CLASS_MEANINGS,
  count,
  Icon,
  Link,
  matcherFor,
  Notice,
  Search,
  Select,
  type Element,
} from "./controls";
import { call, useSaved } from "./host";
import { moveFocus } from "./keyboard";
import { pageOf, Pager } from "./Pager";
import { Row } from "./Row";
import { ProgressSummary, STATUSES } from "./status";

const PAGE_SIZE = 50;
const NO_FILTERS = { search: "", class: "", status: "", location: "" };

function searchableText(row: TableRow): string {
  return [row.name, row.kind, row.dagId, row.source, row.target, row.file, ...row.rules, ...row.deltas]
    .join("\n")
    .toLowerCase();
}

/** The rows of one DAG come together, in the order in which the DAGs first appear. */
function groupedByDag(rows: readonly TableRow[]): TableRow[] {
  const groups = new Map<string | null, TableRow[]>();
  for (const row of rows) {
    const group = groups.get(row.dagId) ?? [];
    group.push(row);
    groups.set(row.dagId, group);
  }
  return [...groups.values()].flat();
}

export function TableView({ table, place, go }: ViewProps): Element {
  const [state, update] = useSaved("table", { ...NO_FILTERS, grouped: false, page: 0 });
  const filter = (change: Partial<typeof state>): void => update({ ...change, page: 0 });
  const folder = table.folder?.uri;
  const texts = useMemo(() => table.rows.map(searchableText), [table]);
  const locations = useMemo(() => [...new Set(table.rows.map((row) => row.location))].sort(), [table]);
  const location = locations.includes(state.location) ? state.location : "";
  const rows = useMemo(() => {
    const matches = matcherFor(state.search);
    const allows = (wanted: string, value: string): boolean => wanted === "" || wanted === value;
    const found = table.rows.filter(
      (row, index) =>
        allows(state.class, row.class) &&
        allows(state.status, row.status) &&
        allows(location, row.location) &&
        matches(texts[index] ?? ""),
    );
    return state.grouped ? groupedByDag(found) : found;
  }, [table, state.search, state.class, state.status, location, state.grouped]);

  const selectedIndex = rows.findIndex((row) => row.id === place.rowId);
  // A row that was asked for by name must be seen, whatever the filters were.
  useEffect(() => {
    if (place.rowOpen && selectedIndex < 0 && table.rows.some((row) => row.id === place.rowId)) update(NO_FILTERS);
  }, [place.rowId, place.rowOpen]);
  useEffect(() => {
    if (selectedIndex >= 0) update({ page: Math.floor(selectedIndex / PAGE_SIZE) });
  }, [place.rowId, selectedIndex >= 0]);

  const { page, items } = pageOf(rows, state.page, PAGE_SIZE);
  return (
    <>
      <div class="summary">
        {table.folder && <ProgressSummary progress={table.folder.progress} />}
        <div class="actions wide-only">
          <Button primary onClick={() => call("convert", { folder })}>
            Convert project
          </Button>
          <Button onClick={() => call("exportReport", { folder })}>Export report</Button>
        </div>
      </div>
      <div class="controls">
        <Search label="Search rows" value={state.search} onChange={(search) => filter({ search })} />
        <Select
          label="Class"
          value={state.class}
          options={[
            ["", "Any class"],
            ...Object.entries(CLASS_MEANINGS).map(([name, meaning]) => [name, `${name}: ${meaning}`] as const),
          ]}
          onChange={(value) => filter({ class: value })}
        />
        <Select
          label="Status"
          value={state.status}
          options={[["", "Any status"], ...STATUSES.map((status) => [status, status] as const)]}
          onChange={(status) => filter({ status })}
        />
        {locations.length > 1 && (
          <Select
            label="Code location"
            value={location}
            options={[["", "Any location"], ...locations.map((name) => [name, name] as const)]}
            onChange={(value) => filter({ location: value })}
          />
        )}
        <button
          type="button"
          class="toggle"
          aria-label="Group by DAG"
          title="Group by DAG"
          aria-pressed={state.grouped}
          onClick={() => filter({ grouped: !state.grouped })}
        >
          <Icon name="list-tree" />
        </button>
      </div>
      <p class="for-screen-readers" role="status">
        {count(rows.length)} rows
      </p>
      {rows.length === 0 ? (
        <Notice icon="filter" title="No row matches">
          <Link onClick={() => filter(NO_FILTERS)}>Clear the search and filters</Link>
        </Notice>
      ) : (
        <div class="rows" onKeyDown={(event) => moveFocus(event, ".row-summary", "vertical")}>
          <div class="columns heading wide-only" aria-hidden="true">
            {["", "Name", "Dagster", "Airflow", "Class", "Delta"].map((title) => (
              <span key={title}>{title}</span>
            ))}
          </div>
          {items.map((row, index) => (
            <Fragment key={row.id}>
              {state.grouped && row.dagId !== items[index - 1]?.dagId && <h2 class="group">{row.dagId ?? "No DAG"}</h2>}
              <Row
                row={row}
                folder={folder}
                selected={row.id === place.rowId}
                open={row.id === place.rowId && place.rowOpen}
                go={go}
              />
            </Fragment>
          ))}
        </div>
      )}
      <Pager page={page} size={PAGE_SIZE} total={rows.length} onChange={(next) => update({ page: next })} />
    </>
  );
}
