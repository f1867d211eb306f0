/**
 * Code is written before its file is known, and before the names that the user's code takes there are. So it refers to
 * imports and generated names by placeholders, which are resolved last. They are set off by NUL, which Python refuses.
 */
import type { Imports } from "../python/imports";

const PLACEHOLDER = /\0(\w+) ([^\0]*)\0/g;

/** Stands for the local name of `from module import member`, or without a member, of `import module`. */
export function imported(module: string, member?: string): string {
  return `\0import ${module} ${member ?? ""}\0`;
}

/** Stands for a name in one of the modules under include/. */
export function support(module: string, member: string): string {
  return imported(`include.${module}`, member);
}

/** Stands for `current.<member>`. */
export function current(member: string): string {
  return `${imported("include", "current")}.${member}`;
}

/** Stands for `storage.<member>`. */
export function storage(member: string): string {
  return `${imported("include", "storage")}.${member}`;
}

/** Stands for whatever the file's writer later binds to this number. */
export function pending(index: number): string {
  return `\0pending ${index}\0`;
}

/** Whether code refers to anything but built-in names. */
export function namesSymbol(code: string): boolean {
  return code.includes("\0");
}

export function resolveSymbols(code: string, imports: Imports, bound: readonly string[] = []): string {
  return code.replace(PLACEHOLDER, (_, kind: string, target: string) => {
    if (kind === "pending") return resolveSymbols(bound[Number(target)] ?? "", imports, bound);
    const [module = "", member] = target.split(" ");
    return member ? imports.from(module, member) : imports.module(module);
  });
}
