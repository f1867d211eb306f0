/**
 * Where the grammar does not know a form of Python, it is shown a known one of the same length.
 * Lowering reads the operators from the real text.
 */
import { outerMarks } from "./skip";

const TYPE_PARAMETERS = /(?:^|;\s?)(?:async )?(?:def|class|type) [^\s(:[=]+\[/m;
/** Outside calls and displays, the grammar knows a star only before a name. */
const STAR = /((?:^|[,;=:[]|\b(?:return|yield|in))\s*)\*(?!\s*(?:[,*)]|a\b(?!\[)))/g;
/** In an annotation it takes `a[` to begin a generic type, which cannot hold a slice or be called. */
const GENERIC = /([:>|[,=]\s*)a\[/g;

/** `[T = int]` becomes `[T : int]`, `*[a], a` becomes `~[a], a`, and `a: a[::2]` becomes `a: 0[::2]`. */
export function disguise(shape: string): string {
  const characters = shape
    .replace(STAR, "$1~")
    .replace(GENERIC, (_, before: string) => `${before}0[`)
    .replace(/\r(?!\n)/g, "\n")
    .split("");
  const header = TYPE_PARAMETERS.exec(shape);
  for (const { mark, at } of header ? outerMarks(shape, header.index + header[0].length) : []) {
    if (mark === "=") characters[at] = ":";
  }
  return characters.join("");
}
