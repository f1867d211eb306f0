import { givesKeys } from "../../plan/events";
import {
  isExcludedTick,
  lastWindow,
  runAtUnpause,
  timetableRuns,
  type Run,
  type Span,
  type Timetable,
} from "../../time";
import { Clock, Phase } from "../clock";
import { UNPARTITIONED, lastKey, type KeySpace, type KeySpaces, type PartitionKey } from "../keySpace";
import type { Course, Outcome, Work } from "../world";
import { AssetQueue, PendingKeys, followKeys } from "./assetSchedules";
import type { DagDescription, TaskDescription } from "./description";
import { EventLog, type AssetEvent, type AssetEvents } from "./events";
import { gateOf, type DagRun, type Gate } from "./guards";
import { Queue } from "./queue";

export type StartListener = (at: number, keys: readonly PartitionKey[]) => void;

export interface AirflowScenario {
  readonly span: Span;
  /** The DAGs are unpaused at the start of the span, with no earlier runs. */
  readonly unpause: boolean;
  readonly work: Work;
  readonly spaces: KeySpaces;
  /** Events that no simulated task emits, in time order. */
  readonly updates: readonly (AssetEvent & { readonly at: number; readonly uri: string })[];
  /** Whether only `updates` has events of an asset. */
  isReplayed(uri: string): boolean;
  /** The partitions of an asset that exist at this instant count as filled. */
  filledAt(uri: string): number;
  /** Who is told when the work of a run starts, or with `task`, when that does. */
  listenerOf(dag: DagDescription, task?: TaskDescription): StartListener | undefined;
}

/** What the DAGs of one simulation share. */
export interface Deployment extends Pick<AirflowScenario, "spaces" | "filledAt"> {
  readonly clock: Clock;
  readonly events: EventLog;
  readonly pendingKeys: PendingKeys;
  /** Has the scheduler look at keyed events, and at this DAG, once all work at this instant has ended. */
  wake(dag?: RunningDag): void;
}

/** What a task does that anything notices. */
interface Effects {
  readonly onStart: StartListener | undefined;
  readonly outlets: readonly { readonly events: AssetEvents; readonly addsKeys: boolean }[];
  readonly starts: readonly string[];
}

const NO_SOURCES: DagRun["sources"] = new Set();

function ticksOf(timetable: Timetable, { timing }: DagDescription, { span, unpause }: AirflowScenario): Run[] {
  if (!unpause) return timetableRuns(timetable, span, timing);
  const first = runAtUnpause(timetable, span.from, timing);
  if (first && timing.catchup) return timetableRuns(timetable, { from: first.at, to: span.to }, timing);
  const later = timetableRuns(timetable, span, timing).filter(({ at }) => at !== first?.at);
  return first ? [first, ...later] : later;
}

class RunningDag {
  private readonly space: KeySpace;
  private readonly gates: readonly Gate[];
  private readonly course: (start: number) => Course<Effects>;
  private readonly onStart: StartListener | undefined;
  private readonly assetQueue?: AssetQueue;
  /** Runs that exist and wait for a slot, and ticks that catchup will turn into runs. */
  private readonly backlog = new Queue<DagRun>();
  /** Without catchup, only the newest tick waits for a slot. */
  private dueTick?: DagRun;
  private active = 0;

  constructor(
    private readonly dag: DagDescription,
    private readonly scenario: AirflowScenario,
    private readonly deployment: Deployment,
    private readonly others: ReadonlyMap<string, RunningDag>,
  ) {
    const { schedule, keys } = dag;
    this.space = keys.kind === "none" ? UNPARTITIONED : scenario.spaces.of(keys.partitions);
    this.gates = dag.guards.map((guard) => gateOf(guard, this.space, deployment));
    this.course = scenario.work.courseOf(dag.tasks, (task) => this.effectsOf(task));
    this.onStart = scenario.listenerOf(dag);
    if ("timetable" in schedule) {
      deployment.clock.each(this.sinceFirstPartition(ticksOf(schedule.timetable, dag, scenario)), ({ at, key }) => {
        // Inside AssetOrTimeSchedule a partition timetable makes runs without keys.
        const run = this.createRun(at, schedule.kind === "time" ? key : null, NO_SOURCES);
        if (dag.timing.catchup) this.backlog.push(run);
        else this.dueTick = run;
        deployment.wake(this);
      });
    }
    if (schedule.kind === "keyed-assets") {
      followKeys(schedule.assets, schedule.mappers, deployment, (key, sources) =>
        this.enqueue(this.createRun(deployment.clock.now, key, sources)),
      );
    } else if ("assets" in schedule) {
      this.assetQueue = new AssetQueue(schedule.assets, deployment, () => deployment.wake(this));
    }
  }

  private effectsOf(task: TaskDescription): Effects | undefined {
    const { dag, scenario, deployment } = this;
    const onStart = scenario.listenerOf(dag, task);
    const outlets = task.outlets.flatMap(({ uri, addsKeys }) => {
      const events = deployment.events.ifFollowed(uri);
      return events && !scenario.isReplayed(uri) ? { events, addsKeys } : [];
    });
    const { starts } = task;
    return onStart || outlets.length > 0 || starts.length > 0 ? { onStart, outlets, starts } : undefined;
  }

