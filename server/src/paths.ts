import { realpathSync } from "node:fs";
import { parse, relative, sep } from "node:path";

/** A normalised path as it is shown and stored: relative to a folder, with forward slashes on every system. */
export function displayPath(folder: string, path: string): string {
  // `relative` normalises both again, which is most of the time of listing many findings.
  const inside = path.startsWith(folder + sep) ? path.slice(folder.length + 1) : relative(folder, path);
  return inside.replaceAll(sep, "/");
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** `join` for a normalised folder and plain names, without the cost of normalising them again. */
export function childPath(folder: string, ...names: readonly string[]): string {
  return (folder.endsWith(sep) ? folder : folder + sep) + names.join(sep);
}

/** Windows and macOS find a file however its letters are cased. This gives the disk's own case, and follows no link. */
export function asSpeltOnDisk(path: string): string {
  try {
    const real = realpathSync.native(path);
    const { root } = parse(path);
    return real.toLowerCase() === path.toLowerCase() ? root + real.slice(root.length) : path;
  } catch {
    // Not saved yet, or deleted.
    return path;
  }
}
