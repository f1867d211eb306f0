import { addTo, groupBy, inDependencyOrder } from "../collections";
import { BodyWatch } from "../dagster/bodies/watch";
import type { CodeLocation, DagsterProject, Key } from "../dagster/model";
import type { Settings } from "../settings/settings";
import { draftLocation, type DraftedLocation } from "./draftLocation";
import { Drafts, type Surroundings } from "./drafts";
import { eventPartitions } from "./events";
import { assetsAwaitedBy } from "./expressions";
import { assetNamer } from "./names";
import { rowsOf } from "./rows";
import type { LocationPlan, Plan, PlannedDag } from "./types";
import { wire, type Events } from "./wiring";

interface Work extends DraftedLocation {
  readonly bodies: BodyWatch;
  wired?: { readonly plan: LocationPlan; readonly foreignEvents: ReadonlyMap<Key, Events> };
}

/** Plans a project again and again, and redoes only the code locations that an edit has touched. */
export class Planner {
  private readonly around: Surroundings;
  private readonly work = new WeakMap<CodeLocation, Work>();
  private last?: { readonly project: DagsterProject; readonly plan: Plan };

  constructor(settings: Settings, now: number) {
    this.around = { settings, now, version: settings.airflowVersion, airflowAsset: assetNamer(settings) };
  }

  plan(project: DagsterProject): Plan {
    const { last } = this;
    const isUntouched = (location: CodeLocation): boolean => this.work.get(location)?.bodies.holds() ?? false;
    if (last?.project === project && project.locations.every(isUntouched)) return last.plan;

    const takenIds = new Set<string>();
    const drafted = project.locations.map((location) => {
      const work = this.draft(project, location, takenIds);
      for (const { id } of work.drafts.dags) takenIds.add(id.toLowerCase());
      return work;
    });
    const locations = drafted.map((work) => this.wire(project, work));
    const isSame =
      last?.plan.locations.length === locations.length &&
      locations.every((each, index) => each === last.plan.locations[index]);
    this.last = { project, plan: isSame ? last.plan : planOf(locations, this.around) };
    return this.last.plan;
  }

  private draft(project: DagsterProject, location: CodeLocation, takenIds: ReadonlySet<string>): Work {
    const known = this.work.get(location);
    if (known?.bodies.holds() && known.drafts.holdsIn(project, takenIds)) return known;
    const work = {
      ...draftLocation(new Drafts(location, this.around, project, takenIds)),
      bodies: new BodyWatch(location),
    };
    this.work.set(location, work);
    return work;
  }

  private wire(project: DagsterProject, work: Work): LocationPlan {
    const { drafts, producers, wired } = work;
    const isCurrent = ([key, events]: readonly [Key, Events]): boolean =>
      sameEvents(events, this.eventsOf(project, work, key));
    if (wired && [...wired.foreignEvents].every(isCurrent)) return wired.plan;

    const events = new Map<Key, Events>();
    const eventsOf = (key: Key): Events => {
      const found = events.get(key) ?? this.eventsOf(project, work, key);
      events.set(key, found);
      return found;
    };
    const dags = new Map(drafts.dags.map((draft) => [draft, wire({ drafts, producers, eventsOf }, draft)]));
    const rows = rowsOf(drafts, dags);
    const plan = {
      location: drafts.location,
      scene: drafts.scene,
      dags: [...dags.values()].flatMap(({ dag, relays }) => [...relays, dag]),
      rows,
      rowsByKind: groupBy(rows, ({ subject }) => subject.kind),
    };
    const foreignEvents = new Map(
      [...events].filter(([key]) => drafts.location.assets.get(key)?.kind !== "materializable"),
    );
    work.wired = { plan, foreignEvents };
    return plan;
  }

  private eventsOf(project: DagsterProject, work: Work, key: Key): Events {
    const { version } = this.around;
    const resolved = project.resolve(work.drafts.location, key);
    const owner = (resolved && this.work.get(resolved.location)) ?? work;
    const producers = [...new Set([owner, work])].flatMap((each) => each.producers.get(key) ?? []);
    const partitions = resolved?.asset.partitions?.value;
    if (producers.length === 0) {
      // Whoever posts the events of a partitioned external asset is asked to give its keys.
      return partitions && version >= "3.2" ? { keyed: [partitions], unkeyed: false } : { keyed: [], unkeyed: true };
    }
    const emitted = producers.map((dag) => ({ dag, keys: eventPartitions(dag, partitions !== undefined, version) }));
    // Where the key may come in the run's conf, or be worked out by the tasks, the run may have none to stamp.
    const mayLackKey = !partitions && producers.some(({ schedule }) => schedule.kind === "keyed-at-runtime");
    return {
      keyed: [...new Set(emitted.flatMap(({ keys }) => keys ?? []))],
      unkeyed: mayLackKey || emitted.some(({ keys }) => !keys),
      stampedBy: partitions ? undefined : emitted.find(({ keys }) => keys)?.dag.id,
    };
  }
}

function sameEvents(a: Events, b: Events): boolean {
  const sameKeys = a.keyed.length === b.keyed.length && a.keyed.every((each, index) => each === b.keyed[index]);
  return sameKeys && a.unkeyed === b.unkeyed && a.stampedBy === b.stampedBy;
}

function planOf(locations: readonly LocationPlan[], { airflowAsset }: Surroundings): Plan {
  let dags: readonly PlannedDag[] | undefined;
  return {
    locations,
    rows: locations.flatMap(({ rows }) => rows),
    airflowAsset,
    get dags() {
      return (dags ??= producersFirst(locations.flatMap((location) => location.dags)));
    },
  };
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
