/** Makes the rows of one code location, and keeps those that an edit leaves as they are. */
import { addTo, concatenated } from "../collections";
import type { Asset, Key } from "../dagster/model";
import { currentRequestsOf } from "./bodies";
import { assetsOfTasks, type Draft, type Entry } from "./draft";
import type { Drafts } from "./drafts";
import { PlannedRow, type Site } from "./plannedRow";
import type { LocationPlan, Row, RowSubject } from "./types";
import type { Wired } from "./wiring";

const TABLE_ORDER: readonly RowSubject["kind"][] = [
  "schedule",
  "sensor",
  "condition",
  "freshness",
  "job",
  "asset",
  "check",
];

/** The latest plan of one code location, which its rows read. */
export class Table implements Site {
  private wired: ReadonlyMap<Draft, Wired> = new Map();
  private triggers?: ReadonlyMap<Key, Entry[]>;
  edition = 0;

  constructor(public drafts: Drafts) {}

  private readonly rowOf = (_: Drafts, entry: Entry, wired: readonly Wired[]): PlannedRow =>
    new PlannedRow(this, entry, wired);

  /** Its DAGs are looked up when asked for, so that the row outlasts changes to them. */
  private readonly rowOfAsset = (_: Drafts, asset: Asset): PlannedRow =>
    new PlannedRow(this, { subject: { kind: "asset", asset }, name: asset.key, span: asset.origin.name, dags: [] });

  private readonly wiredProducers = (drafts: Drafts, key: Key): Wired[] => this.wiredOf(drafts.producersOf(key));

  private readonly triggersRunning = (drafts: Drafts, key: Key): readonly Entry[] =>
    (this.triggers ??= triggersByAsset(drafts)).get(key) ?? [];

  update(drafts: Drafts, wired: ReadonlyMap<Draft, Wired>): LocationPlan["batches"] {
    this.drafts = drafts;
    this.wired = wired;
    this.triggers = undefined;
    this.edition++;
    const kinds = Map.groupBy(drafts.entries, ({ subject }) => subject.kind);
    const rowsOf = (kind: RowSubject["kind"]): PlannedRow[] =>
      kind === "asset"
        ? [...drafts.location.assets.values()].map((asset) => drafts.reuse(this.rowOfAsset, asset))
        : (kinds.get(kind) ?? []).map((entry) => this.rowFor(entry));
    return new Map(TABLE_ORDER.map((kind) => [kind, batchesOf(drafts, rowsOf(kind))]));
  }

  dagsUpdating(key: Key): readonly Wired[] {
    return this.drafts.ask(this.wiredProducers, key);
  }

  triggersOf(key: Key): readonly Entry[] {
    return this.drafts.ask(this.triggersRunning, key);
  }

  private rowFor(entry: Entry): PlannedRow {
    const { subject, dags } = entry;
    // What is said of these depends on the location's resources and assets at large, so they are never kept.
    const readsLocation = subject.kind === "sensor" || (subject.kind === "schedule" && subject.schedule.fn);
    const wired = this.wiredOf(dags);
    return readsLocation ? new PlannedRow(this, entry, wired) : this.drafts.reuse(this.rowOf, entry, wired);
  }

  private wiredOf(dags: readonly Draft[]): Wired[] {
    return dags.map((draft) => this.wired.get(draft)).filter((each) => each !== undefined);
  }
}

export function rowsIn(batches: LocationPlan["batches"]): Row[] {
  return concatenated(concatenated(batches.values()));
}

const batchOf = (_: Drafts, rows: readonly Row[]): readonly Row[] => rows;

function batchesOf(drafts: Drafts, rows: readonly PlannedRow[]): (readonly Row[])[] {
  const batches: (readonly Row[])[] = [];
  let start = 0;
  rows.forEach((row, index) => {
    if (row.home === rows[index + 1]?.home) return;
    batches.push(drafts.reuse(batchOf, rows.slice(start, index + 1)));
    start = index + 1;
  });
  return batches;
}

/** Only where it is certain that a trigger runs an asset: not for a group of unknown assets, or a request that picks some. */
function triggersByAsset({ entries, location }: Drafts): Map<Key, Entry[]> {
  const triggers = new Map<Key, Entry[]>();
  for (const entry of entries) {
    const { subject, name, dags } = entry;
    const { kind } = subject;
    if (kind === "condition" && dags.some(({ follow, timing }) => follow ?? timing)) addTo(triggers, name, entry);
    if (kind !== "schedule" && (kind !== "sensor" || subject.sensor.type === "RUN_STATUS")) continue;
    const requests = currentRequestsOf(subject.kind === "schedule" ? subject.schedule : subject.sensor, location);
    if (requests && (!requests.any || requests.assetSelection)) continue;
    for (const { tasks } of dags) {
      for (const { key, opaque } of assetsOfTasks(tasks))
        if (!opaque && triggers.get(key)?.at(-1) !== entry) addTo(triggers, key, entry);
    }
  }
  return triggers;
}
