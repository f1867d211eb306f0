import { scanLines } from "./lines";
import { endOfLine } from "./skip";
import type { Text } from "./span";

/** `text` begins with the `#`. The offsets hold until the file is next edited. */
export interface Comment {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const found = new WeakMap<Text, { text: string; comments: readonly Comment[] }>();

export function commentsOf(file: Text): readonly Comment[] {
  const { text } = file;
  const known = found.get(file);
  if (known?.text === text) return known.comments;
  const comments = scanLines(text).comments.map((start) => {
    const end = endOfLine(text, start);
    return { start, end, text: text.slice(start, end) };
  });
  found.set(file, { text, comments });
  return comments;
}
