/** Decides what may be written into the output folder. */
import { lstatSync, readFileSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { digest } from "../../plan/fingerprint";
import { asSaved, provenanceOf } from "../../plan/provenance";
import { UserError } from "../../userError";
import type { GeneratedFile } from "../types";

type Content = GeneratedFile["content"];

/** Gives a file's content by absolute path, or undefined if there is none. An editor answers from its buffers. */
export type Read = (path: string) => Content | undefined;

export interface Write {
  /** Relative to the output folder, with forward slashes. */
  readonly path: string;
  /** `kept-edited` is also for a file that was never generated. */
  readonly action: "create" | "update" | "unchanged" | "kept-edited";
  readonly content: Content;
  /** What the file held when this was decided. */
  readonly before?: Content;
}

/** Data files can carry no header, so this file holds their checksums. */
export const DATA_CHECKSUMS = ".dagshift-data";

export function checksumLine(path: string, content: Content): string {
  return `${digest(content, 16)} ${JSON.stringify(path)}`;
}

export function readIfPresent(path: string): Uint8Array | undefined {
  return lstatSync(path, { throwIfNoEntry: false }) && readFileSync(path);
}

export function planWrites(outDir: string, files: readonly GeneratedFile[], read: Read = readIfPresent): Write[] {
  const untouchedData = new Set(asSaved(asText(read(targetOf(outDir, DATA_CHECKSUMS)) ?? "")).split("\n"));
  return files.map(({ path, content }) => {
    const before = read(targetOf(outDir, path));
    if (before === undefined) return { path, content, action: "create" };
    if (sameContent(content, before)) return { path, content, before, action: "unchanged" };
    const untouched =
      typeof content === "string"
        ? provenanceOf(asText(before))?.edited === false
        : untouchedData.has(checksumLine(path, before));
    return { path, content, before, action: untouched ? "update" : "kept-edited" };
  });
}

/** DAG files from an earlier conversion that this one no longer makes. Airflow would go on running them. */
export function leftoverDags(outDir: string, files: readonly GeneratedFile[]): string[] {
  const folder = join(outDir, "dags");
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const current = new Set(files.map(({ path }) => path));
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(".py"))
    .map(({ name }) => `dags/${name}`)
    .filter((path) => !current.has(path) && provenanceOf(readFileSync(join(outDir, path), "utf8")) !== undefined)
    .sort();
}

function asText(content: Content): string {
  return typeof content === "string" ? content : new TextDecoder().decode(content);
}

export function sameContent(ours: Content, theirs: Content): boolean {
  if (typeof ours === "string") return asSaved(ours) === asSaved(asText(theirs));
  return Buffer.from(ours).equals(Buffer.from(theirs));
}

/** The absolute path of an output file. Refuses one that would lead out of the folder, by name or through a link. */
export function targetOf(outDir: string, path: string): string {
  const parts = path.split("/");
  if (parts.some((part) => /^\.{0,2}$|[\\\0]/.test(part) || (process.platform === "win32" && part.includes(":"))))
    throw new UserError(`${JSON.stringify(path)} is not a path inside the output folder`);
  let target = resolve(outDir);
  if (statSync(target, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new UserError(`${target} is not a folder`);
  for (const [index, part] of parts.entries()) {
    target = join(target, part);
    const found = lstatSync(target, { throwIfNoEntry: false });
    const wanted = index === parts.length - 1 ? "file" : "folder";
    if (found?.isSymbolicLink())
      throw new UserError(`${target} is a symbolic link, and nothing is written through one`);
    if (found && !(wanted === "file" ? found.isFile() : found.isDirectory()))
      throw new UserError(`${target} is in the way: it must be a ${wanted}`);
  }
  return target;
}
