import { basename } from "node:path";
import type { Analysis } from "../plan/analysis";
import { lineOf } from "../python/syntax/span";
import { walk } from "../python/syntax/walk";
import { UserError } from "../userError";
import { loadFormatter } from "./python/format";
import type { GeneratedFile } from "./types";

export type FileFormatter = <File extends GeneratedFile>(file: File) => File;

export function refuseIfUnreadable({ program }: Analysis, path: string): void {
  walk(program.source(path)?.statements ?? [], (node) => {
    if (node.kind !== "Invalid") return;
    throw new UserError(`${basename(path)}:${lineOf(node)}: ${node.reason}. Mend that before rewriting the file.`);
  });
}

/** Formatting also proves that a file is Python. If it is not, its source is to blame, or else we are. */
export async function loadFileFormatter(analysis: Analysis): Promise<FileFormatter> {
  const format = await loadFormatter();
  return (file) => {
    if (typeof file.content !== "string") return file;
    try {
      return { ...file, content: format(file.content.replace(/\r\n?/g, "\n")) };
    } catch (cause) {
      for (const source of file.sources) refuseIfUnreadable(analysis, source);
      throw new Error(`The code for ${file.path} is not valid Python.`, { cause });
    }
  };
}
