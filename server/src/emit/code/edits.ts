import type { Node } from "../../python/syntax/ast";
import { commentsOf } from "../../python/syntax/comments";
import { locate, type Span, type Text } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import type { TextEdit } from "../types";

export interface Stretch {
  readonly start: number;
  readonly end: number;
}

/** Changes to one file's text. An edit that lies inside an earlier or wider one is void. */
export class Edits {
  private readonly edits: TextEdit[] = [];

  constructor(private readonly source: string) {}

  get count(): number {
    return this.edits.length;
  }

  replace(where: Span | Stretch, text: string): void {
    const { start, end } = "unit" in where ? locate(where) : where;
    this.edits.push({ start, end, text });
  }

  /** Leaves `pass` where the statement's block may hold nothing else. */
  removeStatement(statement: Span): void {
    const { source } = this;
    const { start, end } = locate(statement);
    const indentation = indentationAt(source, start);
    const nextLine = new RegExp(`[ \\t]*(\\r?\\n)+${indentation}(?=[^\\s#])`, "y");
    nextLine.lastIndex = end;
    const startsLine = lineStart(source, start) + indentation.length === start;
    if (startsLine && nextLine.test(source)) return this.replace({ start, end: nextLine.lastIndex }, "");
    const previousEnd = source.slice(0, start).trimEnd().length;
    const previousLine = source.slice(lineStart(source, previousEnd), previousEnd);
    const followsKept =
      new RegExp(`^${indentation}(import|from) [^#]*$`).test(previousLine) &&
      !this.edits.some((edit) => edit.text === "" && edit.end >= previousEnd);
    const endsLine = /^[ \t]*(\r?\n|$)/.test(source.slice(end, end + 80));
    this.replace(statement, startsLine && endsLine && followsKept ? "" : "pass");
  }

  /** The edited text of a stretch of the file. */
  render({ start, end }: Stretch, read = (from: number, to: number) => this.source.slice(from, to)): string {
    const inside = this.edits.filter((edit) => edit.start >= start && edit.end <= end);
    const isInsertion = (edit: TextEdit): number => Number(edit.start === edit.end);
    inside.sort((a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end);
    let text = "";
    let at = start;
    for (const edit of inside) {
      if (edit.start < at) continue;
      text += read(at, edit.start) + edit.text;
      at = edit.end;
    }
    return text + read(at, end);
  }

  /** The edited text of a node, moved to another indentation. The text of its strings does not move. */
  renderAt(node: Node, indentation: string): string {
    const { start, end } = locate(node);
    const characters = this.source.slice(start, end).split("");
    walk(node, (inner) => {
      if (inner.kind !== "Constant" && inner.kind !== "JoinedStr" && inner.kind !== "TemplateStr") return true;
      const string = locate(inner);
      for (let at = string.start - start; at < string.end - start; at++) {
        if (characters[at] === "\n") characters[at] = HELD_NEWLINE;
      }
      return false;
    });
    const before = indentationAt(this.source, start);
    const lines = this.render({ start, end }, (from, to) => characters.slice(from - start, to - start).join(""));
    return lines
      .split("\n")
      .map((line, index) => indentation + (index > 0 && line.startsWith(before) ? line.slice(before.length) : line))
      .join("\n")
      .replaceAll(HELD_NEWLINE, "\n");
  }
}

const HELD_NEWLINE = "\0\0\0";

/** Directions to tools, which mean nothing away from the code that they were on. */
const PRAGMA = /^#\s*(dagshift:|noqa|type:|pyright:|ty:|fmt:|trunk-ignore)/;

/** The comments in a stretch of code that is being removed, each on a line of its own. */
export function commentsWithin(file: Text, { start, end }: Stretch, indentation = ""): string {
  if (!file.text.slice(start, end).includes("#")) return "";
  const comments = commentsOf(file).filter(
    (comment) => comment.start >= start && comment.start < end && !PRAGMA.test(comment.text),
  );
  return comments.map(({ text }) => `${text}\n${indentation}`).join("");
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The white space that starts the line of this offset. */
export function indentationAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";
}
