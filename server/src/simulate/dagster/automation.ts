// Dagster's automation sensor. The real one evaluates every condition every 30 seconds. This one evaluates a condition
// when something that it looks at changes, and once more 30 seconds later, which gives the same requests.
import { addTo, getOrCreate, inDependencyOrder } from "../../collections";
import type { CodeLocation } from "../../dagster/model";
import { dagsterTicksFrom, isLeapDayCron, type CronSchedule } from "../../time";
import { DAY, SECOND } from "../../zones";
import { Phase } from "../clock";
import type { AssetNode } from "../graph";
import { Heap } from "../heap";
import { KeyMappings } from "../keyMapping";
import type { KeySpace, PartitionKey } from "../keySpace";
import { NOTHING, isEmpty, union, type Subset } from "../subset";
import { Requesters } from "./conditions";
import type { Instance } from "./instance";
import { legacyRequester } from "./legacy";
import type { AssetState } from "./state";
import type { ConditionTrigger } from "./triggers";
import type { Context } from "./view";

const EVALUATION_INTERVAL = 30 * SECOND;

interface Automated extends Context {
  readonly trigger: ConditionTrigger;
  evaluate: () => Subset;
  previous: number | undefined;
  /** The first to be evaluated has rank 0. Each comes after its deps. */
  readonly rank: number;
}

interface Ticker {
  last: number;
  readonly followers: Set<Automated>;
}

/** The evaluations that find a cron's `tick` new. For a tick on 29 February, that is all those of the day before it. */
function* sightings(schedule: CronSchedule, from: number): Generator<{ at: number; tick: number }> {
  const lead = schedule.crons.some(isLeapDayCron) ? DAY : 0;
  let next = from;
  for (const tick of dagsterTicksFrom(schedule, from)) {
    for (let at = Math.max(next, tick - lead); at <= tick; at += EVALUATION_INTERVAL) yield { at, tick };
    next = tick + EVALUATION_INTERVAL;
  }
}

export class Automation {
  private readonly watchers = new Map<AssetNode, Automated[]>();
  private readonly tickers = new Map<string, Ticker>();
  private readonly mappings = new KeyMappings();
  private readonly requesters = new Requesters();
  /** Conditions to evaluate now, because something changed for them. */
  private stirred = new Set<Automated>();
  /** Conditions that saw a change in their last evaluation, and so need one in which nothing is new. */
  private unsettled = new Set<Automated>();
  private changed: AssetState[] = [];
  private requested: AssetState[] = [];
  private readonly dueAt = new Set<number>();
  private lastEvaluation = -Infinity;

  constructor(
    private readonly instance: Instance,
    triggers: readonly ConditionTrigger[],
    private readonly onStart: (node: AssetNode, at: number, key: PartitionKey) => void,
  ) {
    const byNode = new Map(triggers.map((trigger) => [trigger.node, trigger]));
    const ordered = inDependencyOrder(byNode.keys(), (node) => {
      return [...instance.graph.parents(node).keys()].filter((parent) => byNode.has(parent));
    }).ordered;
    for (const [rank, trigger] of ordered.flatMap((node) => byNode.get(node) ?? []).entries()) this.add(trigger, rank);
    instance.listeners.push((state) => {
      this.changed.push(state);
      this.stir(this.watchers.get(state.node) ?? []);
    });
  }

  private add(trigger: ConditionTrigger, rank: number): void {
    const automated: Automated = {
      trigger,
      rank,
      root: trigger.node,
      instance: this.instance,
      mappings: this.mappings,
      previous: undefined,
      followCron: (schedule) => this.followCron(schedule, automated),
      evaluate: () => NOTHING,
    };
    const { condition } = trigger;
    automated.evaluate =
      condition.op === "legacy"
        ? legacyRequester(condition.rules, automated)
        : this.requesters.of(condition, automated);
    for (const node of trigger.watches) {
      addTo(this.watchers, node, automated);
      const { time } = node.space;
      if (time) this.followCron({ crons: [time.cron], timezone: time.timezone }, automated);
    }
    this.stir([automated]);
  }

