/**
 * Where the grammar would misread valid Python, it is shown other text of the same length.
 * Lowering reads names and operators from the real text.
 */
import { outerMarks } from "./skip";

const SUSPECT = /\r(?!\n)|(?:^|;\s*)(?:type|print|exec)\b|^(?:async\s+)?(?:def|class)\s+[^\s(:[]+\s*\[/m;
/** `type(x).y = 1` is no alias, and `print >> x` is not Python 2. */
const MISREAD_NAME = /(^|;\s*)(?:type(?=\s*[([])|print|exec)\b/g;
const TYPE_PARAMETERS = /^(?:async\s+)?(?:def|class|type)\s+[^\s(:[=]+\s*\[/m;

export function disguise(text: string): string {
  if (!SUSPECT.test(text)) return text;
  const renamed = text.replace(/\r(?!\n)/g, "\n").replace(MISREAD_NAME, (found) => `${found.slice(0, -1)}_`);
  return disguiseTypeDefaults(renamed);
}

/** `[T = int]` becomes `[T : int]`. */
function disguiseTypeDefaults(text: string): string {
  const header = TYPE_PARAMETERS.exec(text);
  if (!header) return text;
  const characters = text.split("");
  for (const { mark, at } of outerMarks(text, header.index + header[0].length)) {
    if (mark === "=") characters[at] = ":";
  }
  return characters.join("");
}

/** For a second try: outside calls and displays, the grammar knows a star only before a name. */
export function disguiseRareForms(text: string): string {
  return text.replace(/((?:^|[,=:[]|\b(?:return|yield|in))\s*)\*(?=\s*(?:[[({"']|\w+\[))/g, "$1~");
}
