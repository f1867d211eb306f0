/** The first half of planning: which DAGs a code location has, and what they run. Asset schedules are wired later. */
import type { Asset, Check, CodeLocation, Computation, DagsterProject, Job, Key, Resource } from "../dagster/model";
import { type Memory, Pass } from "../pass";
import type { Settings } from "../settings/settings";
import type { Attachment, Draft, Entry } from "./draft";
import { type Events, sameEvents } from "./events";
import { freeName, safeId } from "./names";
import type { Target } from "./timing";
import type { AirflowAsset, RowSubject, Scene } from "./types";

export interface Surroundings extends Target {
  readonly settings: Settings;
  readonly airflowAsset: (key: Key) => AirflowAsset;
}

/** The ids of relays are made from their consumer's, so no other DAG may end like one. */
const RELAY_SUFFIX = /__(keys|relay|latest)(_\d+)?$/;

/** The rest of the project, as one location's plan sees it. */
export interface Others {
  readonly project: DagsterProject;
  /** Those of the locations before this one, in lower case. */
  readonly takenIds: ReadonlySet<string>;
  /** To be asked only once every location is drafted. */
  eventsOf(asking: Drafts, key: Key): Events;
}

/** Which location has a DAG id. */
type Owner = "own" | "other" | undefined;

const NONE: readonly never[] = [];

/** One pass of planning a location. Steps may call any of its methods, but must not read `location` or the lists. */
export class Drafts extends Pass implements Scene {
  readonly dags: Draft[] = [];
  readonly entries: Entry[] = [];
  readonly attachments = new Map<Draft, Attachment[]>();
  /** The DAGs that evaluate each check. As with producers, those with a trigger come first. */
  readonly checkers = new Map<string, readonly Draft[]>();
  readonly settings: Settings;
  readonly now: number;
  private readonly producers = new Map<Key, readonly Draft[]>();
  private readonly dagsByJob = new Map<string, readonly Draft[]>();
  private readonly checksByAsset: ReadonlyMap<Key, readonly Check[]>;
  private assetsByComputation?: ReadonlyMap<Computation | undefined, readonly Asset[]>;
  /** What was read of other locations, to tell whether this work still holds. */
  private readonly foreignAssets = new Map<Key, Asset | undefined>();
  private readonly foreignIds = new Map<string, boolean>();
  private readonly ids = new Set<string>();

  constructor(
    memory: Memory,
    readonly location: CodeLocation,
    readonly around: Surroundings,
    private others: Others,
  ) {
    super(memory);
    this.settings = around.settings;
    this.now = around.now;
    this.checksByAsset = Map.groupBy(location.checks, (check) => check.asset);
  }

  /** Whether drafting the same location among these others would come out the same. */
  holdsAmong(others: Others): boolean {
    this.others = others;
    for (const [id, taken] of this.foreignIds) if (others.takenIds.has(id) !== taken) return false;
    for (const [key, asset] of this.foreignAssets) {
      if (others.project.resolve(this.location, key)?.asset !== asset) return false;
    }
    return true;
  }

  /** In lower case. */
  get dagIds(): ReadonlySet<string> {
    return this.ids;
  }

  resolve(key: Key): Asset | undefined {
    return this.ask(Drafts.assetAt, key);
  }

  airflowAsset(key: Key): AirflowAsset {
    return this.around.airflowAsset(key);
  }

  resource(key: string): Resource | undefined {
    return this.ask(Drafts.resourceAt, key);
  }

  assetsOf(computation: Computation): readonly Asset[] {
    return this.ask(Drafts.assetsMadeBy, computation);
  }

  checksOf(key: Key): readonly Check[] {
    return this.ask(Drafts.checksOn, key);
  }

  /** The DAGs so far that update an asset, with those that have a trigger first. */
  producersOf(key: Key): readonly Draft[] {
    return this.ask(Drafts.dagsUpdating, key);
  }

  dagsOf({ name }: Job): readonly Draft[] {
    return this.ask(Drafts.dagsRunning, name);
  }

  eventsOf(key: Key): Events {
    return this.ask(Drafts.eventsAt, key, sameEvents);
  }

  choiceFor(kind: RowSubject["kind"], name: string): string | undefined {
    const { choices } = this.settings;
    return choices.size > 0 ? choices.get(`${kind}:${name}`) : undefined;
  }

  addEntry(entry: Entry): void {
    this.perform(Drafts.enter, entry);
  }

