/** Import statements, and the members of modules. */
import { basename, dirname, join } from "node:path";

import { pyError } from "../errors";
import { topLevelName } from "../loading/libraries";
import { INIT } from "../loading/resolver";
import type { Import, ImportFrom } from "../syntax/ast";
import { ModuleValue, Unknown, type Value } from "../values";
import type { Frame } from "./frame";
import type { Run } from "./run";

/** Standard modules whose names libraries do not use for anything else. */
const REEXPORTED_MODULES = ["os", "sys", "re", "functools", "itertools", "pathlib"];

export function executeImport({ run, scope }: Frame, statement: Import): void {
  for (const alias of statement.names) {
    run.span = alias;
    const top = topLevelName(alias.name);
    let value: Value;
    try {
      const leaf = importByName(run, alias.name, 0, scope.module);
      value = alias.asname || top === alias.name ? leaf : topPackage(run, leaf, alias.name);
    } catch (thrown) {
      value = run.recover(thrown, alias);
    }
    scope.assign(alias.asname ?? top, value);
  }
}

export function executeImportFrom(frame: Frame, statement: ImportFrom): void {
  const { run, scope } = frame;
  run.span = statement.moduleSpan;
  let module: ModuleValue | Unknown;
  try {
    module = importByName(run, statement.module ?? "", statement.level, scope.module);
  } catch (thrown) {
    module = run.recover(thrown, statement.moduleSpan);
  }
  for (const alias of statement.names) {
    run.span = alias;
    if (alias.name === "*") {
      importAll(frame, module);
      continue;
    }
    let value: Value | undefined;
    if (module instanceof ModuleValue) value = moduleAttribute(run, module, alias.name);
    else value = module.symbol ? importedMember(run, module.symbol, alias.name) : module.derive();
    if (value === undefined) {
      const from = ".".repeat(statement.level) + (statement.module ?? "");
      value = run.recover(pyError("ImportError", `cannot import name '${alias.name}' from '${from}'`), alias);
    }
    scope.assign(alias.asname ?? alias.name, value);
  }
}

/** A module that is not in the workspace is a library's, unless its package is the importer's own. */
export function importByName(run: Run, name: string, level: number, importer: ModuleValue): ModuleValue | Unknown {
  const path = resolve(run, name, level, importer);
  if (path !== undefined) return loadModule(run, path);
  const top = level === 0 && name.includes(".") ? resolve(run, topLevelName(name), 0, importer) : undefined;
  const { loader } = run;
  const isOwn =
    top !== undefined && run.evaluation.probe(() => loader.resolver.ownPackage(top, importer.path)) !== undefined;
  if (level > 0 || isOwn) {
    throw pyError("ModuleNotFoundError", `No module named '${".".repeat(level)}${name}'`);
  }
  return symbol(run, name, true);
}

export function importPath(run: Run, path: string): ModuleValue | undefined {
  const { loader } = run;
  const file = run.evaluation.probe(() => {
    if (!path.endsWith(".py")) return loader.resolver.under(path, []);
    return loader.parts.host.kind(path) === "file" ? path : undefined;
  });
  return file === undefined ? undefined : loadModule(run, file);
}

export function submodules(run: Run, directory: string): { name: string; isPackage: boolean }[] {
  const found = new Map<string, boolean>();
  for (const { name, kind } of run.listDirectory(directory) ?? []) {
    const stem = kind === "file" && name.endsWith(".py") ? name.slice(0, -".py".length) : name;
    if (stem.includes(".") || name === INIT || found.has(stem)) continue;
    if (stem !== name) found.set(stem, false);
    else if (kind === "directory" && run.fileKind(join(directory, name, INIT))) found.set(stem, true);
  }
  return Array.from(found, ([name, isPackage]) => ({ name, isPackage }));
}

