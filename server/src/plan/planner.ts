import { addTo, concatenated, inDependencyOrder, sameItems } from "../collections";
import type { CodeLocation, DagsterProject, Key } from "../dagster/model";
import { Memory } from "../pass";
import type { Settings } from "../settings/settings";
import { BodyWatch } from "./bodies";
import type { Draft } from "./draft";
import { draftLocation } from "./draftLocation";
import { Drafts, type Others, type Surroundings } from "./drafts";
import { type Events, eventsFrom, sameEvents } from "./events";
import { assetsAwaitedBy } from "./expressions";
import { assetNamer } from "./names";
import { rowsIn, Table } from "./rows";
import type { LocationPlan, Plan, PlannedDag, Row } from "./types";
import { wire, type Wired } from "./wiring";

interface Work {
  readonly memory: Memory;
  readonly table: Table;
  readonly drafts: Drafts;
  readonly bodies: BodyWatch;
  /** The events that `plan` was wired for, of the assets that other locations may update. */
  readonly foreignEvents: Map<Key, Events>;
  plan?: LocationPlan;
}

/** Plans a project again and again, and redoes only what an edit has touched. */
export class Planner {
  private readonly around: Surroundings;
  /** By the name of its location. */
  private work = new Map<string, Work>();
  private last?: { readonly project: DagsterProject; readonly plan: Plan };

  constructor(settings: Settings, now: number) {
    this.around = { settings, now, version: settings.airflowVersion, airflowAsset: assetNamer(settings) };
  }

  plan(project: DagsterProject): Plan {
    const { last } = this;
    const isUntouched = ({ name }: CodeLocation): boolean => this.work.get(name)?.bodies.holds() ?? false;
    if (last?.project === project && project.locations.every(isUntouched)) return last.plan;

    const takenIds = new Set<string>();
    const others = { project, takenIds, eventsOf: (asking: Drafts, key: Key) => this.eventsOf(project, asking, key) };
    const drafted = project.locations.map((location, index) => {
      const work = this.draft(location, others);
      if (index < project.locations.length - 1) for (const id of work.drafts.dagIds) takenIds.add(id);
      return work;
    });
    this.last = undefined;
    this.work = new Map(drafted.map((work) => [work.drafts.location.name, work]));
    const locations = drafted.map((work) => this.wire(work));
    const plan = last && sameItems(last.plan.locations, locations) ? last.plan : new WholePlan(locations, this.around);
    this.last = { project, plan };
    return plan;
  }

  private draft(location: CodeLocation, others: Others): Work {
    const known = this.work.get(location.name);
    if (known?.drafts.location === location && known.bodies.holds() && known.drafts.holdsAmong(others)) return known;
    const memory = known?.memory ?? new Memory();
    const drafts = new Drafts(memory, location, this.around, others);
    draftLocation(drafts);
    const table = known?.table ?? new Table(drafts);
    return { memory, table, drafts, bodies: new BodyWatch(drafts), foreignEvents: new Map() };
  }

  private wire(work: Work): LocationPlan {
    const { drafts, foreignEvents } = work;
    if (work.plan && [...foreignEvents].every(([key, events]) => sameEvents(events, drafts.eventsOf(key))))
      return work.plan;

    work.plan = undefined;
    foreignEvents.clear();
    const { location } = drafts;
    const wired = new Map<Draft, Wired>();
    const dags: PlannedDag[] = [];
    for (const draft of drafts.dags) {
      const result = drafts.reuse(wire, draft, drafts.attachments.get(draft));
      wired.set(draft, result);
      for (const dag of [...result.relays, result.dag]) {
        dag.location = location;
        dags.push(dag);
      }
    }
    return (work.plan = { location, scene: drafts, dags, batches: work.table.update(drafts, wired) });
  }

  private eventsOf(project: DagsterProject, asking: Drafts, key: Key): Events {
    const { version } = this.around;
    const own = asking.location.assets.get(key);
    if (own?.kind === "materializable") return eventsFrom(asking.producersOf(key), own.partitions?.value, version);

    const resolved = project.resolve(asking.location, key);
    const owner = resolved && this.work.get(resolved.location.name)?.drafts;
    const producers = [...(owner && owner !== asking ? owner.producersOf(key) : []), ...asking.producersOf(key)];
    const events = eventsFrom(producers, resolved?.asset.partitions?.value, version);
    this.work.get(asking.location.name)?.foreignEvents.set(key, events);
    return events;
  }
}

/** A check needs neither of the whole lists. */
class WholePlan implements Plan {
  readonly airflowAsset: Plan["airflowAsset"];
  #dags?: readonly PlannedDag[];
  #rows?: readonly Row[];

  constructor(
    readonly locations: readonly LocationPlan[],
    { airflowAsset }: Surroundings,
  ) {
    this.airflowAsset = airflowAsset;
  }

  get dags(): readonly PlannedDag[] {
    return (this.#dags ??= producersFirst(concatenated(this.locations.map(({ dags }) => dags))));
  }

  get rows(): readonly Row[] {
    return (this.#rows ??= concatenated(this.locations.map(({ batches }) => rowsIn(batches))));
  }
}

function producersFirst(dags: readonly PlannedDag[]): PlannedDag[] {
  const producers = new Map<string, PlannedDag[]>();
  const starters = new Map<string, PlannedDag[]>();
  for (const dag of dags) {
    for (const { outlets, work } of dag.tasks) {
      for (const { name } of outlets) addTo(producers, name, dag);
      if (work.kind === "start-dag") addTo(starters, work.dagId, dag);
      if (work.kind === "requests") for (const id of work.targets.values()) addTo(starters, id, dag);
    }
  }
  return inDependencyOrder(dags, (dag) => {
    const made = new Set(dag.tasks.flatMap(({ outlets }) => outlets));
    const read = [...assetsAwaitedBy(dag.schedule), ...dag.tasks.flatMap(({ inlets }) => inlets)].filter(
      (asset) => !made.has(asset),
    );
    return [...(starters.get(dag.id) ?? []), ...read.flatMap(({ name }) => producers.get(name) ?? [])];
  }).ordered;
}
