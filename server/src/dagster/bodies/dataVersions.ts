import type { FunctionDef } from "../../python/syntax/ast";
import { bodySpanOf, bodyTextOf } from "../../python/syntax/body";
import { locate, spanAt, type Span } from "../../python/syntax/span";
import type { Asset } from "../model";
import { functionsIn } from "./ops";

/** The keyword of a call. It is sought in the text, since parsing the body would slow every keystroke in it. */
const KEYWORD = /data_version(?<=(?:[(,] ?|\n[ \t]*)data_version)=(?!None\b|=)/;

/** The functions in which a data version would be lost. An observation's is translated. */
export function versionReporters({ kind, computation }: Asset): FunctionDef[] {
  return kind === "materializable" ? functionsIn(computation?.body).map(({ node }) => node) : [];
}

/** Where one of them reports a data version, until its file is next edited. */
export function dataVersionIn(functions: readonly FunctionDef[]): Span | undefined {
  for (const node of functions) {
    const match = KEYWORD.exec(bodyTextOf(node));
    if (!match) continue;
    const start = locate(bodySpanOf(node)).start + match.index;
    return spanAt(node.unit.file, start, start + "data_version".length);
  }
  return undefined;
}
