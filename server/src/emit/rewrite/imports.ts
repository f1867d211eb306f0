/** The user's own imports, pointed at the modules' new places. */
import { aliasBinding } from "../../python/syntax/scopes";
import type { ImportedName, Module } from "../project/module";
import type { Modules } from "../project/modules";
import { finalTarget, importTarget, isDagster } from "../project/resolver";
import type { Import } from "../python/imports";

/** Something that code takes from a module's top level. Without a name, it may be anything in the module. */
export interface Need {
  readonly module: Module;
  readonly name?: string;
  /** Only the module itself: it must exist, and its side effects must happen. */
  readonly isBare?: boolean;
  /** A definition that is only looked at, as in `orders.key`, so what its body lacks does not matter. */
  readonly isUncalled?: boolean;
}

export interface ImportLine extends Import {
  readonly need?: Need;
}

export function importOfModule(module: Module, local?: string): ImportLine {
  const dot = module.name.lastIndexOf(".");
  const member = module.name.slice(dot + 1);
  return { module: module.name.slice(0, dot), member, local: local ?? member, need: { module, isBare: true } };
}

/** Undefined for an import of Dagster, even one that goes through a module of the project. */
export function translateImport(modules: Modules, from: Module, name: ImportedName): ImportLine | undefined {
  const { statement, alias } = name;
  const target = importTarget(modules, from, name);
  const local = aliasBinding(alias);
  if (isDagster(finalTarget(modules, target))) return undefined;
  if (target.kind === "module") return importOfModule(target.module, local);
  if (target.kind === "member") return { module: target.module.name, member: target.name, local, need: target };
  if (statement.kind === "Import") return { module: alias.name, local: alias.asname ?? alias.name };
  return { module: ".".repeat(statement.level) + (statement.module ?? ""), member: alias.name, local };
}
