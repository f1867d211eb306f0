/** A factory, or a definition that many share, gets one finding for all of them. */
import { addTo } from "../collections";
import type { Row } from "../plan/types";
import { listOf } from "../plan/words";
import { locate, type Span } from "../python/syntax/span";
import type { Finding } from "./types";

/** The findings are of one rule, and in one file. */
export function onePerPlace(findings: readonly Finding[]): readonly Finding[] {
  if (findings.length < 2) return findings;
  const places = new Map<string, Finding[]>();
  let last: { span: Span; severity: string; place: string } | undefined;
  for (const finding of findings) {
    const { span, severity } = finding;
    if (last?.span !== span || last.severity !== severity) {
      const { start, end } = locate(span);
      last = { span, severity, place: `${start} ${end} ${severity}` };
    }
    addTo(places, last.place, finding);
  }
  return places.size === findings.length ? findings : [...places.values()].flatMap(merged);
}

/** A finding that says something else of the same subjects stays apart. */
function merged(findings: readonly Finding[]): readonly Finding[] {
  const [first] = findings;
  if (!first || findings.length === 1) return findings;
  const named = new Set(first.subjects);
  const subjects = new Set<string>();
  const others = new Set<string>();
  const rows = new Set<Row>();
  const apart = new Map<string, Finding>();
  for (const each of findings) {
    const saysTheSame = each.message === first.message;
    if (!saysTheSame && each.subjects.every((subject) => named.has(subject))) {
      apart.set(each.message, each);
      continue;
    }
    for (const subject of each.subjects) {
      subjects.add(subject);
      if (!saysTheSame && !named.has(subject)) others.add(subject);
    }
    for (const row of each.rows ?? []) rows.add(row);
  }
  const message =
    others.size > 0
      ? `${first.message.replace(/\.$/, "")} (likewise ${listOf([...others], "and", 2)}).`
      : first.message;
  return [{ ...first, message, subjects: [...subjects], rows: [...rows] }, ...apart.values()];
}
