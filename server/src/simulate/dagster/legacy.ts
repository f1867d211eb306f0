// The rules of an AutoMaterializePolicy on unpartitioned assets, after auto_materialize_rule_impls.py.
import { getOrCreate, inDependencyOrder } from "../../collections";
import type { CodeLocation, Condition, LegacyRule } from "../../dagster/model";
import type { AssetGraph, AssetNode } from "../graph";
import { NOTHING, isEmpty, type Subset } from "../subset";
import { runsWithRoot } from "./operands";
import type { AssetState } from "./state";
import type { Context } from "./view";

type Policy = Extract<Condition, { op: "legacy" }>;

const parentsOf = (node: AssetNode, graph: AssetGraph): AssetNode[] => [...graph.parents(node).keys()];

/** Only an asset that Dagster materializes can be out of date. */
const sourcesOf = (node: AssetNode, graph: AssetGraph): AssetNode[] =>
  node.asset?.kind === "materializable" ? parentsOf(node, graph) : [];

function hasRule(condition: Condition | undefined, name: string): boolean {
  return condition?.op === "legacy" && condition.rules.some((rule) => rule.name === name);
}

/** The ancestors that a policy looks at, less those beyond another policy, which brings them in itself. */
export function legacyWatches(root: AssetNode, graph: AssetGraph): AssetNode[] {
  const looksFar = ({ asset }: AssetNode): boolean => hasRule(asset?.condition?.value, "skip_on_parent_outdated");
  const parents = parentsOf(root, graph);
  if (!looksFar(root)) return parents;
  return inDependencyOrder(parents, (node) => (looksFar(node) ? [] : sourcesOf(node, graph))).ordered;
}

const keptFresh = new WeakMap<CodeLocation, ReadonlySet<string>>();

/** Whether the asset, or one downstream of it, has a legacy freshness policy. */
function isKeptFresh({ location, key }: AssetNode, graph: AssetGraph): boolean {
  const find = (): Set<string> => {
    const bound = [...location.assets.values()]
      .filter(({ freshness }) => freshness.some(({ value }) => value.form === "legacy"))
      .map((asset) => graph.node(location, asset.key));
    return new Set(inDependencyOrder(bound, (node) => parentsOf(node, graph)).ordered.map((node) => node.key));
  };
  return getOrCreate(keptFresh, location, find).has(key);
}

/** Why a policy cannot be simulated. */
export function legacyProblem(
  policy: Policy,
  root: AssetNode,
  watches: Iterable<AssetNode>,
  graph: AssetGraph,
): string | undefined {
  const partitioned = [...watches].find(({ asset }) => asset?.partitions);
  if (partitioned) return `An AutoMaterializePolicy is not simulated with partitions, which ${partitioned.key} has.`;
  if (hasRule(policy, "materialize_on_required_for_freshness") && isKeptFresh(root, graph))
    return "The runs that an AutoMaterializePolicy starts to meet a freshness policy are not simulated.";
  return undefined;
}

/** What the rules of one policy ask about its asset. */
class Subject {
  readonly own: AssetState;
  readonly parents: readonly AssetState[];

  constructor(private readonly context: Context) {
    const { root, instance } = context;
    this.own = instance.stateOf(root);
    this.parents = parentsOf(root, instance.graph).map((node) => instance.stateOf(node));
  }

  /** Whether it was requested or updated since the last evaluation. */
  isHandled(): boolean {
    return this.own.updates.length > 0 || !isEmpty(this.own.previouslyRequested);
  }

  willUpdate(parent: AssetState): boolean {
    return !isEmpty(parent.requested) && this.context.instance.isLive(parent.node);
  }

  runsAlong(parent: AssetState): boolean {
    return !isEmpty(parent.requested) && runsWithRoot(parent, this.context);
  }

  isNewer(parent: AssetState, child = this.own): boolean {
    return parent.newest.order > child.newest.order;
  }

  /** Whether a parent is about to run with it, or was just updated by a run that left it out. */
  hasNews(): boolean {
    const leftOut = (parent: AssetState): boolean => !parent.fillerOf(null)?.members.has(this.own.node);
    return this.parents.some((parent) => this.runsAlong(parent) || (parent.updates.length > 0 && leftOut(parent)));
  }

  hasOutdatedParent(): boolean {
    const { instance } = this.context;
    const { graph } = instance;
    const staying = this.parents.filter((parent) => !this.runsAlong(parent)).map(({ node }) => node);
    return inDependencyOrder(staying, (node) => sourcesOf(node, graph)).ordered.some((node) =>
      sourcesOf(node, graph).some((source) => this.isNewer(instance.stateOf(source), instance.stateOf(node))),
    );
  }
}

/** Whether a rule holds. A rule to skip is told if any rule to materialize does. */
type Rule = (isWanted: boolean) => boolean;

/** A reason to run stands until the asset is handled. */
function reason(subject: Subject, arises: () => boolean): Rule {
  let stands = false;
  return () => (stands = arises() || (stands && !subject.isHandled()));
}

/** A reason to wait is looked at again only when a parent has news, even if it has gone away before. */
function obstacle(subject: Subject, exists: () => boolean, isDue = (): boolean => false): Rule {
  let [stands, wasWanted] = [false, false];
  return (isWanted) => {
    if (isWanted && (!wasWanted || subject.hasNews() || isDue())) stands = exists();
    wasWanted = isWanted;
    return stands;
  };
}

function ruleOf({ name, cron, timezone = "UTC" }: LegacyRule, subject: Subject, context: Context): Rule {
  const lastTick = cron === undefined ? () => -Infinity : context.followCron({ crons: [cron], timezone });
  const ticked = (): boolean => lastTick() > (context.previous ?? Infinity);
  const { own, parents } = subject;
  const isFresher = (parent: AssetState): boolean => subject.isNewer(parent) || subject.willUpdate(parent);
  const missedTick = (parent: AssetState): boolean => parent.newest.at <= lastTick() && !subject.willUpdate(parent);
  switch (name) {
    case "materialize_on_cron":
      return reason(subject, ticked);
    case "materialize_on_parent_updated":
      return reason(subject, () => subject.hasNews() && parents.some(isFresher));
    case "skip_on_parent_outdated":
      return obstacle(subject, () => subject.hasOutdatedParent());
    case "skip_on_not_all_parents_updated":
      // Here a parent that is only about to run does not count.
      return obstacle(subject, () => !parents.every((parent) => subject.isNewer(parent)));
    case "skip_on_not_all_parents_updated_since_cron":
      return obstacle(subject, () => parents.some(missedTick), ticked);
    case "skip_on_run_in_progress":
      return () => !isEmpty(own.inProgress);
    default:
      // Nothing is missing or backfilled, and no freshness policy depends on the asset.
      return () => false;
  }
}

/** Gives what an asset's policy requests now. Every rule is asked each time, since it may have something to remember. */
export function legacyRequester(rules: readonly LegacyRule[], context: Context): () => Subset {
  const subject = new Subject(context);
  const named = (prefix: string): Rule[] =>
    rules.filter(({ name }) => name.startsWith(prefix)).map((rule) => ruleOf(rule, subject, context));
  const [reasons, obstacles] = [named("materialize"), named("skip")];
  return () => {
    const isWanted = reasons.map((holds) => holds(true)).includes(true);
    const isHeld = obstacles.map((holds) => holds(isWanted)).includes(true);
    return isWanted && !isHeld ? context.root.space.existing(context.instance.clock.now) : NOTHING;
  };
}
