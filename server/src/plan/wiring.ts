/**
 * The second half of planning: gives each consumer a schedule that its upstreams' events really fire. A plain asset
 * schedule never sees a keyed event, and a partitioned one never sees an unkeyed event, so relays carry events across.
 */
import type { Key, Partitions } from "../dagster/model";
import { timePartitionsOf } from "../dagster/partitions";
import type { AirflowVersion } from "../settings/settings";
import { shortestGap, type TimePartitions, type Timetable } from "../time";
import { soleTask, timed, type Draft, type Attachment, type Follow, type Mutable } from "./draft";
import type { Drafts } from "./drafts";
import { expressionOf } from "./expressions";
import type { Upstream, VersionGap } from "./facts";
import {
  depsPresent,
  guardedDep,
  leadingPartitions,
  mappingFor,
  selfDependencyGuards,
  stillMissing,
  tickGuards,
} from "./guards";
import { jointRunGuards } from "./jointRuns";
import { mapperFor, mappingBetween, waitsForAll } from "./mappers";
import { freeName, safeId, signalAsset } from "./names";
import { cronTimetable, runKeysFor, timingOf, type Timing } from "./timing";
import type { AirflowAsset, AssetExpression, DagSchedule, Guard, Mapper, PlannedDag } from "./types";

export interface Wired {
  readonly dag: Mutable<PlannedDag>;
  readonly relays: readonly Mutable<PlannedDag>[];
  readonly upstreams: readonly Upstream[];
  readonly gaps: readonly VersionGap[];
  readonly timing?: Timing;
}

/**
 * The parts of a DAG that follows assets, before it is wired. Whether its events are keyed must not depend on the
 * wiring, so that every consumer can be wired without regard to order.
 */
export function following(follow: Follow, version: AirflowVersion): Partial<Draft> {
  const { partitions } = follow;
  const hasKeys = partitions !== undefined && version >= (timePartitionsOf(partitions) ? "3.2" : "3.3");
  return { follow, keys: runKeysFor(partitions, hasKeys), schedule: { kind: hasKeys ? "keyed-at-runtime" : "manual" } };
}

export function wire(drafts: Drafts, draft: Draft, attachments: readonly Attachment[] = []): Wired {
  const { follow } = draft;
  const wiring = new Wiring(drafts, draft);
  const wired: Draft = { ...draft, ...(follow ? wiring.follow(follow) : { guards: tickGuards(drafts, draft) }) };
  const once = follow?.condition ? stillMissing(drafts, follow.condition.assets, follow.condition.branch) : [];
  const earlierKeys = selfDependencyGuards(drafts, draft);
  const dag = {
    id: draft.id,
    location: drafts.location,
    role: draft.role,
    schedule: wired.schedule,
    keys: wired.keys,
    catchupFrom: draft.catchupFrom,
    startDate: wired.startDate,
    endDate: wired.endDate,
    // A run that waits for an earlier key must not keep the run of that key from starting.
    maxActiveRuns: earlierKeys.length > 0 ? undefined : wired.maxActiveRuns,
    guards: [...wired.guards, ...once, ...earlierKeys],
    tasks: attachments.reduce(withLastTasks, draft.tasks),
    job: draft.job,
    trigger: draft.trigger,
    callbacks: attachments.filter(({ tasks }) => !tasks).map(({ sensor }) => sensor),
  };
  const { relays, upstreams, gaps } = wiring;
  return { dag, relays, upstreams, gaps: [...(draft.gaps ?? []), ...gaps], timing: wired.timing };
}

function withLastTasks(own: Draft["tasks"], { sensor, tasks }: Attachment): Draft["tasks"] {
  if (!tasks) return own;
  const work = own.filter((task) => task.work.kind !== "requests");
  const inner = new Set(work.flatMap(({ after }) => after));
  const after = work.map(({ id }) => id).filter((id) => !inner.has(id));
  const id = freeName([safeId(sensor.name)], (name) => own.some((task) => task.id === name));
  return [...own, ...tasks.map((task) => ({ ...task, id, after }))];
}

class Wiring {
  readonly relays: PlannedDag[] = [];
  readonly upstreams: Upstream[] = [];
  readonly gaps: VersionGap[] = [];
  private relayCount = 0;

  constructor(
    private readonly drafts: Drafts,
    private readonly draft: Draft,
  ) {}

  follow(follow: Follow): Partial<Draft> {
    const { partitions, assets } = follow;
    if (partitions && this.draft.schedule.kind === "keyed-at-runtime") return this.keyed(follow, partitions);
    if (partitions) {
      const version = timePartitionsOf(partitions) ? "3.2" : "3.3";
      const instead = `any upstream update rebuilds ${version === "3.2" ? "the latest key" : "every key"}`;
      this.gaps.push({ version, feature: "Runs for the key of an event", instead });
    }
    return this.withoutKeys(follow, assets);
  }

