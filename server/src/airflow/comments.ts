/** `# dagshift: translates NAME` and `# dagshift: external`. */
import { addTo } from "../collections";
import { commentsOf } from "../python/syntax/comments";
import { countUpTo, locate, positionAt, type Span, type Text } from "../python/syntax/span";
import { noteRead, perText } from "./memo";
import type { AirflowDag } from "./model";

interface Directive {
  readonly line: number;
  /** Nothing but the comment is on its line. */
  readonly isAlone: boolean;
  readonly argument: string;
}

function directives(file: Text, word: string): Directive[] {
  if (!file.text.includes(word)) return [];
  const pattern = new RegExp(`#\\s*dagshift:\\s*${word}\\b([^#]*)`);
  return commentsOf(file).flatMap(({ start, text }) => {
    const argument = pattern.exec(text)?.[1]?.trim();
    if (argument === undefined) return [];
    const { line, character } = positionAt(file, start);
    return [{ line, isAlone: file.text.slice(start - character, start).trim() === "", argument }];
  });
}

const mayTranslate = perText((text) => text.includes("translates"));
const externalLines = new WeakMap<object, number[]>();

/** The comment is on one of the span's lines, or alone on the line above. */
export function isMarkedExternal(span: Span): boolean {
  const { file } = span.unit;
  const { start, end } = locate(span);
  const [first, last] = [positionAt(file, start).line, positionAt(file, end).line];
  noteRead(file);
  const comments = commentsOf(file);
  const lines =
    externalLines.get(comments) ?? directives(file, "external").map(({ line, isAlone }) => (isAlone ? line + 1 : line));
  externalLines.set(comments, lines);
  return countUpTo(lines, last) > countUpTo(lines, first - 1);
}

/**
 * The names that comments give to DAGs. A comment belongs to the DAG whose call or function it is in, or else to the
 * next one in its file, or else to the last. Over the call of a factory, it belongs to what that call makes.
 */
export function translatedNames(dags: readonly AirflowDag[]): Map<AirflowDag, string[]> {
  const byFile = new Map<Text, { dag: AirflowDag; lastLine: number }[]>();
  for (const dag of dags) {
    const { call, callers } = dag.origin;
    for (const span of [dag.fn?.node ?? call, ...callers]) {
      const { file } = span.unit;
      if (!mayTranslate(file)) continue;
      addTo(byFile, file, { dag, lastLine: positionAt(file, locate(span).end).line });
    }
  }
  const names = new Map<AirflowDag, string[]>();
  for (const [file, places] of byFile) {
    const lines = places.sort((a, b) => a.lastLine - b.lastLine).map(({ lastLine }) => lastLine);
    for (const { line, argument } of directives(file, "translates")) {
      const owningLine = lines[countUpTo(lines, line - 1)] ?? lines.at(-1) ?? 0;
      for (const { dag } of places.slice(countUpTo(lines, owningLine - 1), countUpTo(lines, owningLine))) {
        names.set(dag, [...(names.get(dag) ?? []), ...argument.split(/[\s,]+/).filter(Boolean)]);
      }
    }
  }
  return names;
}
