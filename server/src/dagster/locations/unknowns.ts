/** Reports the parts of an asset that the model holds as unknown. */
import { childrenOf } from "../conditions";
import type { Asset, Condition, Partitions } from "../model";
import type { Findings } from "./findings";

/** One finding, where they are defined, serves every asset that shares them. */
export function reportPartitions(findings: Findings, subject: string, partitions: Partitions | undefined): void {
  if (partitions?.kind === "unknown")
    findings.unknown(subject, "the partitions", partitions.why, partitions.origin.call);
  if (partitions?.kind === "multi")
    for (const each of partitions.dimensions.values()) reportPartitions(findings, subject, each);
}

export function reportCondition(findings: Findings, subject: string, condition: Condition): void {
  const why =
    condition.op === "unknown"
      ? condition.why
      : "deps" in condition && "reason" in condition.deps
        ? condition.deps
        : undefined;
  if (why) findings.unknown(subject, "the automation condition", why, condition.span);
  for (const child of childrenOf(condition)) reportCondition(findings, subject, child);
}

export function reportUnknowns(findings: Findings, { key, partitions, condition, freshness, deps }: Asset): void {
  reportPartitions(findings, key, partitions?.value);
  if (condition) reportCondition(findings, key, condition.value);
  for (const {
    value: { rule },
    span,
  } of freshness) {
    if (rule.kind === "unknown") findings.unknown(key, "the freshness", rule.why, span);
  }
  for (const { mapping } of deps) {
    if (mapping?.value.kind === "unknown")
      findings.unknown(key, "the partition mapping", mapping.value.why, mapping.span);
  }
}