  /** A DAG whose runs have no key: its tasks fill the latest key, every static key, or none. */
  private withoutKeys(follow: Follow, keys: readonly Key[]): Partial<Draft> {
    const schedule = this.unkeyedSchedule(follow.mode, keys, this.ticksOf(follow, []));
    return {
      schedule,
      keys: runKeysFor(follow.partitions, false),
      guards: [...this.notRunTogether(keys), ...this.depsPresent(follow)],
      maxActiveRuns: this.relays.length > 0 ? 1 : this.draft.maxActiveRuns,
    };
  }

  private keyed(follow: Follow, partitions: Partitions): Partial<Draft> {
    const { airflowAsset, version } = this.drafts.around;
    const mapped = new Map<Key, Mapper>();
    for (const key of follow.assets) {
      const mapper = this.mapperOf(follow, partitions, key);
      if (mapper) mapped.set(key, mapper);
    }
    const others = follow.assets.filter((key) => !mapped.has(key));
    if (!follow.condition && others.length > 0) {
      const reason = `it passes on the partition key of ${others[0]}, whose events carry no key of its job's partitions`;
      return { schedule: { kind: "unfinished", reason, span: follow.span } };
    }
    if (mapped.size === 0)
      return version >= "3.3" ? this.withoutKeys(follow, others) : this.asKeysAppear(follow, partitions);

    const operands = [...mapped.keys()].map(airflowAsset);
    const mappers = new Map([...mapped].map(([key, mapper]) => [airflowAsset(key).name, mapper]));
    for (const [key, mapper] of mapped) this.record(key, "direct", mapper);
    const ticks = this.ticksOf(follow, [...mapped.keys()]);
    const isRelayed = (others.length > 0 || ticks !== undefined) && follow.mode === "any";
    if (isRelayed && version >= "3.3") {
      const signal = this.latestKeyRelay(partitions, others, ticks);
      operands.push(signal);
      mappers.set(signal.name, { kind: "identity" });
    } else {
      for (const key of others) this.record(key, "dropped");
      if (isRelayed) this.lacksRuntimeKeys("only keyed upstream events start a run");
    }

    const time = timePartitionsOf(partitions);
    const window = follow.condition?.branch.latestWindow;
    const [only] = mapped.values();
    const isComplete =
      operands.length === 1 && !!only && (only.kind === "identity" || only.kind === "fan-out" || waitsForAll(only));
    const readsMore = (follow.condition?.branch.needsPresent ?? []).some((key) => !mapped.has(key));
    return {
      schedule: { kind: "keyed-assets", assets: expressionOf(follow.mode, operands), mappers },
      guards: [
        ...this.notRunTogether([...mapped.keys()]),
        ...(time && window ? [{ kind: "latest-window", partitions: time, ...window } as const] : []),
        ...(isComplete && !readsMore ? [] : this.depsPresent(follow)),
      ],
    };
  }

  private mapperOf({ condition, rollsUp = false }: Follow, partitions: Partitions, key: Key): Mapper | undefined {
    const [upstream, ...more] = this.drafts.eventsOf(key).keyed;
    if (!upstream || !this.drafts.resolve(key)?.partitions || more.some(({ kind }) => kind !== upstream.kind))
      return undefined;
    const downstream = leadingPartitions(partitions);
    const declared = condition ? mappingFor(this.drafts, condition.assets, key) : ({ kind: "identity" } as const);
    return (
      declared &&
      mapperFor(upstream, downstream, mappingBetween(upstream, downstream, declared), rollsUp, this.drafts.around)
    );
  }

  /** Airflow 3.2 gives a key only to the runs of a timetable or a mapper, so the timetable has to do. */
  private asKeysAppear(follow: Follow, partitions: Partitions): Partial<Draft> {
    const time = timePartitionsOf(partitions);
    if (!time) return this.withoutKeys(follow, follow.assets);
    const { cron, timezone } = time;
    const { around } = this.drafts;
    for (const key of follow.assets) this.record(key, "dropped");
    this.lacksRuntimeKeys("each key runs once as it appears, and upstream updates do not rerun it");
    const assets = follow.condition?.assets ?? [];
    const deps = follow.assets
      .filter((key) => this.isTimely(follow, key))
      .map((key) => guardedDep(this.drafts, assets, key));
    const guards: Guard[] =
      deps.length > 0 ? [{ kind: "updated-since-tick", deps, cron, timezone, onTimeout: "skip" }] : [];
    const timing = timingOf({ crons: [cron], timezone }, partitions, around);
    return { ...timed(timing, around.version), guards: [...guards, ...this.depsPresent(follow)] };
  }

  private lacksRuntimeKeys(instead: string): void {
    this.gaps.push({ version: "3.3", feature: "Keys set at run time", instead });
  }

  /** The condition's own ticks, or else a tick for each new key, unless some dep's event is sure to come after it. */
  private ticksOf(follow: Follow, mapped: readonly Key[]): Timetable | undefined {
    const { partitions, condition } = follow;
    const time = timePartitionsOf(partitions);
    if (this.draft.timing || !time || !condition?.branch.whenMissing) return this.draft.timing?.timetable;
    const { version } = this.drafts.around;
    const awaited = condition.branch.needsPresent.filter((key) => version < "3.2" || mapped.includes(key));
    if (awaited.some((key) => this.isTimely(follow, key))) return undefined;
    return cronTimetable({ crons: [time.cron], timezone: time.timezone });
  }