  private followCron(schedule: CronSchedule, follower: Automated): () => number {
    const { clock } = this.instance;
    const ticker = getOrCreate(this.tickers, `${schedule.crons.join()} ${schedule.timezone}`, () => {
      const created: Ticker = { last: -Infinity, followers: new Set() };
      clock.each(sightings(schedule, clock.now), ({ tick }) => {
        created.last = tick;
        this.stir(created.followers);
      });
      return created;
    });
    ticker.followers.add(follower);
    return () => ticker.last;
  }

  private stir(conditions: Iterable<Automated>): void {
    for (const automated of conditions) this.stirred.add(automated);
    const { clock } = this.instance;
    // What an evaluation itself sets off is seen by the next.
    this.evaluateAt(clock.now === this.lastEvaluation ? clock.now + EVALUATION_INTERVAL : clock.now);
  }

  private evaluateAt(at: number): void {
    if (this.dueAt.has(at)) return;
    this.dueAt.add(at);
    this.instance.clock.at(at, Phase.decide, () => this.evaluate());
  }

  private evaluate(): void {
    const { clock } = this.instance;
    this.dueAt.delete(clock.now);
    this.lastEvaluation = clock.now;
    if (this.stirred.size === 0 && this.unsettled.size === 0 && this.changed.length === 0) return;
    const { stirred } = this;
    this.stirred = new Set();
    const earlier = this.requested;
    this.requested = [];

    const due = new Heap<Automated>((a, b) => a.rank < b.rank);
    for (const automated of stirred) due.push(automated);
    for (const automated of this.unsettled) if (!stirred.has(automated)) due.push(automated);
    for (let automated = due.pop(); automated; automated = due.pop()) {
      if (automated.previous === clock.now) continue;
      clock.spend(1);
      const subset = automated.evaluate();
      automated.previous = clock.now;
      if (isEmpty(subset)) continue;
      for (const node of automated.trigger.updates) {
        const state = this.instance.stateOf(node);
        if (isEmpty(state.requested)) this.requested.push(state);
        state.requested = union(state.requested, subset);
        for (const watcher of this.watchers.get(node) ?? []) {
          stirred.add(watcher);
          this.stirred.add(watcher);
          if (watcher.rank > automated.rank) due.push(watcher);
        }
      }
    }

    for (const state of this.changed) state.updates = [];
    this.changed = [];
    for (const state of earlier) state.previouslyRequested = NOTHING;
    for (const state of this.requested) [state.previouslyRequested, state.requested] = [state.requested, NOTHING];
    this.unsettled = stirred;
    if (stirred.size > 0) this.evaluateAt(clock.now + EVALUATION_INTERVAL);
    if (this.requested.length > 0) this.launch();
  }

  /** Assets of one code location that are requested for the same partition share a run. */
  private launch(): void {
    const runs = new Map<CodeLocation, Map<KeySpace, Map<PartitionKey, AssetNode[]>>>();
    for (const { node, previouslyRequested } of this.requested) {
      const byKey = getOrCreate(
        getOrCreate(runs, node.location, () => new Map()),
        node.space,
        () => new Map(),
      );
      for (const key of node.space.keysOf(previouslyRequested)) addTo(byKey, key, node);
    }
    for (const bySpace of runs.values())
      for (const byKey of bySpace.values()) for (const [key, nodes] of byKey) this.launchRun(nodes, key);
  }

  private launchRun(nodes: readonly AssetNode[], key: PartitionKey): void {
    for (const { step, start, state } of this.instance.launch(this.instance.selectionOf(nodes), key)) {
      if (state !== "upstream-failed") for (const node of step.nodes) this.onStart(node, start, key);
    }
  }
}
