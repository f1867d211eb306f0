/** Finds the syntax that a fix changes. */
import { expressionAt } from "../../../airflow/origin";
import type { Keyword, Node, Statement } from "../../../python/syntax/ast";
import { SourceFile } from "../../../python/syntax/sourceFile";
import { locate, type Span, type Text } from "../../../python/syntax/span";
import { walk } from "../../../python/syntax/walk";

export function statementsOf(file: Text): readonly Statement[] {
  return file instanceof SourceFile && file.path.endsWith(".py") ? file.statements : [];
}

export function keywordOf(call: Span, name: string): Keyword | undefined {
  const node = expressionAt(call);
  return node?.kind === "Call" ? node.keywords.find(({ arg }) => arg === name) : undefined;
}

export function contains(outer: Span, inner: Span): boolean {
  const [around, within] = [locate(outer), locate(inner)];
  return around.path === within.path && around.start <= within.start && within.end <= around.end;
}

/** The nodes around a span, from the nearest outwards. */
export function nodesAround(span: Span): Node[] {
  const around: Node[] = [];
  walk(statementsOf(span.unit.file), (node) => node !== span && contains(node, span) && around.unshift(node));
  return around;
}
