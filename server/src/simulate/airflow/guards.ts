// The guards of templates/include/gates.py. Here a waiting guard looks again the moment that a dep updates.
import type { Guard, GuardedDep } from "../../plan/types";
import { dagsterTicksFrom, take } from "../../time";
import { DAY, SECOND } from "../../zones";
import { Phase } from "../clock";
import { keyMapping } from "../keyMapping";
import { TimeKeys, type KeySpace, type PartitionKey } from "../keySpace";
import { difference, intersection, isEmpty, type Subset } from "../subset";
import type { Deployment } from "./simulator";

export interface DagRun {
  readonly runAfter: number;
  /** `dag_run.partition_key`. */
  readonly key: PartitionKey;
  /** The partitions that its tasks fill. */
  readonly fills: readonly PartitionKey[];
  /** The DAGs whose events started it. */
  readonly sources: ReadonlySet<string | undefined>;
  /** Another DAG started it. It passes every guard, and is not a run of this DAG's own schedule. */
  readonly launched?: boolean;
}

/** Calls `decide` once, at once or later, with whether the run goes on. */
export type Gate = (run: DagRun, decide: (passes: boolean) => void) => void;

const LAST_LOOK = 5 * SECOND;
const EARLIER_KEYS_TIMEOUT = 7 * DAY;

interface Reader {
  readonly space: KeySpace;
  /** The dep's existing partitions that a run reads. */
  needed(run: DagRun): Subset;
}

function readerOf({ keys }: GuardedDep, own: KeySpace, { spaces, clock }: Deployment): Reader | undefined {
  if (!keys) return undefined;
  const space = spaces.of(keys.partitions);
  const mapping = keyMapping(space, own, keys.mapping);
  const needed = (run: DagRun): Subset =>
    intersection(mapping.needed(own.subsetOf(run.fills[0] ?? null), clock.now), space.existing(clock.now));
  return { space, needed };
}

/** What was there before the simulation began counts as present, as what Dagster filled does after cutover. */
function presence(dep: GuardedDep, own: KeySpace, deployment: Deployment): (run: DagRun) => boolean {
  const reader = readerOf(dep, own, deployment);
  if (!reader) return () => true;
  const { uri } = dep.asset;
  const initially = reader.space.existing(deployment.filledAt(uri));
  const filled = deployment.events.follow(uri).followFilled(reader.space, initially);
  return (run) => isEmpty(difference(reader.needed(run), filled()));
}

function waiting(
  deps: readonly GuardedDep[],
  { clock, events }: Deployment,
  prepare: (run: DagRun) => { isReady: () => boolean; deadline: number },
): Gate {
  const looks = new Set<() => void>();
  for (const { asset } of deps) events.follow(asset.uri).listen(() => looks.forEach((look) => look()));
  return (run, decide) => {
    const { isReady, deadline } = prepare(run);
    if (isReady()) return decide(true);
    const look = (): void => {
      clock.spend(1);
      if (isReady() && looks.delete(look)) decide(true);
    };
    looks.add(look);
    clock.at(deadline, Phase.work, () => looks.delete(look) && decide(false));
  };
}

function updatedSinceTick(
  guard: Extract<Guard, { kind: "updated-since-tick" }>,
  own: KeySpace,
  deployment: Deployment,
): Gate {
  const schedule = { crons: [guard.cron], timezone: guard.timezone };
  const deps = guard.deps.map((dep) => {
    const events = deployment.events.follow(dep.asset.uri);
    const reader = readerOf(dep, own, deployment);
    return { name: dep.asset.name, events, reader, newestOf: reader && events.followKeys() };
  });
  const byName = new Map(deps.map((dep) => [dep.name, dep]));
  const groups = guard.enough?.map((names) => names.flatMap((name) => byName.get(name) ?? [])) ?? [deps];
  return waiting(guard.deps, deployment, (run) => {
    const [tick = run.runAfter] = take(dagsterTicksFrom(schedule, run.runAfter, -1), 1);
    const [following = Infinity] = take(dagsterTicksFrom(schedule, tick + 1), 1);
    const isUpdated = ({ events, reader, newestOf }: (typeof deps)[number]): boolean => {
      // Dagster lets a tick wipe an event of the very same instant.
      const inTime = (at: number): boolean => at > tick && at < following;
      if (!reader || !newestOf || events.newest() <= tick) return inTime(events.newest());
      return reader.space.keysOf(reader.needed(run)).some((key) => inTime(newestOf(key)));
    };
    return { isReady: () => groups.some((group) => group.every(isUpdated)), deadline: following - LAST_LOOK };
  });
}

export function gateOf(guard: Guard, own: KeySpace, deployment: Deployment): Gate {
  switch (guard.kind) {
    case "updated-since-tick":
      return updatedSinceTick(guard, own, deployment);
    case "deps-present": {
      const tests = guard.deps.map((dep) => presence(dep, own, deployment));
      return (run, decide) => decide(tests.every((isPresent) => isPresent(run)));
    }
    case "still-missing": {
      const isPresent = presence(guard.dep, own, deployment);
      return (run, decide) => decide(!isPresent(run));
    }
    case "earlier-keys": {
      const isPresent = presence(guard.dep, own, deployment);
      const deadline = (): number => deployment.clock.now + EARLIER_KEYS_TIMEOUT;
      return waiting([guard.dep], deployment, (run) => ({ isReady: () => isPresent(run), deadline: deadline() }));
    }
    case "latest-window": {
      const space = own.time ? own : new TimeKeys(guard.partitions, (key) => [key]);
      return (run, decide) =>
        decide(
          !isEmpty(
            intersection(space.subsetOf(run.fills[0] ?? null), space.latest(run.runAfter, guard.lookbackSeconds)),
          ),
        );
    }
    case "not-run-together":
      return ({ sources }, decide) =>
        decide(sources.size === 0 || [...sources].some((id) => id === undefined || !guard.dagIds.includes(id)));
  }
}
