import { getOrCreate } from "../../collections";
import { standardModules } from "../../python/loading/standardModules";
import { Names } from "./identifiers";

/** `from module import member as local`, or without a member `import module as local`. */
export interface Import {
  readonly module: string;
  readonly member?: string;
  readonly local: string;
}

function sectionOf(module: string): number {
  if (standardModules().has(module.split(".")[0] ?? "")) return module === "__future__" ? 0 : 1;
  return /^(include\b|\.)/.test(module) ? 3 : 2;
}

function spell(name: string, local: string): string {
  return name === local ? name : `${name} as ${local}`;
}

/** Gives the local name of `from module import member`. */
export type Importer = Pick<Imports, "from">;

/** The imports of one file. Asking for a name imports it, under another name if the file already uses that one. */
export class Imports {
  private readonly byTarget = new Map<string, Import>();
  /** By the name that they bind. */
  private readonly kept = new Map<string, Import[]>();

  /** Reserve the user's names in `names` before asking for any import. */
  constructor(readonly names: Names = new Names()) {}

  /** The local name of `from module import member`. */
  from(module: string, member: string): string {
    return this.add(module, member);
  }

  /** The local name of `import module`. */
  module(module: string): string {
    return this.add(module, undefined);
  }

  /**
   * An import that the user's code makes, under the name that it uses. Later requests for the same thing share it.
   * It replaces an earlier import of that name, as in the source, since sorting may swap the two.
   */
  keep(module: string, member: string | undefined, local: string = member ?? module): void {
    const entry = { module, member, local };
    const earlier = this.kept.get(rootOf(entry)) ?? [];
    const staying = earlier.filter((each) => isAdditive(each) && isAdditive(entry));
    for (const each of earlier) {
      const isShared = this.byTarget.get(targetOf(each)) === each;
      if (isShared && !staying.includes(each)) this.byTarget.delete(targetOf(each));
    }
    this.names.reserve(rootOf(entry));
    this.kept.set(rootOf(entry), [...staying, entry]);
    getOrCreate(this.byTarget, targetOf(entry), () => entry);
  }

  /** Sorted and grouped as isort would. */
  render(): string {
    const entries = [...this.byTarget.values(), ...[...this.kept.values()].flat()];
    const sections = [0, 1, 2, 3].map((section) => entries.filter(({ module }) => sectionOf(module) === section));
    return sections.map(renderSection).filter(Boolean).join("\n\n");
  }

  private add(module: string, member: string | undefined): string {
    const claim = (): Import => ({ module, member, local: this.names.claim(member ?? module) });
    return getOrCreate(this.byTarget, targetOf({ module, member }), claim).local;
  }
}

/** As statements, with the names of one module together. */
export function spellImports(lines: readonly Import[]): string[] {
  const statements = new Set<string>();
  const members = new Map<string, Set<string>>();
  for (const { module, member, local } of lines) {
    if (member === undefined) statements.add(`import ${spell(module, local)}`);
    else getOrCreate(members, module, () => new Set()).add(spell(member, local));
  }
  return [
    ...statements,
    ...Array.from(members, ([module, names]) => `from ${module} import ${[...names].sort().join(", ")}`),
  ];
}

function renderSection(entries: readonly Import[]): string {
  const sorted = (isWhole: boolean): string[] =>
    spellImports(entries.filter(({ member }) => (member === undefined) === isWhole)).sort();
  return [...sorted(true), ...sorted(false)].join("\n");
}

function targetOf({ module, member }: Omit<Import, "local">): string {
  return `${module} ${member}`;
}

/** The name that it binds. */
function rootOf({ local }: Import): string {
  return local.replace(/\..*/, "");
}

/** `import a.b` and `import a.c` both bind the package `a`, and star imports add up. */
function isAdditive({ module, member, local }: Import): boolean {
  return member === "*" || (member === undefined && local === module);
}
