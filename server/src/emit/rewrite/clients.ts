/** Finds where code asks a ported client for something that the port does not have. */
import { readFileSync } from "node:fs";
import { getOrCreate } from "../../collections";
import { packageFile } from "../../packageFile";
import type { ClassDef, Expression, FunctionDef, Node } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { dottedName, walk } from "../../python/syntax/walk";
import { bodyReferences, type Resolver } from "../project/resolver";
import { clientModuleOf, reasonFor } from "./vocabulary";

/** An attribute that is not there. */
interface Lack {
  readonly span: Expression;
  readonly reason: string;
}

/** The modules of the ports' base classes. */
const BASES = ["resources", "config", "io_managers", "duckdb_resource"];
const OF_PYDANTIC = /^(model_\w+|__\w+|dict|json|copy|schema)$/;

/** As an attribute of `context.resources`, these are their library's own client. */
const GIVES_CLIENT = /^(BigQuery|GCS|S3)Resource$/;

const members = new Map<string, ReadonlySet<string>>();

/** The methods and fields of all the classes of a template. */
function membersIn(module: string): ReadonlySet<string> {
  return getOrCreate(members, module, () => {
    const text = readFileSync(packageFile(`templates/include/${module}.py`), "utf8");
    return new Set(text.match(/(?<=^ {4}def )\w+|(?<=^ {4})\w+(?=:| =)|(?<=self\.)\w+(?= =)/gm));
  });
}

/** `classOf` gives the dotted name of an expression's class, where that is known. */
function lacksIn(code: readonly Node[], classOf: (owner: Expression) => readonly string[] | undefined): Lack[] {
  const lacks: Lack[] = [];
  walk(code, (node) => {
    const path = node.kind === "Attribute" && node.ctx === "Load" ? classOf(node.value) : undefined;
    const module = path && clientModuleOf(path);
    if (node.kind !== "Attribute" || !path || !module || OF_PYDANTIC.test(node.attr)) return;
    if (![module, ...BASES].some((each) => membersIn(each).has(node.attr)))
      lacks.push({ span: node, reason: reasonFor([...path, node.attr]) });
  });
  return lacks;
}

/** The ported class that an annotation names, unless the resource may be of the project's own subclass. */
function portNamed(annotation: Expression | null, resolver: Resolver): readonly string[] | undefined {
  const isWrapped =
    annotation?.kind === "Subscript" &&
    /^Resource(Param|Dependency)$/.test(resolver.dagsterPath(annotation.value)?.at(-1) ?? "");
  const path = annotation && resolver.dagsterPath(isWrapped ? annotation.slice : annotation);
  if (!path || !clientModuleOf(path)) return undefined;
  return resolver.modules.mentions(new RegExp(`^\\s*class \\w+\\([^)]*\\b${path.at(-1)}\\b`, "m")) ? undefined : path;
}

/** Through the parameters of a function, or the fields of a class, that are annotated with a ported class. */
export function lacksOf(definition: FunctionDef | ClassDef, resolver: Resolver): Lack[] {
  const ports = new Map<string | null, readonly string[]>();
  const add = (name: string, annotation: Expression | null): void => {
    const path = portNamed(annotation, resolver);
    if (path) ports.set(name, path);
  };
  if (definition.kind === "ClassDef") {
    for (const field of definition.body)
      if (field.kind === "AnnAssign" && field.target.kind === "Name") add(`self.${field.target.id}`, field.annotation);
    return ports.size > 0 ? lacksIn(definition.body, (owner) => ports.get(dottedName(owner))) : [];
  }
  for (const { name, annotation } of definition.params) add(name, annotation);
  if (ports.size === 0) return [];
  const uses = new Set<Node>(bodyReferences(definition));
  for (const { id, ctx } of bodyReferences(definition)) if (ctx === "Store") ports.delete(id);
  return lacksIn(bodyOf(definition), (owner) => (uses.has(owner) ? ports.get(dottedName(owner)) : undefined));
}

/** Through `context.resources.<key>`, or a variable that is given nothing else. `classOf` takes the key. */
export function lacksOfResources(fn: FunctionDef, classOf: (key: string) => readonly string[] | undefined): Lack[] {
  const bound = (owner: Expression): readonly string[] | undefined => {
    const [context, resources, key, ...rest] = dottedName(owner)?.split(".") ?? [];
    const isResource = context === fn.params[0]?.name && resources === "resources" && rest.length === 0;
    const path = isResource && key ? classOf(key) : undefined;
    return GIVES_CLIENT.test(path?.at(-1) ?? "") ? undefined : path;
  };
  const variables = new Map<string | null, readonly string[] | undefined>();
  walk(bodyOf(fn), (node, parent) => {
    if (node.kind !== "Name" || node.ctx !== "Store") return;
    const value = parent?.kind === "Assign" || parent?.kind === "AnnAssign" ? parent.value : null;
    variables.set(node.id, value && !variables.has(node.id) ? bound(value) : undefined);
  });
  return lacksIn(bodyOf(fn), (owner) => variables.get(dottedName(owner)) ?? bound(owner));
}
