import { bodySpanOf, bodyTextOf } from "../../python/syntax/body";
import { locate, spanAt, type Span } from "../../python/syntax/span";
import { FunctionValue } from "../../python/values";
import type { Asset } from "../model";
import { opsIn } from "./ops";

/** The keyword of a call. It is sought in the text, since parsing the body would slow every keystroke in it. */
const KEYWORD = /data_version(?<=(?:[(,] ?|\n[ \t]*)data_version)=(?!None\b|=)/;

/** Where an asset's function reports a data version, until its file is next edited. An observation's is translated. */
export function dataVersionUse({ kind, computation }: Asset): Span | undefined {
  if (kind !== "materializable") return undefined;
  for (const { fn } of opsIn(computation?.body)) {
    if (!(fn instanceof FunctionValue) || fn.node.kind === "Lambda") continue;
    const match = KEYWORD.exec(bodyTextOf(fn.node));
    if (!match) continue;
    const start = locate(bodySpanOf(fn.node)).start + match.index;
    return spanAt(fn.node.unit.file, start, start + "data_version".length);
  }
  return undefined;
}