  /** A DAG planned after its partitions began needs no start date. Planned before them, it would have had one. */
  private sinceFirstPartition(ticks: readonly Run[]): readonly Run[] {
    const { plannedAt = -Infinity } = this.dag;
    const first = ticks.findIndex(({ at }) => at >= plannedAt || this.lastKeyAt(at) !== undefined);
    return first < 0 ? [] : ticks.slice(first);
  }

  /** At the very instant: with an end offset, the first partition can come to exist a moment after a tick. */
  private lastKeyAt(at: number): PartitionKey | undefined {
    const { time } = this.space;
    return time ? lastWindow(time, at)?.key : lastKey(this.space, at);
  }

  launch(): void {
    this.enqueue({ ...this.createRun(this.deployment.clock.now, null, NO_SOURCES), launched: true });
  }

  private enqueue(run: DagRun): void {
    this.backlog.push(run);
    this.deployment.wake(this);
  }

  /** Takes the runs for which there are slots, and adds to `starts` the means to start each. */
  admit(starts: (() => void)[]): void {
    while (this.active < this.dag.maxActiveRuns) {
      const run = this.nextRun();
      if (!run) break;
      this.active++;
      starts.push(() => this.passGates(run, 0));
    }
  }

  private nextRun(): DagRun | undefined {
    const oldest = this.backlog.take();
    if (oldest) return oldest;
    const tick = this.dueTick;
    this.dueTick = undefined;
    const sources = tick ? undefined : this.assetQueue?.take();
    return sources ? this.createRun(this.deployment.clock.now, null, sources) : tick;
  }

  private createRun(runAfter: number, key: PartitionKey, sources: DagRun["sources"]): DagRun {
    return { runAfter, key: givesKeys(this.dag.schedule) ? key : null, sources, fills: this.fillsOf(runAfter, key) };
  }

  private fillsOf(runAfter: number, key: PartitionKey): DagRun["fills"] {
    const { keys } = this.dag;
    if (keys.kind === "mapped" && !this.space.time) return this.space.keysOf(this.space.existing(runAfter));
    if (key !== null || keys.kind === "none" || keys.kind === "run-key") return [key];
    const { time } = this.space;
    const skipped = "skipsExcluded" in keys && keys.skipsExcluded && time && isExcludedTick(time, runAfter);
    const last = this.lastKeyAt(runAfter);
    return skipped || last === undefined ? [] : [last];
  }

  private passGates(run: DagRun, index: number): void {
    if (run.fills.length === 0) return this.release();
    const gate = this.gates[index];
    if (gate && !run.launched) gate(run, (passes) => (passes ? this.passGates(run, index + 1) : this.release()));
    else this.work(run);
  }

  private work(run: DagRun): void {
    const { clock } = this.deployment;
    const shown: PartitionKey[] = [];
    if (!run.launched) for (const key of run.fills) for (const full of this.space.fullKeys(key)) shown.push(full);
    const { outcomes, end } = this.course(clock.now);
    clock.spend(outcomes.length * Math.max(1, shown.length));
    this.onStart?.(clock.now, shown);
    for (const outcome of outcomes) {
      if (outcome.state !== "upstream-failed") outcome.step.onStart?.(outcome.start, shown);
      if (outcome.state === "succeeded") this.succeed(run, outcome);
    }
    clock.at(end, Phase.work, () => this.release());
  }

  private succeed(run: DagRun, { step: { outlets, starts }, end, again }: Outcome<Effects>): void {
    const { clock } = this.deployment;
    const emit = (): void => {
      for (const { events, addsKeys } of outlets) {
        const stamps = run.key === null && addsKeys ? run.fills : [run.key];
        for (const key of stamps)
          events.emit({ key, fills: key === null ? run.fills : [key], source: this.dag.id }, clock.now);
      }
    };
    if (outlets.length > 0) for (const at of again === undefined ? [end] : [end, again]) clock.at(at, Phase.work, emit);
    for (const id of starts) clock.at(end, Phase.work, () => this.others.get(id)?.launch());
  }

  private release(): void {
    this.active--;
    this.deployment.wake(this);
  }
}

/** Runs the DAGs on one scheduler that loses no time. */
export function simulateAirflow(dags: readonly DagDescription[], scenario: AirflowScenario): void {
  const clock = new Clock(scenario.span.from, scenario.span.to);
  const woken = new Set<RunningDag>();
  let passIsDue = false;
  const pass = (): void => {
    deployment.pendingKeys.startComplete();
    const starts: (() => void)[] = [];
    for (const dag of woken) dag.admit(starts);
    woken.clear();
    passIsDue = false;
    for (const start of starts) start();
  };
  const deployment: Deployment = {
    clock,
    events: new EventLog(),
    pendingKeys: new PendingKeys(),
    spaces: scenario.spaces,
    filledAt: scenario.filledAt,
    wake(dag) {
      if (dag) woken.add(dag);
      if (!passIsDue) clock.at(clock.now, Phase.decide, pass);
      passIsDue = true;
    },
  };
  const running = new Map<string, RunningDag>();
  for (const dag of dags) running.set(dag.id, new RunningDag(dag, scenario, deployment, running));
  clock.each(scenario.updates, (event) => deployment.events.ifFollowed(event.uri)?.emit(event, clock.now));
  clock.run();
}
