/** What the text of a function, a class or another statement says, whatever its comments, layout and position. */
import { calleeName } from "../dagster/bodies/scan";
import type { Expression, Name, Node, Statement } from "../python/syntax/ast";
import { aliasBinding, freeReferences } from "../python/syntax/scopes";
import { textOf } from "../python/syntax/span";
import { children, walk } from "../python/syntax/walk";

type Code = Statement | Expression;

/** What an import leads to: `names` are the attributes to take from the module. */
export interface Member {
  readonly module: string;
  readonly level: number;
  readonly names: readonly string[];
}

interface Imported {
  readonly binding: string;
  readonly member: Member;
}

export interface Syntax {
  readonly code: Code;
  /** Its tree without positions. */
  readonly shape: string;
  /** Each free name, and the attributes after it. */
  readonly references: readonly (readonly string[])[];
  readonly imports: readonly Imported[];
  /** What it takes from the modules that it imports itself. */
  readonly importedUses: readonly Member[];
  readonly readsClock: boolean;
}

const CLOCK = /^(now|utcnow|today|yesterday|time|time_ns|localtime|gmtime|strftime)$/;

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
  const shape: unknown[][] = [];
  const parents = new Map<Node, Node | null>();
  walk(code, (node, parent) => {
    parents.set(node, parent);
    shape.push(factsOf(node));
  });
  const pathOf = (name: Name): string[] => {
    const path = [name.id];
    for (let up = parents.get(name); up?.kind === "Attribute"; up = parents.get(up)) path.push(up.attr);
    return path;
  };
  const nodes = [...parents.keys()];
  const imports = nodes.flatMap(importsOf);
  const byBinding = Map.groupBy(imports, ({ binding }) => binding);
  const importedUses = nodes.flatMap((node) =>
    node.kind === "Name"
      ? (byBinding.get(node.id) ?? []).map(({ member }) => ({
          ...member,
          names: [...member.names, ...pathOf(node).slice(1)],
        }))
      : [],
  );
  const readsClock = nodes.some((node) => node.kind === "Call" && CLOCK.test(calleeName(node) ?? ""));
  return {
    code,
    shape: shape.map((facts) => JSON.stringify(facts)).join(""),
    references: freeReferences(code).map(pathOf),
    imports,
    importedUses,
    readsClock,
  };
}

function importsOf(node: Node): Imported[] {
  if (node.kind !== "Import" && node.kind !== "ImportFrom") return [];
  return node.names.map((alias) => {
    const binding = aliasBinding(alias);
    if (node.kind === "Import")
      return { binding, member: { module: alias.asname ? alias.name : binding, level: 0, names: [] } };
    return { binding, member: { module: node.module ?? "", level: node.level, names: [alias.name] } };
  });
}

/** How many children a node has, and what its fields hold besides other nodes and positions. */
function factsOf(node: Node): unknown[] {
  const facts: unknown[] = [children(node).length];
  for (const field in node) {
    const value: unknown = Reflect.get(node, field);
    if (Array.isArray(value)) facts.push(value.map((item) => (typeof item === "string" ? item : item && 1)));
    else if ((value === null || typeof value !== "object") && field !== "from" && field !== "to")
      facts.push(typeof value === "bigint" ? String(value) : value);
  }
  return facts;
}
