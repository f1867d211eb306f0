import { standardModules } from "../../python/loading/standardModules";
import { Names } from "./identifiers";

interface Import {
  readonly module: string;
  /** Absent for `import module`. */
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
  private readonly kept = new Map<string, Import>();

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

  /** An import that the user's code makes, under the name that it uses. Later requests for the same thing share it. */
  keep(module: string, member: string | undefined, local: string = member ?? module): void {
    const entry = { module, member, local };
    this.names.reserve(local.split(".")[0] ?? local);
    this.kept.set(`${module} ${member} ${local}`, entry);
    if (!this.byTarget.has(`${module} ${member}`)) this.byTarget.set(`${module} ${member}`, entry);
  }

  /** Sorted and grouped as isort would. */
  render(): string {
    const entries = [...new Set([...this.byTarget.values(), ...this.kept.values()])];
    const sections = [0, 1, 2, 3].map((section) => entries.filter(({ module }) => sectionOf(module) === section));
    return sections.map(renderSection).filter(Boolean).join("\n\n");
  }

  private add(module: string, member: string | undefined): string {
    const target = `${module} ${member}`;
    const entry = this.byTarget.get(target) ?? { module, member, local: this.names.claim(member ?? module) };
    this.byTarget.set(target, entry);
    return entry.local;
  }
}

function renderSection(entries: readonly Import[]): string {
  const whole = new Set<string>();
  const members = new Map<string, Set<string>>();
  for (const { module, member, local } of entries) {
    if (member === undefined) whole.add(`import ${spell(module, local)}`);
    else members.set(module, (members.get(module) ?? new Set<string>()).add(spell(member, local)));
  }
  const partial = [...members].map(([module, names]) => `from ${module} import ${[...names].sort().join(", ")}`);
  return [...[...whole].sort(), ...partial.sort()].join("\n");
}
