import type { Text } from "../python/syntax/span";

/** Works something out of a file's text once, and again only after an edit. */
export function perText<Result>(compute: (text: string) => Result): (file: Text) => Result {
  const results = new WeakMap<Text, { text: string; result: Result }>();
  return (file) => {
    let known = results.get(file);
    if (known?.text !== file.text) results.set(file, (known = { text: file.text, result: compute(file.text) }));
    return known.result;
  };
}
