/** The first half of planning: which DAGs a code location has, and what they run. Asset schedules are wired later. */
import { groupBy } from "../collections";
import type { Asset, Check, CodeLocation, Computation, DagsterProject, Key, Partitions } from "../dagster/model";
import type { Span } from "../python/syntax/span";
import type { Settings } from "../settings/settings";
import type { Automation, Branch } from "./automation";
import type { VersionGap } from "./facts";
import { freeName, safeId } from "./names";
import type { Target, Timing } from "./timing";
import type { AirflowAsset, PlannedDag, PlannedTask, RowSubject, Scene, TaskWork } from "./types";

/** A wish to run when assets update. How it is met depends on the events that their producers emit. */
export interface Follow {
  readonly mode: "any" | "all";
  readonly assets: readonly Key[];
  /** The partitions whose keys the runs should have. */
  readonly partitions?: Partitions;
  /** For a condition: the assets that it builds, and the rest of what it asks for. */
  readonly condition?: { readonly assets: readonly Asset[]; readonly branch: Branch };
  /** A run needs all the upstream keys that it reads, and the scheduler is to count them. */
  readonly rollsUp?: boolean;
  readonly span: Span;
}

type Mutable<T> = { -readonly [Field in keyof T]: T[Field] };

export interface Draft extends Mutable<PlannedDag> {
  follow?: Follow;
  timing?: Timing;
  /** A condition's tick waits for, or needs the keys of, these deps. */
  gate?: { readonly assets: readonly Asset[]; readonly branch: Branch; readonly onTimeout: "skip" | "fail" };
  gaps?: VersionGap[];
}

/** A row in the making. The first of its DAGs does its work. */
export interface Entry {
  readonly subject: RowSubject;
  readonly name: string;
  readonly span: Span;
  readonly dags: readonly Draft[];
  readonly stopped?: boolean;
  readonly choice?: string;
  readonly automation?: Automation;
  readonly keyless?: boolean;
}

export interface Surroundings extends Target {
  readonly settings: Settings;
  readonly airflowAsset: (key: Key) => AirflowAsset;
}

/** The ids of relays are made from their consumer's, so no other DAG may end like one. */
const RELAY_SUFFIX = /__(keys|relay|latest)(_\d+)?$/;

export class Drafts {
  readonly dags: Draft[] = [];
  readonly entries: Entry[] = [];
  readonly assetsOf: ReadonlyMap<Computation | undefined, readonly Asset[]>;
  readonly scene: Scene;
  readonly checksOf: ReadonlyMap<Key, readonly Check[]>;
  /** What was read of other locations, to tell whether this work still holds. */
  private readonly foreignAssets = new Map<Key, Asset | undefined>();
  private readonly foreignIds = new Map<string, boolean>();
  private readonly ids = new Set<string>();

  /** `takenIds` are those of the locations before this one, in lower case. */
  constructor(
    readonly location: CodeLocation,
    readonly around: Surroundings,
    private project: DagsterProject,
    private readonly takenIds: ReadonlySet<string>,
  ) {
    this.assetsOf = groupBy(location.assets.values(), (asset) => asset.computation);
    this.scene = { settings: around.settings, now: around.now, resolve: (key) => this.resolve(key) };
    this.checksOf = groupBy(location.checks, (check) => check.asset);
  }

  /** Whether planning the same location in this project would come out the same. */
  holdsIn(project: DagsterProject, takenIds: ReadonlySet<string>): boolean {
    this.project = project;
    for (const [id, taken] of this.foreignIds) if (takenIds.has(id) !== taken) return false;
    for (const [key, asset] of this.foreignAssets) {
      if (project.resolve(this.location, key)?.asset !== asset) return false;
    }
    return true;
  }

  resolve(key: Key): Asset | undefined {
    const own = this.location.assets.get(key);
    if (own?.kind === "materializable") return own;
    if (!this.foreignAssets.has(key)) this.foreignAssets.set(key, this.project.resolve(this.location, key)?.asset);
    return this.foreignAssets.get(key);
  }

  choiceFor(kind: RowSubject["kind"], name: string): string | undefined {
    return this.around.settings.choices.get(`${kind}:${name}`);
  }

  /** Takes the first of `names` that is free. */
  add(names: readonly string[], parts: Partial<Draft> & Pick<Draft, "tasks">): Draft {
    const draft: Draft = {
      id: this.claimId(names),
      location: this.location,
      role: "domain",
      schedule: { kind: "manual" },
      keys: { kind: "none" },
      guards: [],
      callbacks: [],
      ...parts,
    };
    this.dags.push(draft);
    return draft;
  }

  /** Ids are compared in lower case, since they name files too. */
  private claimId(names: readonly string[]): string {
    const isForeign = (id: string): boolean => {
      const taken = this.takenIds.has(id.toLowerCase());
      this.foreignIds.set(id.toLowerCase(), taken);
      return taken;
    };
    const wanted = names.map((name) => safeId(name).replace(RELAY_SUFFIX, "$&_dag"));
    const qualified = wanted.flatMap((id) => (isForeign(id) ? [safeId(`${this.location.name}__${id}`)] : [id]));
    const id = freeName(qualified, (each) => this.ids.has(each.toLowerCase()) || isForeign(each));
    this.ids.add(id.toLowerCase());
    return id;
  }
}

export function soleTask(id: string, work: TaskWork, parts?: Partial<PlannedTask>): PlannedTask[] {
  return [{ id, work, after: [], inlets: [], outlets: [], ...parts }];
}

/** The parts of a DAG that its ticks decide. */
export function timed(timing: Timing, version: Target["version"]): Partial<Draft> {
  const { timetable, keys, startDate, endDate, partitions } = timing;
  const instead =
    timetable.kind === "cron-interval"
      ? "each key is the start of a CronDataIntervalTimetable's data interval"
      : "the tasks work out the key from the time of the tick";
  const gaps: VersionGap[] =
    partitions && version < "3.2" ? [{ version: "3.2", feature: "Partition keys", instead }] : [];
  return { schedule: { kind: "time", timetable }, keys, startDate, endDate, timing, gaps };
}

/** The parts of a DAG that is started by hand or by another DAG. With `singly`, each run is for one key. */
export function untimed(
  partitions: Partitions | undefined,
  version: Target["version"],
  singly = false,
): Partial<Draft> {
  if (!partitions) return {};
  if (partitions.kind === "static" && !singly) return { keys: { kind: "mapped", partitions } };
  return {
    keys: { kind: "requested-key", partitions },
    schedule: { kind: version >= "3.3" ? "keyed-at-runtime" : "manual" },
  };
}

export function assetsOfTasks(tasks: readonly PlannedTask[]): Asset[] {
  return tasks.flatMap(({ work }) => (work.kind === "computation" ? work.assets : []));
}
