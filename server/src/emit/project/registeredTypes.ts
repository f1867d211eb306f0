/** The classes that the project has given a Dagster type of its own making, whose check replaces `isinstance`. */
import { perObject } from "../../collections";
import type { Expression } from "../../python/syntax/ast";
import { walk } from "../../python/syntax/walk";
import { ClassValue, libraryName, type Value } from "../../python/values";
import { argumentOf, type Resolver } from "./resolver";
import type { Sources } from "./sources";

const REGISTER = "make_python_type_usable_as_dagster_type";

/** Stands for a class that is known only when the call runs. */
const ANY_CLASS = "*";

export function hasRegisteredType(sources: Sources, type: Value): boolean {
  const registered = registeredIn(sources);
  const node = type instanceof ClassValue ? type.definition?.node : undefined;
  const path = libraryName(type)?.split(".") ?? [];
  // Dagster's own types for built-in classes come before any that is registered.
  if (!node && (path.length < 2 || /^(typing|dagster)$/.test(path[0] ?? ""))) return false;
  return registered.has(ANY_CLASS) || registered.has(node ? `${node.unit.file.path} ${node.name}` : libraryKey(path));
}

/** A library may export one class from several of its modules. */
function libraryKey(path: readonly string[]): string {
  return `${path[0]} ${path.at(-1)}`;
}

const registeredIn = perObject((sources: Sources): Set<string> => {
  const keys = new Set<string>();
  for (const source of sources.modules.sourceFiles) {
    walk(source.text.includes(REGISTER) ? source.statements : [], (call) => {
      const resolver = call.kind === "Call" ? sources.resolverAt(call) : undefined;
      if (call.kind !== "Call" || resolver?.dagsterPath(call.func)?.at(-1) !== REGISTER) return;
      const key = keyOf(argumentOf(call, 0, "python_type"), resolver);
      const checked = instanceCheckedBy(argumentOf(call, 1, "dagster_type"), resolver, sources);
      if (key === ANY_CLASS || checked !== key) keys.add(key);
    });
  }
  return keys;
});

function keyOf(cls: Expression | undefined, resolver: Resolver): string {
  const target = cls && resolver.resolve(cls)?.target;
  if (target?.kind === "library") return libraryKey(target.path);
  const isClass = target?.kind === "member" && target.module.binders.get(target.name)?.[0]?.kind === "ClassDef";
  return isClass ? `${target.module.path} ${target.name}` : ANY_CLASS;
}

/** The class for which a type, or the constant that holds it, only asks `isinstance`. */
function instanceCheckedBy(type: Expression | undefined, resolver: Resolver, sources: Sources): string | undefined {
  const call = type && (resolver.constantValue(type) ?? type);
  const own = call && sources.resolverAt(call);
  if (call?.kind !== "Call" || own?.dagsterPath(call.func)?.at(-1) !== "PythonObjectDagsterType") return undefined;
  return keyOf(argumentOf(call, 0, "python_type"), own);
}
