import { PySet, Sequence } from "../../python/containers";
import { Unknown } from "../../python/values";
import type { Argument, AssetCondition, AssetDeclaration, AssetTarget, AssetUse } from "../model";
import { type AssetDraft, assetStateOf } from "../objects/assets";
import { given, itemsOf } from "../origin";
import { normaliseUri } from "../uri";
import type { Release } from "../versions";

const declarations = new WeakMap<AssetDraft, AssetDeclaration>();

export function declarationOf(draft: AssetDraft, release: Release): AssetTarget {
  const { name, writtenUri, origin } = draft;
  if (writtenUri instanceof Unknown) return { kind: "unknown", why: writtenUri };
  if (name instanceof Unknown) return { kind: "ref", uri: normaliseUri(writtenUri, release) };
  const uri = normaliseUri(writtenUri, release);
  const known = declarations.get(draft);
  if (known?.uri === uri) return known;
  const watchers = given(origin, "watchers");
  // `@asset` accepts watchers and drops them.
  const watched = origin.api !== "asset" && watchers !== undefined && itemsOf(watchers).length > 0;
  const declaration: AssetDeclaration = { kind: "asset", name, uri, writtenUri, watched, origin };
  declarations.set(draft, declaration);
  return declaration;
}

/** Undefined for what is no single asset, such as a lineage entity among outlets. */
export function targetOf({ value }: Argument, release: Release): AssetTarget | undefined {
  if (value instanceof Unknown) return { kind: "unknown", why: value };
  const state = assetStateOf(value);
  if (state?.kind === "asset") return declarationOf(state, release);
  if (state?.kind !== "alias" && state?.kind !== "ref") return undefined;
  const [name, uri] = [given(state.origin, "name")?.value, given(state.origin, "uri")?.value];
  if (typeof name === "string") return { kind: state.kind, name };
  if (typeof uri === "string") return { kind: "ref", uri };
  const why = name ?? uri;
  return why instanceof Unknown ? { kind: "unknown", why } : undefined;
}

/** Outlets or inlets. */
export function usesOf(argument: Argument | undefined, release: Release): AssetUse[] {
  return (argument ? itemsOf(argument) : []).flatMap((item) => {
    const target = targetOf(item, release);
    return target ? [{ target, span: item.span }] : [];
  });
}

/** A loop can make a condition that doubles at each turn, since it shares its parts. */
const MAX_OPERANDS = 100_000;
const MAX_DEPTH = 100;

/** Undefined for what is no condition, or one past the limits. */
export function conditionOf(argument: Argument, release: Release): AssetCondition | undefined {
  return readCondition(argument, release, 0, { left: MAX_OPERANDS });
}

function readCondition(
  argument: Argument,
  release: Release,
  depth: number,
  budget: { left: number },
): AssetCondition | undefined {
  const state = assetStateOf(argument.value);
  const isList = argument.value instanceof Sequence || argument.value instanceof PySet;
  const compound = state && "operands" in state ? state : undefined;
  if (!compound && !isList) {
    const target = targetOf(argument, release);
    return target && { kind: "use", use: { target, span: argument.span } };
  }
  const kind = compound?.kind ?? "all";
  const operands: AssetCondition[] = [];
  // `a | b | c` nests to the left, as deep as it is long.
  const pending = (compound?.operands ?? itemsOf(argument)).toReversed();
  for (let item = pending.pop(); item; item = pending.pop()) {
    if (--budget.left < 0 || depth > MAX_DEPTH) return undefined;
    const inner = assetStateOf(item.value);
    if (inner?.kind === kind) {
      pending.push(...inner.operands.toReversed());
      continue;
    }
    const operand = readCondition(item, release, depth + 1, budget);
    if (!operand) return undefined;
    operands.push(operand);
  }
  return operands.length === 1 ? operands[0] : { kind, operands };
}
