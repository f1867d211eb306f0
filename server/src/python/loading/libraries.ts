/** Looks up the members of the libraries that a program was given. */
import { runningAs } from "../heap";
import { type Library, type Members, memberValue } from "../library";
import type { Value } from "../values";

export class Libraries {
  private readonly packages: ReadonlySet<string>;
  private readonly tables = new Map<string, readonly Members[]>();
  private readonly members = new Map<string, Map<string, Value | undefined>>();

  constructor(private readonly libraries: readonly Library[]) {
    this.packages = new Set(libraries.flatMap(({ modules }) => Object.keys(modules).map(topLevelName)));
  }

  hasPackage(name: string): boolean {
    return this.packages.has(name);
  }

  member(module: string, name: string): Value | undefined {
    let known = this.members.get(module);
    if (!known) this.members.set(module, (known = new Map()));
    const cached = known.get(name);
    if (cached !== undefined || known.has(name)) return cached;
    const value = runningAs(undefined, () => this.find(module, name));
    known.set(name, value);
    return value;
  }

  private find(module: string, name: string): Value | undefined {
    let member = this.tablesOf(module).find((table) => Object.hasOwn(table, name))?.[name];
    for (const library of this.libraries) if (member === undefined) member = library.fallback?.(module, name);
    return member === undefined ? undefined : memberValue(module === "builtins" ? name : `${module}.${name}`, member);
  }

  private tablesOf(module: string): readonly Members[] {
    let tables = this.tables.get(module);
    if (!tables) {
      tables = this.libraries.map(({ modules }) => (Object.hasOwn(modules, module) && modules[module]?.()) || {});
      this.tables.set(module, tables);
    }
    return tables;
  }
}

export function topLevelName(dotted: string): string {
  const dot = dotted.indexOf(".");
  return dot < 0 ? dotted : dotted.slice(0, dot);
}