  /** Takes the first of `names` that is free. */
  add(names: readonly string[], parts: Partial<Draft> & Pick<Draft, "tasks">): Draft {
    const draft: Draft = {
      id: this.freeId(names),
      role: parts.role ?? "domain",
      schedule: parts.schedule ?? { kind: "manual" },
      keys: parts.keys ?? { kind: "none" },
      catchupFrom: parts.catchupFrom,
      startDate: parts.startDate,
      endDate: parts.endDate,
      maxActiveRuns: parts.maxActiveRuns,
      guards: parts.guards ?? NONE,
      tasks: parts.tasks,
      job: parts.job,
      trigger: parts.trigger,
      servesRequests: parts.servesRequests,
      follow: parts.follow,
      timing: parts.timing,
      gate: parts.gate,
      gaps: parts.gaps,
    };
    this.perform(Drafts.register, draft);
    return draft;
  }

  /** Ids are compared in lower case, since they name files too. */
  private freeId(names: readonly string[]): string {
    const ownerOf = (id: string): Owner => this.ask(Drafts.ownerOfId, id.toLowerCase());
    let id = "";
    for (const name of names) {
      id = safeId(name).replace(RELAY_SUFFIX, "$&_dag");
      let owner = ownerOf(id);
      if (owner === "other") owner = ownerOf((id = safeId(`${this.location.name}__${id}`)));
      if (!owner) return id;
    }
    return freeName([id], (each) => ownerOf(each) !== undefined);
  }

  private static ownerOfId(drafts: Drafts, id: string): Owner {
    const isForeign = drafts.others.takenIds.has(id);
    drafts.foreignIds.set(id, isForeign);
    return isForeign ? "other" : drafts.ids.has(id) ? "own" : undefined;
  }

  private static assetAt({ location, foreignAssets, others }: Drafts, key: Key): Asset | undefined {
    const own = location.assets.get(key);
    if (own?.kind === "materializable") return own;
    if (!foreignAssets.has(key)) foreignAssets.set(key, others.project.resolve(location, key)?.asset);
    return foreignAssets.get(key);
  }

  private static resourceAt({ location }: Drafts, key: string): Resource | undefined {
    return location.resources.get(key);
  }

  private static assetsMadeBy(drafts: Drafts, computation: Computation): readonly Asset[] {
    drafts.assetsByComputation ??= Map.groupBy(drafts.location.assets.values(), (asset) => asset.computation);
    return drafts.assetsByComputation.get(computation) ?? NONE;
  }

  private static checksOn({ checksByAsset }: Drafts, key: Key): readonly Check[] {
    return checksByAsset.get(key) ?? NONE;
  }

  private static dagsUpdating({ producers }: Drafts, key: Key): readonly Draft[] {
    return producers.get(key) ?? NONE;
  }

  private static dagsRunning({ dagsByJob }: Drafts, name: string): readonly Draft[] {
    return dagsByJob.get(name) ?? NONE;
  }

  private static eventsAt(drafts: Drafts, key: Key): Events {
    return drafts.others.eventsOf(drafts, key);
  }

  private static enter({ entries }: Drafts, entry: Entry): void {
    entries.push(entry);
  }

  /** The lists in the indexes are replaced and never changed, since steps keep them as answers. */
  private static register({ dags, ids, dagsByJob, producers, checkers }: Drafts, dag: Draft): void {
    dags.push(dag);
    ids.add(dag.id.toLowerCase());
    if (dag.job) dagsByJob.set(dag.job.name, [...(dagsByJob.get(dag.job.name) ?? NONE), dag]);
    const alone = [dag];
    const list = (index: Map<string, readonly Draft[]>, key: string): void => {
      const known = index.get(key);
      index.set(key, known ? withDag(known, dag) : alone);
    };
    for (const { work } of dag.tasks) {
      if (work.kind !== "computation") continue;
      for (const { key } of work.assets) list(producers, key);
      for (const fused of work.fused) for (const key of fused.outputs.values()) list(producers, key);
      for (const check of work.checks) list(checkers, checkName(check));
    }
  }
}

function withDag(dags: readonly Draft[], dag: Draft): Draft[] {
  const isTriggered = ({ follow, timing, trigger }: Draft): boolean => !!(follow ?? timing ?? trigger);
  const place = isTriggered(dag) ? dags.findLastIndex(isTriggered) + 1 : dags.length;
  return dags.toSpliced(place, 0, dag);
}

export function checkName({ asset, name }: Check): string {
  return `${asset}:${name}`;
}
