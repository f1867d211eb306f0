import { useMemo, useState } from "preact/hooks";
import type { Disturbance, TableRow, TimelineQuery } from "../../../server/src/lsp/protocol";
import { AssetPicker } from "./AssetPicker";
import { Button, Icon, Select, type Element } from "./controls";
import { call } from "./host";

export type Assumptions = Pick<TimelineQuery, "disturbances" | "runMinutes">;

interface Props {
  readonly rows: readonly TableRow[];
  readonly assumptions: Assumptions;
  assume(change: Partial<Assumptions>): void;
  readonly history: TimelineQuery["history"];
  setHistory(history: TimelineQuery["history"]): void;
}

const KINDS = [
  ["late", "is late"],
  ["fail", "fails"],
  ["twice", "updates twice"],
] as const;

function describe({ asset, kind, minutes }: Disturbance): string {
  return kind === "late" ? `${asset} is ${minutes} min late` : `${asset} ${new Map(KINDS).get(kind)}`;
}

function Chip({ text, onRemove }: { text: string; onRemove(): void }): Element {
  return (
    <button type="button" class="chip" aria-label={`Remove: ${text}`} onClick={onRemove}>
      {text} <Icon name="close" />
    </button>
  );
}

function Minutes(props: { label: string; value?: number; onChange(value: number | undefined): void }): Element {
  return (
    <label class="field">
      {props.label}
      <input
        type="number"
        min={1}
        placeholder="default"
        value={props.value}
        onChange={({ currentTarget: { valueAsNumber } }) =>
          props.onChange(valueAsNumber > 0 ? valueAsNumber : undefined)
        }
      />
      min
    </label>
  );
}

/** Lets the user disturb an upstream, change how long runs take, or replay what really happened. */
export function WhatIf({
  rows,
  assumptions: { disturbances, runMinutes },
  assume,
  history,
  setHistory,
}: Props): Element {
  const [draft, setDraft] = useState<Disturbance>({ asset: "", kind: "late", minutes: 120 });
  const assets = useMemo(() => rows.filter((row) => row.kind === "asset").map((row) => row.name), [rows]);
  const others = (asset: string): Disturbance[] => disturbances.filter((disturbance) => disturbance.asset !== asset);
  const isComplete = assets.includes(draft.asset) && (draft.kind !== "late" || draft.minutes !== undefined);
  return (
    <div class="what-if">
      <details>
        <summary>What if</summary>
        <div class="controls">
          <AssetPicker
            label="Upstream asset"
            assets={assets}
            value={draft.asset}
            onChange={(asset) => setDraft({ ...draft, asset })}
          />
          <Select
            label="What happens to it"
            value={draft.kind}
            options={KINDS}
            onChange={(kind) => setDraft({ ...draft, kind })}
          />
          {draft.kind === "late" && (
            <Minutes label="by" value={draft.minutes} onChange={(minutes) => setDraft({ ...draft, minutes })} />
          )}
          <Button disabled={!isComplete} onClick={() => assume({ disturbances: [...others(draft.asset), draft] })}>
            Add
          </Button>
        </div>
        <div class="controls">
          <Minutes label="Each run takes" value={runMinutes} onChange={(minutes) => assume({ runMinutes: minutes })} />
          <Button onClick={async () => setHistory((await call("pickHistory", {})) ?? history)}>
            Replay Dagster's history…
          </Button>
        </div>
      </details>
      <div class="chips">
        {disturbances.map((disturbance) => (
          <Chip
            key={disturbance.asset}
            text={describe(disturbance)}
            onRemove={() => assume({ disturbances: others(disturbance.asset) })}
          />
        ))}
        {history && <Chip text={`Replaying ${history.name}`} onRemove={() => setHistory(undefined)} />}
      </div>
    </div>
  );
}
