/** Finds where code asks a ported client for something that the port does not have. */
import { readFileSync } from "node:fs";
import { packageFile } from "../../packageFile";
import type { Expression, FunctionDef, Node } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { referencesTo } from "../../python/syntax/scopes";
import { walk } from "../../python/syntax/walk";
import type { Resolver } from "../project/resolver";
import { clientModuleOf, reasonFor } from "./vocabulary";

/** The modules of the ports' base classes. */
const BASES = ["resources", "config", "io_managers", "duckdb_resource"];
const OF_PYDANTIC = /^(model_\w+|__\w+|dict|json|copy|schema)$/;

const members = new Map<string, ReadonlySet<string>>();

/** The methods and fields of all the classes of a template. */
function membersIn(module: string): ReadonlySet<string> {
  const known = members.get(module);
  if (known) return known;
  const text = readFileSync(packageFile(`templates/include/${module}.py`), "utf8");
  const found = new Set(text.match(/(?<=^ {4}def )\w+|(?<=^ {4})\w+(?=:| =)|(?<=self\.)\w+(?= =)/gm));
  members.set(module, found);
  return found;
}

/** The attributes that are read from parameters annotated with a ported class which lacks them, each with the reason. */
export function missingMembers(fn: FunctionDef, resolver: Resolver): [Expression, string][] {
  return fn.params.flatMap(({ name, annotation }) => {
    const path = annotation && resolver.dagsterPath(annotation);
    const module = path && clientModuleOf(path);
    const uses = module ? referencesTo(name, bodyOf(fn)) : [];
    if (!path || !module || uses.some(({ ctx }) => ctx === "Store")) return [];
    const owners = new Set<Node>(uses);
    const missing: [Expression, string][] = [];
    walk(bodyOf(fn), (node) => {
      if (node.kind !== "Attribute" || node.ctx !== "Load" || !owners.has(node.value)) return;
      const { attr } = node;
      // The resource may be of the project's own subclass.
      const isKnown = OF_PYDANTIC.test(attr) || [module, ...BASES].some((each) => membersIn(each).has(attr));
      if (!isKnown && !isSubclassed(path, resolver)) missing.push([node, reasonFor([...path, attr])]);
    });
    return missing;
  });
}

function isSubclassed(path: readonly string[], { modules }: Resolver): boolean {
  const { files, program } = modules.analysis;
  const heir = new RegExp(`^\\s*class \\w+\\([^)]*\\b${path.at(-1)}\\b`, "m");
  return files.some((file) => heir.test(program.source(file)?.text ?? ""));
}
