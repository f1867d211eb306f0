/** Gives each asset the condition that Dagster evaluates for it, with the deps that each clause looks at. */
import { type Memory, Pass } from "../../pass";
import { Unknown } from "../../python/values";
import type { SensorDraft } from "../api/sensors";
import { mapChildren } from "../conditions";
import type { Asset, Attached, Check, Condition, Key } from "../model";
import type { AssetGraph } from "../selection/graph";
import { Resolver } from "../selection/resolve";
import { type Selection, spell } from "../selection/selection";

type Keys = ReadonlySet<Key> | Unknown;

type OverDeps = Extract<Condition, { op: "any_deps" | "all_deps" }>;

const defaultConditionOf = (binder: ConditionBinder, asset: Asset): Asset["condition"] => binder.defaultFor(asset);
const narrowedDeps = (binder: ConditionBinder, [condition, deps]: readonly [OverDeps, Key[]]): OverDeps["deps"] =>
  binder.narrow(condition, deps);

export class ConditionBinder extends Pass {
  private readonly byObject = new Map<Selection, Keys>();
  /** A factory writes the same selection anew for each of its assets. */
  private readonly byText = new Map<string, Keys>();
  /** The results to which an opaque group may add. */
  private readonly searchesOpaque = new Set<Keys>();
  private readonly sensors: readonly SensorDraft[];

  constructor(
    memory: Memory,
    private readonly graph: AssetGraph,
    sensors: readonly SensorDraft[],
  ) {
    super(memory);
    this.sensors = sensors.filter((sensor) => sensor.defaultCondition);
  }

  conditionOf(asset: Asset): Attached<Condition> | undefined {
    const condition = asset.condition ?? this.ask(defaultConditionOf, asset);
    return condition && { value: this.bind(condition.value, depKeysOf(asset)), span: condition.span };
  }

  /** A check's deps are its asset, and whatever else it loads. */
  conditionOfCheck({ asset, computation, condition }: Check): Attached<Condition> | undefined {
    if (!condition) return undefined;
    const loaded = computation.outputs.size === 0 ? computation.inputs.values() : [];
    return { value: this.bind(condition.value, [...new Set([asset, ...loaded])]), span: condition.span };
  }

  /** A job's condition is written in terms of its root assets, which are those with no dep in the job. */
  conditionOfJob({ value, span }: Attached<Condition>, keys: readonly Key[]): Attached<Condition> {
    const selected = new Set(keys);
    const roots = keys
      .flatMap((key) => this.graph.assets.get(key) ?? [])
      .filter(({ deps }) => !deps.some(({ key }) => selected.has(key)));
    const distinct = [...new Map(roots.map((root) => [depKeysOf(root).join(), root])).values()];
    const expand = (condition: Condition): Condition => {
      if (condition.op !== "operand") return mapChildren(condition, expand);
      const { name, given } = condition;
      if (!given || !name.endsWith("_job_root_assets_match") || roots.length === 0) return condition;
      const operands = distinct.map((root) => this.bind(given, depKeysOf(root)));
      return { op: name.startsWith("any") ? "or" : "and", operands, composite: name, span: condition.span };
    };
    return { value: expand(value), span };
  }

  /** What an automation sensor evaluates for an asset that has no condition. */
  defaultFor({ key, computation }: Asset): Asset["condition"] {
    if (!computation) return undefined;
    for (const { monitored, defaultCondition } of this.sensors) {
      const keys = monitored && this.keysOf(monitored);
      if (keys instanceof Set && keys.has(key)) return defaultCondition;
    }
    return undefined;
  }

  /** What is left of these deps after a clause's `allow` and `ignore`. */
  narrow({ allow, ignore, throughVirtual, span }: OverDeps, deps: readonly Key[]): OverDeps["deps"] {
    const allowed = allow && this.keysOf(allow);
    const ignored = ignore && this.keysOf(ignore);
    if (allowed instanceof Unknown) return allowed;
    if (ignored instanceof Unknown) return ignored;
    const search = [allow, ignore].find((each) => each && this.searchesOpaque.has(this.keysOf(each)));
    const hidden = search && deps.find((key) => this.graph.assets.get(key)?.opaque ?? true);
    if (search && hidden !== undefined)
      return new Unknown(`${spell(search)} may select ${hidden}, of which little is known`, span);
    const real = throughVirtual ? this.realAncestors(deps) : deps;
    return real.filter((key) => (allowed?.has(key) ?? true) && !ignored?.has(key));
  }

  private bind(whole: Condition, deps: Key[]): Condition {
    const bind = (condition: Condition): Condition => {
      if (condition.op !== "any_deps" && condition.op !== "all_deps") return mapChildren(condition, bind);
      const isNarrowed = condition.allow ?? condition.ignore ?? condition.throughVirtual;
      return { ...condition, deps: isNarrowed ? this.ask(narrowedDeps, [condition, deps]) : deps };
    };
    return bind(whole);
  }

  /** These deps, with each virtual one replaced by its own. */
  private realAncestors(deps: readonly Key[]): Key[] {
    const { assets } = this.graph;
    const isVirtual = (key: Key): boolean => assets.get(key)?.origin.arguments.get("is_virtual")?.value === true;
    const reached = new Set(deps);
    for (const key of reached) if (isVirtual(key)) assets.get(key)?.deps.forEach((dep) => reached.add(dep.key));
    return [...reached].filter((key) => !isVirtual(key));
  }

  private keysOf(selection: Selection): Keys {
    let keys = this.byObject.get(selection);
    if (!keys) {
      const text = JSON.stringify(selection, (_, value: unknown) => (value instanceof Unknown ? value.serial : value));
      keys = this.byText.get(text) ?? this.resolve(selection);
      this.byText.set(text, keys);
      this.byObject.set(selection, keys);
    }
    return keys;
  }

  private resolve(selection: Selection): Keys {
    const resolver = new Resolver(this.graph);
    const keys = resolver.keys(selection);
    if (resolver.dependsOnOpaque && selection.op !== "keys") this.searchesOpaque.add(keys);
    return resolver.unknown ?? keys;
  }
}

function depKeysOf({ deps }: Asset): Key[] {
  return deps.map(({ key }) => key);
}
