/** Gives each asset the condition that Dagster evaluates for it, with the deps that each clause looks at. */
import { Unknown } from "../../python/values";
import type { SensorDraft } from "../api/sensors";
import { mapChildren } from "../conditions";
import type { Asset, Attached, Check, Condition, Key } from "../model";
import type { AssetGraph } from "../selection/graph";
import { Resolver } from "../selection/resolve";
import { type Selection, spell } from "../selection/selection";

type Keys = ReadonlySet<Key> | Unknown;

export class ConditionBinder {
  private readonly byObject = new Map<Selection, Keys>();
  /** A factory writes the same selection anew for each of its assets. */
  private readonly byText = new Map<string, Keys>();
  /** The results to which an opaque group may add. */
  private readonly searchesOpaque = new Set<Keys>();
  private readonly sensors: readonly SensorDraft[];

  constructor(
    private readonly graph: AssetGraph,
    sensors: readonly SensorDraft[],
  ) {
    this.sensors = sensors.filter((sensor) => sensor.defaultCondition);
  }

  conditionOf(asset: Asset): Attached<Condition> | undefined {
    const condition = asset.condition ?? this.sensors.find((sensor) => this.covers(sensor, asset))?.defaultCondition;
    return condition && { value: this.bind(condition.value, asset), span: condition.span };
  }

  /** A check's deps are its asset, and whatever else it loads. */
  conditionOfCheck({ asset, computation, condition }: Check): Attached<Condition> | undefined {
    if (!condition) return undefined;
    const loaded = computation.outputs.size === 0 ? computation.inputs.values() : [];
    const deps = [...new Set([asset, ...loaded])].map((key) => ({ key, span: condition.span }));
    return { value: this.bind(condition.value, { deps }), span: condition.span };
  }

  /** A job's condition is written in terms of its root assets, which are those with no dep in the job. */
  conditionOfJob({ value, span }: Attached<Condition>, keys: readonly Key[]): Attached<Condition> {
    const selected = new Set(keys);
    const roots = keys
      .flatMap((key) => this.graph.assets.get(key) ?? [])
      .filter(({ deps }) => !deps.some(({ key }) => selected.has(key)));
    const distinct = [...new Map(roots.map((root) => [root.deps.map(({ key }) => key).join(), root])).values()];
    const expand = (condition: Condition): Condition => {
      if (condition.op !== "operand") return mapChildren(condition, expand);
      const { name, given } = condition;
      if (!given || !name.endsWith("_job_root_assets_match") || roots.length === 0) return condition;
      const operands = distinct.map((root) => this.bind(given, root));
      return { op: name.startsWith("any") ? "or" : "and", operands, composite: name, span: condition.span };
    };
    return { value: expand(value), span };
  }

  private covers({ monitored }: SensorDraft, { key, computation }: Asset): boolean {
    const keys = monitored && computation && this.keysOf(monitored);
    return keys instanceof Set && keys.has(key);
  }

  private bind(condition: Condition, asset: Pick<Asset, "deps">): Condition {
    if (!("deps" in condition)) return mapChildren(condition, (child) => this.bind(child, asset));
    const allowed = condition.allow && this.keysOf(condition.allow);
    const ignored = condition.ignore && this.keysOf(condition.ignore);
    if (allowed instanceof Unknown) return { ...condition, deps: allowed };
    if (ignored instanceof Unknown) return { ...condition, deps: ignored };
    const search = [condition.allow, condition.ignore].find(
      (each) => each && this.searchesOpaque.has(this.keysOf(each)),
    );
    const hidden = search && asset.deps.find(({ key }) => this.graph.assets.get(key)?.opaque ?? true);
    if (hidden) {
      return {
        ...condition,
        deps: new Unknown(`${spell(search)} may select ${hidden.key}, of which little is known`, condition.span),
      };
    }
    const deps = condition.throughVirtual ? this.realAncestors(asset) : asset.deps.map((dep) => dep.key);
    return { ...condition, deps: deps.filter((key) => (allowed?.has(key) ?? true) && !ignored?.has(key)) };
  }

  /** Its deps, with each virtual one replaced by its own. */
  private realAncestors(asset: Pick<Asset, "deps">): Key[] {
    const { assets } = this.graph;
    const isVirtual = (key: Key): boolean => assets.get(key)?.origin.arguments.get("is_virtual")?.value === true;
    const reached = new Set(asset.deps.map((dep) => dep.key));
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