  /** Whether the last upstream key that a run reads cannot be filled before the run's own key exists. */
  private isTimely({ condition, partitions }: Follow, key: Key): boolean {
    const { keys } = guardedDep(this.drafts, condition?.assets ?? [], key);
    const own = timePartitionsOf(partitions);
    if (!own || keys?.partitions.kind !== "time" || keys.mapping.kind !== "time") return false;
    const length = (each: TimePartitions): number =>
      shortestGap("dagster", { crons: [each.cron], timezone: "UTC" }, this.drafts.around.now);
    return (
      keys.mapping.endOffset >= 0 &&
      keys.partitions.endOffset <= own.endOffset &&
      length(keys.partitions) <= length(own)
    );
  }

  private depsPresent({ condition, partitions }: Follow): Guard[] {
    return condition && partitions ? depsPresent(this.drafts, condition.assets, condition.branch.needsPresent) : [];
  }

  private notRunTogether(keys: readonly Key[]): Guard[] {
    return jointRunGuards(this.drafts, this.draft, keys);
  }

  private unkeyedSchedule(
    mode: Follow["mode"],
    keys: readonly Key[],
    timetable: Timetable | undefined,
    route?: "relay",
  ): DagSchedule {
    for (const key of keys)
      this.record(key, route ?? (this.drafts.eventsOf(key).keyed.length > 0 ? "relay" : "direct"));
    if (keys.length === 0) return timetable ? { kind: "time", timetable } : { kind: "manual" };
    const assets =
      mode === "any"
        ? this.anyUpdate(keys)
        : expressionOf(
            "all",
            keys.map((key) => this.anyUpdate([key])),
          );
    return timetable ? { kind: "time-or-assets", timetable, assets } : { kind: "assets", assets };
  }

  /** Fires, without a key, on any event of these assets. */
  private anyUpdate(keys: readonly Key[]): AssetExpression {
    const direct = keys.filter((key) => this.drafts.eventsOf(key).unkeyed).map(this.drafts.around.airflowAsset);
    const keyed = keys.filter((key) => this.drafts.eventsOf(key).keyed.length > 0);
    return expressionOf("any", keyed.length > 0 ? [...direct, this.unkeyingRelay(keyed)] : direct);
  }

  /** A keyed run stamps every outlet, so it takes a second DAG, started without the key, to emit a plain event. */
  private unkeyingRelay(keys: readonly Key[]): AirflowAsset {
    const suffix = ++this.relayCount > 1 ? `_${this.relayCount}` : "";
    const dagId = `${this.draft.id}__relay${suffix}`;
    const assets = keys.map(this.drafts.around.airflowAsset);
    const mappers = new Map(assets.map(({ name }) => [name, { kind: "identity" } as const]));
    this.addRelay(`${this.draft.id}__keys${suffix}`, {
      schedule: { kind: "keyed-assets", assets: expressionOf("any", assets), mappers },
      guards: this.notRunTogether(keys),
      tasks: soleTask("start_relay", { kind: "start-dag", dagId }),
    });
    return this.addSignal(dagId, { schedule: { kind: "manual" } });
  }

  /** Turns ticks, and updates that name no usable key, into an event for the latest key, or for every static one. */
  private latestKeyRelay(partitions: Partitions, keys: readonly Key[], ticks: Timetable | undefined): AirflowAsset {
    const schedule = this.unkeyedSchedule("any", keys, ticks, "relay");
    const runKeys = runKeysFor(leadingPartitions(partitions), false);
    return this.addSignal(`${this.draft.id}__latest`, {
      schedule,
      keys: runKeys,
      guards: this.notRunTogether(keys),
      maxActiveRuns: 1,
    });
  }

  private addSignal(id: string, parts: Partial<PlannedDag> & Pick<PlannedDag, "schedule">): AirflowAsset {
    const signal = signalAsset(id);
    this.addRelay(id, { ...parts, tasks: soleTask("signal", { kind: "signal" }, { outlets: [signal] }) });
    return signal;
  }

  private addRelay(id: string, parts: Partial<PlannedDag> & Pick<PlannedDag, "schedule" | "tasks">): void {
    const { location } = this.drafts;
    this.relays.push({ id, location, role: "relay", keys: { kind: "none" }, guards: [], callbacks: [], ...parts });
  }

  private record(key: Key, route: Upstream["route"], mapper?: Mapper): void {
    const { keyed, unkeyed, stampedBy } = this.drafts.eventsOf(key);
    this.upstreams.push({
      key,
      asset: this.drafts.resolve(key),
      keyed: keyed.length > 0,
      unkeyed,
      stampedBy,
      route,
      mapper,
    });
  }
}
