/** What a selection picks from an asset graph. */
import type { Unknown } from "../../python/values";
import type { Check, Key } from "../model";
import type { AssetGraph } from "./graph";
import type { Selection } from "./selection";

/** Resolves one selection, and notes what stood in the way. */
export class Resolver {
  /** Set when a part of the selection is unknown. */
  unknown: Unknown | undefined;
  /** Set when the answer depends on what an opaque group holds. */
  dependsOnOpaque = false;
  /** Set when it asks, other than to leave it out, for something that only an opaque group can hold. */
  wantsOpaque = false;
  /** Keys that were named and that nothing defines, which Dagster refuses. */
  readonly missing = new Set<Key>();

  private isSubtracted = false;

  constructor(private readonly graph: AssetGraph) {}

  keys(selection: Selection): ReadonlySet<Key> {
    const { graph } = this;
    switch (selection.op) {
      case "all":
        return selection.sources ? graph.allKeys() : this.materializable(graph.assets.keys());
      case "keys":
        return this.named(selection.keys, selection.lenient ?? false);
      case "attribute": {
        const matches = selection.terms.map((term) => graph.withTerm(selection.name, term).map(({ key }) => key));
        return this.searched(matches, selection.sources);
      }
      case "wildcard": {
        const textOf = (key: Key): string => (selection.name === "key" ? key : (graph.assets.get(key)?.group ?? ""));
        const parts = selection.pattern.split("*");
        return this.searched([[...graph.allKeys()].filter((key) => fits(textOf(key), parts))], selection.sources);
      }
      case "and":
      case "or":
      case "subtract":
        return setAlgebra(selection, (operand) => {
          const flips = selection.op === "subtract" && operand === selection.right;
          this.isSubtracted = this.isSubtracted !== flips;
          const keys = this.keys(operand);
          this.isSubtracted = this.isSubtracted !== flips;
          return keys;
        });
      case "upstream":
      case "downstream": {
        const start = this.keys(selection.child);
        const reached = new Set([...start, ...graph.reach(start, selection.op, selection.depth)]);
        if (graph.opaque.some(({ key }) => reached.has(key))) this.dependsOnOpaque = true;
        const kept = selection.includeSelf ? reached : without(reached, start);
        return selection.op === "upstream" ? this.materializable(kept) : kept;
      }
      case "sinks":
      case "roots": {
        const within = this.keys(selection.child);
        return without(within, graph.reach(within, selection.op === "sinks" ? "upstream" : "downstream"));
      }
      case "materializable":
        return this.materializable(this.keys(selection.child));
      case "upstream_sources": {
        const start = this.keys(selection.child);
        return new Set([...start, ...graph.reach(start, "upstream")].filter((key) => !graph.isMaterializable(key)));
      }
      case "neighbors":
        return this.withNeighbors(this.keys(selection.child));
      case "unknown":
        this.unknown ??= selection.why;
        return new Set();
      default:
        return new Set();
    }
  }

  checks(selection: Selection): ReadonlySet<Check> {
    const { graph } = this;
    switch (selection.op) {
      case "all_checks":
        return new Set(graph.checks);
      case "checks":
        return new Set(
          selection.checks.flatMap(({ asset, name }) => graph.checksOf(asset).filter((check) => check.name === name)),
        );
      case "and":
      case "or":
      case "subtract":
        return setAlgebra(selection, (operand) => this.checks(operand));
      default: {
        const keys = selection.op === "checks_for" ? selection.keys : this.keys(selection);
        const checks = new Set<Check>();
        for (const key of keys) for (const check of graph.checksOf(key)) checks.add(check);
        return checks;
      }
    }
  }

  private named(keys: readonly Key[], lenient: boolean): Set<Key> {
    const { graph } = this;
    for (const key of keys) {
      if (graph.assets.has(key)) continue;
      if (graph.opaque.length > 0) this.noteHidden();
      else if (!lenient && !graph.has(key)) this.missing.add(key);
    }
    return new Set(keys.filter((key) => graph.has(key)));
  }

  /** A search that finds nothing was most likely written for the assets inside an opaque group. */
  private searched(matches: readonly (readonly Key[])[], sources: boolean): Set<Key> {
    if (this.graph.opaque.length > 0 && matches.some((keys) => keys.length === 0)) this.noteHidden();
    return sources ? new Set(matches.flat()) : this.materializable(matches.flat());
  }

  private noteHidden(): void {
    this.dependsOnOpaque = true;
    this.wantsOpaque ||= !this.isSubtracted;
  }

  private materializable(keys: Iterable<Key>): Set<Key> {
    return new Set([...keys].filter((key) => this.graph.isMaterializable(key)));
  }

  private withNeighbors(keys: ReadonlySet<Key>): Set<Key> {
    const computations = new Set([...keys].map((key) => this.graph.assets.get(key)?.computation));
    const whole = [...computations].flatMap((each) => (each && !each.canSubset ? [...each.outputs.values()] : []));
    return new Set([...keys, ...whole]);
  }
}

function setAlgebra<T>(
  selection: Extract<Selection, { op: "and" | "or" | "subtract" }>,
  resolve: (operand: Selection) => ReadonlySet<T>,
): Set<T> {
  if (selection.op === "subtract") return without(resolve(selection.left), resolve(selection.right));
  const sets = selection.operands.map(resolve);
  if (selection.op === "or") return new Set(sets.flatMap((set) => [...set]));
  return new Set([...(sets[0] ?? [])].filter((item) => sets.every((set) => set.has(item))));
}

function without<T>(items: ReadonlySet<T>, removed: ReadonlySet<T>): Set<T> {
  return new Set([...items].filter((item) => !removed.has(item)));
}

/** Whether the text is these parts with anything between them. */
export function fits(text: string, parts: readonly string[]): boolean {
  const [first = "", ...rest] = parts;
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}
