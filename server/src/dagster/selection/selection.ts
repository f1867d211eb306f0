/** Asset selections as data. */
import type { Unknown } from "../../python/values";
import type { Key } from "../model";

/** What an asset can be looked up by. A tag's term is `key=value`. */
export type Attribute = "group" | "tag" | "kind" | "owner" | "prefix" | "partitions" | "is";

/** `sources` admits assets that Dagster cannot materialize. */
export type Selection =
  | { readonly op: "all"; readonly sources: boolean }
  /** Dagster raises on a key that the location lacks, unless `lenient`. */
  | { readonly op: "keys"; readonly keys: readonly Key[]; readonly lenient?: boolean }
  | { readonly op: "attribute"; readonly name: Attribute; readonly terms: readonly string[]; readonly sources: boolean }
  /** `*` in the pattern matches any text. */
  | { readonly op: "wildcard"; readonly name: "key" | "group"; readonly pattern: string; readonly sources: boolean }
  | { readonly op: "all_checks" }
  | { readonly op: "checks_for"; readonly keys: readonly Key[] }
  | { readonly op: "checks"; readonly checks: readonly { readonly asset: Key; readonly name: string }[] }
  | { readonly op: "and" | "or"; readonly operands: readonly Selection[] }
  | { readonly op: "subtract"; readonly left: Selection; readonly right: Selection }
  | {
      readonly op: "upstream" | "downstream";
      readonly child: Selection;
      readonly depth: number;
      readonly includeSelf: boolean;
    }
  | { readonly op: "sinks" | "roots" | "materializable" | "neighbors" | "upstream_sources"; readonly child: Selection }
  | { readonly op: "unknown"; readonly why: Unknown };

export function combine(op: "and" | "or", selections: readonly Selection[]): Selection {
  const operands = selections.flatMap((selection) => (selection.op === op ? selection.operands : [selection]));
  return operands.length === 1 && operands[0] ? operands[0] : { op, operands };
}

export function traverse(op: "upstream" | "downstream", child: Selection, depth = Infinity): Selection {
  return { op, child, depth, includeSelf: true };
}

/** In Dagster's selection syntax, where it has one. */
export function spell(selection: Selection): string {
  switch (selection.op) {
    case "all":
      return "*";
    case "keys":
      return selection.keys.map((key) => `key:"${key}"`).join(" or ");
    case "attribute":
      return selection.terms.map((term) => spellTerm(selection.name, term)).join(" or ");
    case "wildcard":
      return `${selection.name}:"${selection.pattern}"`;
    case "all_checks":
      return "all_asset_checks()";
    case "checks_for":
      return `checks_for_assets(${selection.keys.join(", ")})`;
    case "checks":
      return `checks(${selection.checks.map(({ asset, name }) => `${asset}:${name}`).join(", ")})`;
    case "and":
    case "or":
      return selection.operands.map(spellOperand).join(` ${selection.op} `);
    case "subtract": {
      const negation = `not ${spellOperand(selection.right)}`;
      return selection.left.op === "all" ? negation : `${spellOperand(selection.left)} and ${negation}`;
    }
    case "upstream":
    case "downstream": {
      const child = spellOperand(selection.child);
      const depth = selection.depth === Infinity ? "" : selection.depth;
      const reached = selection.op === "upstream" ? `${depth}+${child}` : `${child}+${depth}`;
      return selection.includeSelf ? reached : `${reached} and not ${child}`;
    }
    case "unknown":
      return selection.why.display;
    default:
      return `${selection.op}(${spell(selection.child)})`;
  }
}

function spellTerm(name: Attribute, term: string): string {
  if (name === "prefix") return `key:"${term}/*"`;
  return name === "tag" ? `tag:"${term.replace(/=$/, "").replace("=", '"="')}"` : `${name}:"${term}"`;
}

function spellOperand(selection: Selection): string {
  const isCompound =
    "operands" in selection ||
    selection.op === "subtract" ||
    (selection.op === "keys" && selection.keys.length > 1) ||
    (selection.op === "attribute" && selection.terms.length > 1);
  return isCompound ? `(${spell(selection)})` : spell(selection);
}
