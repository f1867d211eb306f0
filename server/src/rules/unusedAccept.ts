import { locate } from "../python/syntax/span";
import { UNUSED_ACCEPT } from "./accept";
import { lineStart, type AcceptComment } from "./acceptComments";
import { exampleOf } from "./examples";
import type { Finding, Rule } from "./types";

export const unusedAccept: Rule = {
  name: UNUSED_ACCEPT,
  side: "dagster",
  severities: ["warning"],
  summary: "An accept comment that accepts nothing.",
  explanation: `
\`# dagshift: accept[rule] reason\` silences a finding, and the table keeps the delta with your reason. On a line of its
own it covers the next argument or statement, and above a decorator the whole definition. At the end of a line it covers
that line. Name several rules with commas.

A comment that covers no finding and no delta of its rule would hide the next one that appears there. Remove it, or
correct the rule's name.`,
  example: exampleOf(`
    # dagshift: accept[on-cron-inversion] The feed is always early.
    @dg.asset(automation_condition=dg.AutomationCondition.on_cron("0 6 * * *"))
    def rates(): ...`),
  // Only the runner knows which comments the other rules have used.
  check: () => [],
};

export function unusedAcceptFinding({ rule, span }: AcceptComment, isKnownRule: boolean): Finding {
  const message = isKnownRule
    ? `Nothing here is reported by ${rule}, so this comment accepts nothing.`
    : `There is no rule named "${rule}".`;
  const { path, start, end } = locate(span);
  const { text } = span.unit.file;
  const line = lineStart(text, start);
  const code = text.slice(line, start).trimEnd();
  const edit = code
    ? { start: line + code.length, end }
    : { start: line, end: end + (/^\r?\n?/.exec(text.slice(end, end + 2))?.[0].length ?? 0) };
  const isAlone = /^#\s*dagshift:\s*accept\[[^,\]]*\]/.test(text.slice(start, end));
  const removal = {
    title: "Remove the comment",
    changes: () => [{ kind: "edit", path, edits: [{ ...edit, text: "" }] } as const],
  };
  return { severity: "warning", span, message, subjects: [], fixes: isAlone ? [removal] : [] };
}
