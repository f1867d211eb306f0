/** The parts of a definition that the model holds as unknown. */
import { Unknown } from "../../python/values";
import type { Gap } from "../api/args";
import { childrenOf } from "../conditions";
import type { Asset, Condition, Partitions } from "../model";

/** One finding, where they are defined, serves every asset that shares them. */
export function gapsInPartitions(partitions: Partitions | undefined, into: Gap[] = []): Gap[] {
  if (partitions?.kind === "unknown")
    into.push({ what: "the partitions", why: partitions.why, span: partitions.origin.call });
  if (partitions?.kind === "multi") for (const each of partitions.dimensions.values()) gapsInPartitions(each, into);
  return into;
}

export function gapsInCondition(condition: Condition | undefined, into: Gap[] = []): Gap[] {
  if (!condition) return into;
  const { op, span } = condition;
  const why = op === "unknown" ? condition.why : op === "any_deps" || op === "all_deps" ? condition.deps : undefined;
  if (why instanceof Unknown) into.push({ what: "the automation condition", why, span });
  for (const child of childrenOf(condition)) gapsInCondition(child, into);
  return into;
}

export function gapsInAsset({ partitions, condition, freshness, deps }: Asset): Gap[] {
  const gaps = gapsInCondition(condition?.value, gapsInPartitions(partitions?.value));
  for (const { value, span } of freshness)
    if (value.rule.kind === "unknown") gaps.push({ what: "the freshness", why: value.rule.why, span });
  for (const { mapping } of deps) {
    if (mapping?.value.kind === "unknown")
      gaps.push({ what: "the partition mapping", why: mapping.value.why, span: mapping.span });
  }
  return gaps;
}
