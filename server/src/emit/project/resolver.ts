/** What a name in the user's code refers to, judging by imports alone, so that it also works in code that never ran. */
import { getOrCreate, perObject } from "../../collections";
import type { Call, Expression, FunctionDef, Name, Statement } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { freeReferences } from "../../python/syntax/scopes";
import { textOf } from "../../python/syntax/span";
import { type ImportedName, importsIn, type Module } from "./module";
import type { Modules } from "./modules";

export type Target =
  | { readonly kind: "library"; readonly path: readonly string[] }
  | { readonly kind: "module"; readonly module: Module }
  | { readonly kind: "member"; readonly module: Module; readonly name: string };

export function isDagster(target: Target | undefined): target is Target & { kind: "library" } {
  return target?.kind === "library" && /^dagster($|_|mill$)/.test(target.path[0] ?? "");
}

/** What an import binds, one step away. */
export function importTarget(modules: Modules, from: Module, { statement, alias }: ImportedName): Target {
  if (statement.kind === "Import") {
    const path = alias.asname ? alias.name.split(".") : alias.name.split(".").slice(0, 1);
    const module = ownModule(modules, path.join("."), from, 0, alias.name);
    return module ? { kind: "module", module } : { kind: "library", path };
  }
  const name = statement.module ?? "";
  const module = ownModule(modules, name, from, statement.level, `${name}.${alias.name}`);
  if (!module) return { kind: "library", path: [...name.split("."), alias.name] };
  const submodule =
    module === from || !module.binders.has(alias.name) ? modules.submodule(module, alias.name) : undefined;
  return submodule ? { kind: "module", module: submodule } : { kind: "member", module, name: alias.name };
}

/** A bare folder is a package only if what is wanted is in it: one called `dagster` or `sql` hides no library. */
function ownModule(modules: Modules, name: string, from: Module, level: number, wanted: string): Module | undefined {
  const module = modules.find(name, from, level);
  return level > 0 || module?.path.endsWith(".py") || modules.find(wanted, from) ? module : undefined;
}

/** Where `from x import *` takes a name from. */
export function starSource(modules: Modules, from: Module, name: string, seen = new Set<Module>()): Target | undefined {
  seen.add(from);
  for (const statement of from.starImports.toReversed()) {
    const module = modules.find(statement.module ?? "", from, statement.level);
    if (module && !seen.has(module) && !name.startsWith("_")) {
      if (module.binders.has(name) || starSource(modules, module, name, seen)) return { kind: "member", module, name };
    }
    const library: Target = { kind: "library", path: [...(statement.module ?? "").split("."), name] };
    if (!module && isDagster(library) && LOOKS_LIKE_DAGSTER.test(name)) return library;
  }
  return undefined;
}

/** Anything but Python's built-in names. */
const LOOKS_LIKE_DAGSTER =
  /^(?!\w*(Error|Exception|Warning|Exit|Interrupt|Iteration|NotImplemented)$)([A-Z]|[a-z]+_|(asset|op|job|graph|sensor|schedule|resource|repository|definitions)$)/;

/** Follows re-exports to where a thing is defined. */
export function finalTarget(modules: Modules, start: Target): Target {
  if (start.kind !== "member") return start;
  return getOrCreate(finalTargets(start.module), start.name, () => follow(modules, start));
}

const finalTargets = perObject((_: Module) => new Map<string, Target>());

function follow(modules: Modules, start: Target): Target {
  const seen = new Set<string>();
  let target = start;
  while (target.kind === "member" && !seen.has(`${target.module.path} ${target.name}`)) {
    const { module, name } = target;
    seen.add(`${module.path} ${name}`);
    const imported = module.imports.get(name);
    const binders = module.binders.get(name) ?? [];
    if (imported && binders.at(-1)?.kind !== "FunctionDef") target = importTarget(modules, module, imported);
    else if (binders.length === 0) target = starSource(modules, module, name) ?? target;
  }
  return target;
}

