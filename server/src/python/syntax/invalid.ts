import type { Invalid } from "./ast";
import { scanLines } from "./lines";
import type { Problem } from "./problems";
import { textOf, type Span } from "./span";

const DEFINITION = /^(?:async\s+)?(?:def|class)\s+(\p{ID_Continue}+)/u;
const ASSIGNMENT = /^(?!(?:else|try|except|finally)\b)([\p{ID_Continue}, ]+?)\s*(?::|=(?!=))/u;
const IMPORT = /^(?:from\s+\S+\s+)?import\b([^]*)/;
const NAME = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;
const LONGEST_GUESS = 2000;

export function invalidStatement(span: Span, { cause, reason }: Problem): Invalid {
  const { unit, from, to } = span;
  return { kind: "Invalid", unit, from, to, cause, reason, names: intendedNames(textOf(span)) };
}

function intendedNames(text: string): string[] {
  const names = new Set<string>();
  let definitionIndent = Infinity;
  for (const { start, end, indent } of scanLines(text).lines) {
    if (indent > definitionIndent) continue;
    const line = text.slice(start, Math.min(end, start + LONGEST_GUESS));
    const defined = DEFINITION.exec(line)?.[1];
    definitionIndent = defined === undefined ? Infinity : indent;
    for (const name of defined === undefined ? assignedNames(line) : [defined]) {
      if (NAME.test(name)) names.add(name);
    }
  }
  return [...names];
}

function assignedNames(line: string): string[] {
  const list = IMPORT.exec(line)?.[1] ?? ASSIGNMENT.exec(line)?.[1] ?? "";
  return list
    .replace(/#.*|[()\\]/g, "")
    .split(",")
    .map((item) => item.trim().replace(/^.*\sas\s+|\..*/s, ""));
}
