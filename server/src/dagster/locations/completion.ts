/** Adds to assets and checks what only the whole location can tell: their conditions' deps, and freshness checks. */
import type { Gap } from "../api/args";
import { docstringIn } from "../api/functions";
import type { Asset, Check, Key } from "../model";
import type { ConditionBinder } from "./conditions";
import type { Findings } from "./findings";
import { gapsInAsset, gapsInCondition } from "./unknowns";

interface Completed<T> {
  readonly value: T;
  readonly gaps: readonly Gap[];
}

/** A docstring is part of a body, which is parsed only when needed and may be edited while the asset lasts. */
const DOCSTRING = {
  enumerable: true,
  get(this: Asset): string | undefined {
    return docstringIn(this.computation?.body);
  },
};

/** Replaces each of them by its complete form. */
export function complete(assets: Map<Key, Asset>, checks: Check[], binder: ConditionBinder, findings: Findings): void {
  const watching = Map.groupBy(
    checks.filter(({ freshness }) => freshness),
    ({ asset }) => asset,
  );
  assets.forEach((asset, key) => {
    const { value, gaps } = binder.reuse(completeAsset, asset, watching.get(key));
    assets.set(key, value);
    for (const gap of gaps) findings.gap(key, gap);
  });
  checks.forEach((check, index) => {
    if (!check.condition) return;
    const { value, gaps } = binder.reuse(completeCheck, check);
    checks[index] = value;
    for (const gap of gaps) findings.gap(check.asset, gap);
  });
}

function completeAsset(binder: ConditionBinder, asset: Asset, watching?: readonly Check[]): Completed<Asset> {
  const checked = watching?.flatMap(({ freshness }) =>
    freshness ? { value: freshness, span: freshness.origin.name } : [],
  );
  const freshness = checked ? [...asset.freshness, ...checked] : asset.freshness;
  const value = Object.assign({}, asset, { condition: binder.conditionOf(asset), freshness });
  if (!("description" in asset)) Object.defineProperty(value, "description", DOCSTRING);
  return { value, gaps: gapsInAsset(value) };
}

function completeCheck(binder: ConditionBinder, check: Check): Completed<Check> {
  const condition = binder.conditionOfCheck(check);
  return { value: { ...check, condition }, gaps: gapsInCondition(condition?.value) };
}
