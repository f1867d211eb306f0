/** What the text of a function or class says, whatever its comments, layout and position. */
import type { ClassDef, FunctionDef, Lambda, Node } from "../python/syntax/ast";
import { boundNames, freeReferences } from "../python/syntax/scopes";
import { SourceFile } from "../python/syntax/sourceFile";
import { textOf } from "../python/syntax/span";
import { children, walk } from "../python/syntax/walk";

type Code = FunctionDef | Lambda | ClassDef;

export interface Syntax {
  readonly code: Code;
  /** Its tree without positions. */
  readonly shape: string;
  /** Each free name, and the attributes after it. */
  readonly references: readonly (readonly string[])[];
}

const read = new WeakMap<Code, { fileText: string; text: string; syntax: Syntax }>();

/** The same object until the code's text changes. */
export function syntaxOf(code: Code): Syntax {
  const fileText = code.unit.file.text;
  const known = read.get(code);
  if (known?.fileText === fileText) return known.syntax;
  const text = textOf(code);
  const syntax = known?.text === text ? known.syntax : readSyntax(code);
  read.set(code, { fileText, text, syntax });
  return syntax;
}

function readSyntax(code: Code): Syntax {
  const shape: string[] = [];
  const parents = new Map<Node, Node | null>();
  walk(code, (node, parent) => {
    parents.set(node, parent);
    shape.push(JSON.stringify([children(node).length, ...Object.entries(node).flatMap(plainFacts)]));
  });
  const references = freeReferences(code).map((name) => {
    const path = [name.id];
    for (let up = parents.get(name); up?.kind === "Attribute"; up = parents.get(up)) path.push(up.attr);
    return path;
  });
  return { code, shape: shape.join(""), references };
}

/** What a field of a node holds besides other nodes and positions. */
function plainFacts([field, value]: [string, unknown]): unknown[] {
  if (Array.isArray(value)) return [value.map((item) => (typeof item === "string" ? item : item && 1))];
  if ((value !== null && typeof value === "object") || field === "from" || field === "to") return [];
  return [typeof value === "bigint" ? String(value) : value];
}

const clockNames = new WeakMap<object, ReadonlySet<string>>();

/** The globals of the code's file that are computed from the time of import, and so differ from day to day. */
export function namesFromClock({ unit: { file } }: Code): ReadonlySet<string> {
  if (!(file instanceof SourceFile)) return new Set();
  const known = clockNames.get(file.statements);
  if (known) return known;
  const names = new Set<string>();
  for (const statement of file.statements) {
    if (statement.kind !== "Assign" && statement.kind !== "AnnAssign") continue;
    const reads = /\b(now|utcnow|today|time|strftime)\(/.test(textOf(statement));
    if (reads || freeReferences(statement).some(({ id }) => names.has(id)))
      for (const name of boundNames(statement)) names.add(name);
  }
  clockNames.set(file.statements, names);
  return names;
}
