import { relative, sep } from "node:path";

/** A path as it is shown and stored: relative to a folder, with forward slashes on every system. */
export function displayPath(folder: string, path: string): string {
  return relative(folder, path).split(sep).join("/");
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** `join` for a normalised folder and plain names, without the cost of normalising them again. */
export function childPath(folder: string, ...names: readonly string[]): string {
  return (folder.endsWith(sep) ? folder : folder + sep) + names.join(sep);
}