/** A package's submodules count as its attributes whoever imported them, so that the order of imports does not matter. */
export function moduleAttribute(run: Run, module: ModuleValue, name: string): Value | undefined {
  const value = module.attributes.get(name);
  if (value !== undefined) return value;
  const { directory } = module;
  const { loader } = run;
  const path =
    directory === undefined ? undefined : run.evaluation.probe(() => loader.resolver.under(directory, [name]));
  if (path !== undefined) return loadModule(run, path);
  const hook = module.attributes.get("__getattr__");
  if (hook !== undefined) return run.call(hook, [name]);
  return name.startsWith("__") ? undefined : starImported(run, module, name);
}

/** A name that a star import of a library, or of a module that failed to load, may have supplied. */
export function starImported(run: Run, module: ModuleValue, name: string): Value | undefined {
  const sources = module.starImports;
  const modelled = sources.findLast(
    (source) => source.symbol && run.loader.parts.libraries.member(source.symbol, name) !== undefined,
  );
  const source = modelled ?? sources.at(-1);
  return source?.symbol ? libraryMember(run, source.symbol, name, false) : source?.derive();
}

/** Editors add imports such as `from library.internals import os`, which give the standard module. */
function importedMember(run: Run, module: string, name: string): Value {
  const member = libraryMember(run, module, name, true);
  return member instanceof Unknown && REEXPORTED_MODULES.includes(name) ? symbol(run, name, true) : member;
}

export function libraryMember(run: Run, module: string, name: string, isImported: boolean): Value {
  const member = run.loader.parts.libraries.member(module, name);
  return member === undefined ? symbol(run, `${module}.${name}`, isImported) : member;
}

function symbol(run: Run, name: string, isImported: boolean): Unknown {
  return new Unknown(`${name} is not modelled`, run.span, { symbol: name, library: name, isImported });
}

function resolve({ loader, evaluation }: Run, name: string, level: number, { path }: ModuleValue): string | undefined {
  if (level === 0 && loader.resolver.isLibrary(topLevelName(name))) return undefined;
  const { sysPath } = evaluation;
  return evaluation.probe(() => loader.resolver.resolve(name, path, level, sysPath));
}

function loadModule(run: Run, path: string): ModuleValue {
  const { evaluation, loader } = run;
  const imported = loader.load(path);
  evaluation.loaded.add(path);
  evaluation.dependOn(imported);
  const { module } = imported;
  // Python binds a submodule in its package. That is left to `moduleAttribute`, except for the package's own imports.
  const { directory, attributes } = evaluation.module;
  const location = module.directory ?? module.path.slice(0, -".py".length);
  const isOwnImport = directory === dirname(location) && loader.modules.get(evaluation.module.path) === evaluation;
  if (isOwnImport && !attributes.has(basename(location))) attributes.set(basename(location), module);
  return module;
}

/** What `import a.b.c` binds. */
function topPackage(run: Run, leaf: ModuleValue | Unknown, dotted: string): Value {
  if (leaf instanceof Unknown) return symbol(run, topLevelName(dotted), true);
  let folder = leaf.directory ?? leaf.path;
  for (let depth = dotted.split(".").length; depth > 1; depth--) folder = dirname(folder);
  return importPath(run, folder) ?? symbol(run, topLevelName(dotted), true);
}

function importAll({ run, scope }: Frame, module: ModuleValue | Unknown): void {
  const { starImports } = scope.module;
  if (module instanceof Unknown) {
    starImports.push(module);
    // The library's names replace those bound so far.
    for (const name of scope.variables.keys()) {
      const isReplaced = module.symbol && run.loader.parts.libraries.member(module.symbol, name) !== undefined;
      if (isReplaced && !name.startsWith("_")) scope.delete(name);
    }
    return;
  }
  const listed = module.attributes.get("__all__");
  const names = listed === undefined ? [] : run.list(listed);
  const isListKnown = listed !== undefined && names.every((name) => typeof name === "string");
  if (!isListKnown) {
    for (const name of module.attributes.keys()) if (!name.startsWith("_")) names.push(name);
    for (const source of module.starImports) if (!starImports.includes(source)) starImports.push(source);
  }
  for (const name of names) {
    if (typeof name !== "string") continue;
    const value = moduleAttribute(run, module, name);
    if (value !== undefined) scope.assign(name, value);
  }
}
