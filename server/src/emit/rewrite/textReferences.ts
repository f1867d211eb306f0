/** Modules and files that code names in a string, and that are not where it expects them after converting. */
import { isAbsolute, resolve } from "node:path";
import type { Call, Expression } from "../../python/syntax/ast";
import { textOf } from "../../python/syntax/span";
import { dottedName } from "../../python/syntax/walk";
import { argumentOf, isDagster, type Resolver } from "../project/resolver";
import type { Issue } from "./surroundings";

/** What a string starts with. A constant of the project stands for its value. */
function startOf(text: Expression | undefined, resolver: Resolver): Expression | undefined {
  if (text?.kind === "JoinedStr") return text.values[0];
  if (text?.kind === "BinOp") return startOf(text.left, resolver);
  const value = text && resolver.constantValue(text);
  return value?.kind === "Constant" ? value : text;
}

function isPiecedTogether({ kind }: Expression): boolean {
  return kind === "JoinedStr" || kind === "BinOp";
}

function calleeName({ func }: Call, resolver: Resolver): string | undefined {
  const target = resolver.resolve(func)?.target;
  return target?.kind === "library" ? target.path.join(".") : target?.kind === "member" ? target.name : undefined;
}

/** `import_module("a.b")`, `import_module(f"a.{b}")` or `import_module(".b", __package__)`, for the project or Dagster. */
export function importsByText(call: Call, resolver: Resolver): boolean {
  const callee = calleeName(call, resolver);
  if (callee !== "importlib.import_module" && callee !== "__import__") return false;
  const name = argumentOf(call, 0, "name");
  const start = startOf(name, resolver);
  const isRelative = start?.kind === "Constant" && start.type === "str" && start.value.startsWith(".");
  return namesMovedModule(isRelative ? argumentOf(call, 1, "package") : name, resolver);
}

function namesMovedModule(name: Expression | undefined, resolver: Resolver): boolean {
  const start = startOf(name, resolver);
  if (!name || !start) return false;
  if (start.kind !== "Constant" || start.type !== "str") return /^\{?__(package|name)__\b/.test(textOf(start));
  const [first = "", ...rest] = start.value.split(".");
  if (first === "" || (isPiecedTogether(name) && rest.length === 0)) return false;
  const { modules, module } = resolver;
  return isDagster({ kind: "library", path: [first] }) || modules.find(first, module) !== undefined;
}

/** The path in `open(path)`, `pandas.read_csv(path)` or `Path(path).read_text()`. */
function pathReadBy(call: Call, resolver: Resolver): Expression | undefined {
  const { func, args } = call;
  if (func.kind === "Attribute" && func.value.kind === "Call" && /^read_(text|bytes)$/.test(func.attr)) {
    const isPath = func.value.args.length === 1 && calleeName(func.value, resolver) === "pathlib.Path";
    return isPath ? func.value.args[0] : undefined;
  }
  const callee = calleeName(call, resolver) ?? "";
  const mode = argumentOf(call, 1, "mode");
  const isRead = callee === "open" ? !mode || /^["']r/.test(textOf(mode)) : /\.(read|scan)_\w+$/.test(callee);
  return isRead ? args[0] : undefined;
}

const WRITES = /["'][wax]b?\+?["']|\b(to|write|sink|save)\w*\(/;

/** A file of the project that is read by a relative path. Dagster ran in the project's folder, and Airflow does not. */
export function readsFromWorkingFolder(call: Call, resolver: Resolver): Issue | undefined {
  const span = pathReadBy(call, resolver);
  const path = span && !isPiecedTogether(span) ? startOf(span, resolver) : undefined;
  if (!span || path?.kind !== "Constant" || path.type !== "str" || isAbsolute(path.value)) return undefined;
  const { modules, module } = resolver;
  const { program } = modules.analysis;
  if (!modules.isFile(resolve(program.projectFolder(module.path), path.value))) return undefined;
  // What a task writes is there for the next, wherever they run.
  const spelling = (dottedName(span)?.split(".").at(-1) ?? path.value).replace(/\W/g, ".");
  if (modules.mentions(new RegExp(`^(?=.*(${WRITES.source})).*${spelling}`, "m"))) return undefined;
  return { span, reason: `${path.value} is read from the working directory, and is not brought along` };
}
