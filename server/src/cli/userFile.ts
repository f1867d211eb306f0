import { readFileSync, statSync } from "node:fs";
import { UserError } from "../userError";

/** A file named by a flag. */
export function readUserFile(path: string): Uint8Array {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new UserError(`${path}: no such file`);
  return readFileSync(path);
}
