/** The statements of a DAG function: its tasks, and the order between them. */
import type { Wiring } from "../triggers/types";

/** A task or a group of tasks. */
export interface Vertex {
  /** The placeholder of a variable that holds it. */
  readonly variable: string;
  /** The expression that creates it. */
  readonly call: string;
  /** A function that must be defined before that. */
  readonly definition?: string;
  readonly after: Set<Vertex>;
}

export function wire(vertices: readonly Vertex[]): Wiring {
  const statements = vertices.flatMap(({ variable, call, definition }) => [
    ...(definition ? [definition] : []),
    `${variable} = ${call}`,
  ]);
  // An edge continues the line that ends at its upstream, if there is one.
  const lines: string[][] = [];
  const endingAt = new Map<Vertex, string[]>();
  for (const vertex of vertices) {
    const upstream = [...vertex.after];
    const [only] = upstream;
    if (!only) continue;
    let line = upstream.length === 1 ? endingAt.get(only) : undefined;
    if (line) endingAt.delete(only);
    else
      lines.push(
        (line = [upstream.length === 1 ? only.variable : `[${upstream.map((each) => each.variable).join(", ")}]`]),
      );
    line.push(vertex.variable);
    if (line.length < MOST_ON_A_LINE) endingAt.set(vertex, line);
  }
  return {
    statements: [...statements, ...lines.map((line) => line.join(" >> "))],
    first: vertices.filter(({ after }) => after.size === 0).map(({ variable }) => variable),
  };
}

/** Python's parser nests one level for each operator. */
const MOST_ON_A_LINE = 12;

const VARIABLE = /\0pending \d+\0/g;

/** Does without the variables that are read at most once, which leaves `extract() >> load()`. */
export function inlineVariables(body: string, vertices: readonly Vertex[]): string {
  const counts = new Map<string, number>();
  for (const [variable] of body.matchAll(VARIABLE)) counts.set(variable, (counts.get(variable) ?? 0) + 1);
  const isShort = ({ call }: Vertex): boolean => call.endsWith("\0()");
  const calls = new Map(vertices.map((vertex) => [vertex.variable, vertex]));
  const inlined = (variable: string): Vertex | undefined => {
    const vertex = calls.get(variable);
    return vertex && counts.get(variable) === 2 && isShort(vertex) ? vertex : undefined;
  };
  return body
    .replace(/^( *)(\0pending \d+\0) = (.*\n?)/gm, (line, indentation: string, variable: string, rest: string) => {
      if (inlined(variable)) return "";
      return counts.get(variable) === 1 ? indentation + rest : line;
    })
    .replace(VARIABLE, (variable) => inlined(variable)?.call ?? variable);
}
