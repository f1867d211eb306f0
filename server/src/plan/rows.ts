/** Makes the table's rows. Their sentences are written only when someone reads them. */
import { addTo, groupBy } from "../collections";
import { scheduleRequestsOf, sensorBodyOf } from "../dagster/bodies/sensor";
import type { Requests, SensorBody } from "../dagster/bodies/types";
import type { CodeLocation, Key } from "../dagster/model";
import type { Span } from "../python/syntax/span";
import { alternativesOf, naiveOf } from "./alternatives";
import type { Automation } from "./automation";
import { worstClass } from "./classes";
import { deltasOf } from "./deltas/deltas";
import { assetsOfTasks, type Draft, type Drafts, type Entry } from "./drafts";
import type { RowFacts, Upstream, VersionGap } from "./facts";
import { sourceOf } from "./spellSource";
import { targetOf } from "./spellTarget";
import type { Timing } from "./timing";
import type { Alternative, Delta, PlannedDag, Row, RowSubject, TranslationClass } from "./types";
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

type Trigger = RowFacts["triggers"][number];

export function rowsOf(drafts: Drafts, wired: ReadonlyMap<Draft, Wired>): Row[] {
  const triggers = triggersByAsset(drafts);
  const kinds = groupBy(drafts.entries, ({ subject }) => subject.kind);
  return TABLE_ORDER.flatMap((kind) => kinds.get(kind) ?? []).map((entry) => {
    const dags = entry.dags.flatMap((draft) => wired.get(draft) ?? []);
    return new PlannedRow(drafts, entry, dags, (entry.subject.kind === "asset" && triggers.get(entry.name)) || []);
  });
}

/** Only where it is certain that a trigger runs an asset: not for a group of unknown assets, or a request that picks some. */
function triggersByAsset({ entries, location }: Drafts): Map<Key, Trigger[]> {
  const triggers = new Map<Key, Trigger[]>();
  for (const { subject, name, dags } of entries) {
    const { kind } = subject;
    if (kind === "condition" && dags.some(({ follow, timing }) => follow ?? timing))
      addTo(triggers, name, { kind, name });
    if (kind !== "schedule" && !(kind === "sensor" && subject.sensor.type !== "RUN_STATUS")) continue;
    const requests = requestsOf(subject, location);
    if (requests && (!requests.any || requests.assetSelection)) continue;
    const assets = dags.flatMap(({ tasks }) => assetsOfTasks(tasks)).filter(({ opaque }) => !opaque);
    for (const key of new Set(assets.map((asset) => asset.key))) addTo(triggers, key, { kind, name });
  }
  return triggers;
}

function requestsOf(subject: RowSubject, location: CodeLocation): Requests | undefined {
  if (subject.kind === "schedule") return scheduleRequestsOf(subject.schedule, location);
  return subject.kind === "sensor" ? sensorBodyOf(subject.sensor, location)?.requests : undefined;
}

class Facts implements RowFacts {
  readonly choice?: string;
  readonly automation?: Automation;
  readonly keyless: boolean;
  readonly runIn: readonly PlannedDag[];
  readonly timings: readonly Timing[];
  readonly upstreams: readonly Upstream[];
  readonly gaps: readonly VersionGap[];
  readonly unfinished?: string;

  constructor(
    private readonly entry: Entry,
    private readonly location: CodeLocation,
    wired: readonly Wired[],
    readonly triggers: readonly Trigger[],
  ) {
    const { subject } = entry;
    const trigger = subject.kind === "schedule" ? subject.schedule : subject.kind === "sensor" && subject.sensor;
    const hasOwnDags = entry.automation !== undefined || subject.kind === "freshness";
    const own = hasOwnDags ? wired : wired.filter(({ dag }) => trigger && dag.trigger === trigger);
    this.choice = entry.choice;
    this.automation = entry.automation;
    this.keyless = entry.keyless ?? false;
    this.runIn = wired.map(({ dag }) => dag);
    this.timings = [...new Set(own.flatMap(({ timing }) => timing ?? []))];
    this.upstreams = own.flatMap(({ upstreams }) => upstreams);
    this.gaps = [...new Set(own.flatMap(({ gaps }) => gaps))];
    this.unfinished = own.flatMap(({ dag }) => (dag.schedule.kind === "unfinished" ? [dag.schedule.reason] : []))[0];
  }

  get sensor(): SensorBody | undefined {
    const { subject } = this.entry;
    return subject.kind === "sensor" ? sensorBodyOf(subject.sensor, this.location) : undefined;
  }

  get requests(): Requests | undefined {
    return requestsOf(this.entry.subject, this.location);
  }
}

class PlannedRow implements Row {
  readonly id: string;
  readonly choiceKey: string;
  readonly subject: RowSubject;
  readonly name: string;
  readonly location: CodeLocation;
  readonly span: Span;
  readonly dag?: PlannedDag;
  readonly companions: readonly PlannedDag[];
  readonly stopped: boolean;
  readonly facts: RowFacts;
  readonly #drafts: Drafts;
  #deltas?: readonly Delta[];

  constructor(drafts: Drafts, entry: Entry, wired: readonly Wired[], triggers: readonly Trigger[]) {
    const { subject, name } = entry;
    // An asset or check can be in many jobs, and each of them does its work in full.
    const isShared = subject.kind === "asset" || (subject.kind === "check" && !entry.automation);
    const needed = isShared ? wired.slice(0, 1) : wired;
    this.#drafts = drafts;
    this.choiceKey = `${subject.kind}:${name}`;
    this.id = `${drafts.location.name}:${this.choiceKey}`;
    this.subject = subject;
    this.name = name;
    this.location = drafts.location;
    this.span = entry.span;
    this.dag = wired[0]?.dag;
    this.companions = needed.flatMap(({ dag, relays }) => [dag, ...relays]).slice(1);
    this.stopped = entry.stopped ?? false;
    this.facts = new Facts(entry, drafts.location, wired, triggers);
  }

  get deltas(): readonly Delta[] {
    return (this.#deltas ??= deltasOf(this, this.#drafts));
  }

  get class(): TranslationClass {
    return worstClass(this.deltas.map((delta) => delta.class));
  }

  get source(): string {
    return sourceOf(this);
  }

  get target(): string {
    return targetOf(this, this.#drafts.around);
  }

  get alternatives(): readonly Alternative[] {
    return alternativesOf(this, this.#drafts);
  }

  get naive(): Row["naive"] {
    return naiveOf(this, this.#drafts.around);
  }
}