/** `a.b.c` as its nodes, from `a` outwards. Empty unless it starts with a name. */
export function chainOf(expression: Expression): Expression[] {
  const chain = [expression];
  for (let node = expression; node.kind === "Attribute"; node = node.value) chain.unshift(node.value);
  return chain[0]?.kind === "Name" ? chain : [];
}

/** By position or by keyword. */
export function argumentOf({ args, keywords }: Call, index: number, name: string): Expression | undefined {
  return args[index] ?? keywords.find(({ arg }) => arg === name)?.value;
}

const referencesIn = perObject((body: readonly Statement[]) => freeReferences(body));

/** The names in a function's body that are its own, or come from outside it. */
export function bodyReferences(fn: FunctionDef): readonly Name[] {
  return referencesIn(bodyOf(fn));
}

export interface Resolution {
  readonly target: Target;
  /** How many nodes of the chain name the target. The rest are its attributes. */
  readonly length: number;
  /** The last module on the way, and how many nodes name it. */
  readonly through?: { readonly module: Module; readonly length: number };
}

/** Resolves the names of one top-level statement. */
export class Resolver {
  private readonly globals: ReadonlySet<Name>;
  private readonly localImports: ReadonlyMap<string, ImportedName>;

  constructor(
    readonly modules: Modules,
    readonly module: Module,
    readonly top: Statement,
  ) {
    this.globals = new Set(freeReferences(top));
    this.localImports = importsIn(textOf(top).includes("import") ? [top] : [], () => true);
  }

  isGlobal(name: Name): boolean {
    return this.globals.has(name) || name.unit.file.path !== this.module.path;
  }

  importOf(name: Name): ImportedName | undefined {
    return (this.isGlobal(name) ? this.module.imports : this.localImports).get(name.id);
  }

  /** Undefined for a local variable, and for anything but a chain of names. */
  resolve(expression: Expression): Resolution | undefined {
    const chain = chainOf(expression);
    const root = chain[0];
    if (root?.kind !== "Name") return undefined;
    const local = this.isGlobal(root) ? undefined : this.importOf(root);
    if (!local && !this.isGlobal(root)) return undefined;
    const { modules, module } = this;
    const first: Target = local ? importTarget(modules, module, local) : { kind: "member", module, name: root.id };
    let resolution: Resolution = { target: finalTarget(modules, first), length: 1 };
    for (const attribute of chain.slice(1)) {
      const { target, length } = resolution;
      if (attribute.kind !== "Attribute" || target.kind === "member") break;
      const through = target.kind === "module" ? { module: target.module, length } : resolution.through;
      resolution = { target: this.attributeOf(target, attribute.attr), length: length + 1, through };
    }
    return resolution;
  }

  /** The dotted name of what an expression refers to in Dagster or one of its integrations. */
  dagsterPath(expression: Expression): readonly string[] | undefined {
    const target = this.resolve(expression)?.target;
    return isDagster(target) ? target.path : undefined;
  }

  /** The expression that a constant of the project is assigned, if nothing else binds or changes it. */
  constantValue(expression: Expression): Expression | undefined {
    const { target, length } = this.resolve(expression) ?? {};
    if (target?.kind !== "member" || length !== chainOf(expression).length) return undefined;
    const [only, ...others] = target.module.binders.get(target.name) ?? [];
    const isAssignment = only?.kind === "Assign" || only?.kind === "AnnAssign";
    return isAssignment && others.length === 0 ? (only.value ?? undefined) : undefined;
  }

  private attributeOf(target: Exclude<Target, { kind: "member" }>, name: string): Target {
    if (target.kind === "library") return { kind: "library", path: [...target.path, name] };
    const { module } = target;
    const submodule = module.binders.has(name) ? undefined : this.modules.submodule(module, name);
    return submodule
      ? { kind: "module", module: submodule }
      : finalTarget(this.modules, { kind: "member", module, name });
  }
}
