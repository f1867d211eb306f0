/** Small edits to one Python file, in its own line ends and indentation. */
import { expressionAt } from "../../../airflow/origin";
import type { TextEdit } from "../../../emit/types";
import type { Expression, FunctionDef, Keyword, Parameter } from "../../../python/syntax/ast";
import { bodyOf, docstringOf } from "../../../python/syntax/body";
import { locate, outerSpan, type Span, type Text } from "../../../python/syntax/span";
import { contains, keywordOf, nodesAround } from "./nodes";

function spanOfItem(item: Expression | Keyword | Parameter): Span {
  return item.kind === "Keyword" || item.kind === "Parameter" ? item : outerSpan(item);
}

export class LayoutEdit {
  protected readonly edits: TextEdit[] = [];
  private readonly addedKeywords = new Map<Span, string[]>();
  private readonly removedItems = new Set<Span>();
  private readonly removedStatements: Span[] = [];
  private readonly eol: string;

  constructor(readonly file: Text) {
    this.eol = /\r\n?|\n/.exec(file.text)?.[0] ?? "\n";
  }

  replace(span: Span, text: string): void {
    const { start, end } = locate(span);
    this.splice(start, end, text);
  }

  append(span: Span, text: string): void {
    const { end } = locate(span);
    this.splice(end, end, text);
  }

  private splice(start: number, end: number, text: string): void {
    this.edits.push({ start, end, text: text.replace(/\r\n?|\n/g, this.eol) });
  }

  private lineStart(offset: number): number {
    const { text } = this.file;
    return offset === 0 ? 0 : Math.max(text.lastIndexOf("\n", offset - 1), text.lastIndexOf("\r", offset - 1)) + 1;
  }

  private lineEnd(offset: number): number {
    const length = this.file.text.slice(offset).search(/[\r\n]/);
    return length < 0 ? this.file.text.length : offset + length;
  }

  /** What precedes a span on its line, if that is only indentation. */
  protected indentOf(span: Span): string | undefined {
    const { start } = locate(span);
    const before = this.file.text.slice(this.lineStart(start), start);
    return before.trim() === "" ? before.replace("\uFEFF", "") : undefined;
  }

  /** `code` is indented by four spaces a level. */
  private indented(code: string, indent: string): string {
    const unit = /:[ \t]*\r?\n(\t| +)\S/.exec(this.file.text)?.[1] ?? "    ";
    return code.replace(/^(?=.)((?: {4})*)/gm, (levels) => indent + unit.repeat(levels.length / 4));
  }

  insertBefore(statement: Span, code: string): void {
    const indent = this.indentOf(statement);
    const { start } = locate(statement);
    const text = indent === undefined ? `${code}; ` : `${this.indented(code, indent).slice(indent.length)}\n${indent}`;
    this.splice(start, start, text);
  }

  insertAfter(statement: Span, code: string): void {
    const { end } = locate(statement);
    // A stray backslash joins the next line to this one.
    const continuation = /^([ \t]*\\(\r\n?|\n))*/.exec(this.file.text.slice(end))?.[0] ?? "";
    const at = this.lineEnd(end + continuation.length);
    this.splice(at, at, `\n${this.indented(code, this.indentOf(statement) ?? "")}`);
  }

  /** At the end of the span's line, or above it where that end is inside a string or continued. */
  commentOn(span: Span, comment: string): void {
    const { text } = this.file;
    const { start, end } = locate(span);
    const [from, to] = [this.lineStart(start), this.lineEnd(end)];
    if (!/"""|'''|\\$/.test(text.slice(end, to))) return this.splice(to, to, `  ${comment}`);
    this.splice(from, from, `${/^[ \t]*/.exec(text.slice(from, start))?.[0]}${comment}\n`);
  }

  /** After the docstring, if there is one. */
  startBodyWith(fn: FunctionDef, code: string): void {
    const [first, second] = bodyOf(fn);
    const next = docstringOf(fn) === null ? first : second;
    if (next) this.insertBefore(next, code);
    else if (first) this.insertAfter(first, code);
  }

  removeStatement(statement: Span): void {
    this.removedStatements.push(statement);
  }

  /** Whether it is the last of a block whose every statement goes. */
  private emptiesBlock(statement: Span): boolean {
    const isRemoved = (each: Span): boolean =>
      this.removedStatements.some((removed) => contains(each, removed) && contains(removed, each));
    const owner = nodesAround(statement).find((node) => !isRemoved(node));
    const fields: unknown[] = owner?.kind === "FunctionDef" ? [bodyOf(owner)] : Object.values(owner ?? {});
    const blocks = fields.filter((field): field is Span[] => Array.isArray(field));
    return blocks.some((block) => block.every(isRemoved) && block.slice(-1).some((last) => contains(last, statement)));
  }

  private statementEdit(statement: Span): void {
    const { start, end } = locate(statement);
    const rest = this.file.text.slice(end, this.lineEnd(end));
    const isAlone = this.indentOf(statement) !== undefined && rest.trim() === "";
    if (isAlone && !this.emptiesBlock(statement))
      this.splice(this.lineStart(start), Math.min(end + rest.length + this.eol.length, this.file.text.length), "");
    else this.splice(start, end, "pass");
  }

  /** `call` may also be a decorator without parentheses. */
  setKeyword(call: Span, name: string, value: string): void {
    const keyword = keywordOf(call, name);
    if (keyword) this.replace(outerSpan(keyword.value), value);
    else this.addedKeywords.set(call, [...(this.addedKeywords.get(call) ?? []), `${name}=${value}`]);
  }

  /** Takes an argument or a parameter out of its list, with its comma, and its line if it had one to itself. */
  removeItem(item: Span): void {
    const { text } = this.file;
    const { start, end } = locate(item);
    const comma = /^[ \t]*,[ \t]*/.exec(text.slice(end, this.lineEnd(end)))?.[0] ?? "";
    const hasLine = this.indentOf(item) !== undefined && end + comma.length === this.lineEnd(end);
    const commaBefore = comma ? "" : (/,[ \t]*$/.exec(text.slice(this.lineStart(start), start))?.[0] ?? "");
    this.removedItems.add(item);
    if (hasLine) this.splice(this.lineStart(start), this.lineEnd(end) + this.eol.length, "");
    else this.splice(start - commaBefore.length, end + comma.length, "");
  }

  private keywordEdits(call: Span, added: readonly string[]): void {
    const node = expressionAt(call);
    if (node?.kind !== "Call") return this.append(call, `(${added.join(", ")})`);
    const items = [...node.args, ...node.keywords].map(spanOfItem).sort((a, b) => a.from - b.from);
    const last = items.findLast((item) => !this.removedItems.has(item));
    const closing = locate(node).end - 1;
    const indent = items[0] && this.indentOf(items.at(-1) ?? items[0]);
    const closesOnOwnLine = this.file.text.slice(this.lineStart(closing), closing).trim() === "";
    if (indent === undefined || !closesOnOwnLine) {
      return last ? this.append(last, `, ${added.join(", ")}`) : this.splice(closing, closing, added.join(", "));
    }
    if (last && !/^\s*,/.test(this.file.text.slice(locate(last).end, closing))) this.append(last, ",");
    this.splice(this.lineStart(closing), this.lineStart(closing), added.map((each) => `${indent}${each},\n`).join(""));
  }

  /** Makes the edits that had to wait until all were known. */
  protected settle(): void {
    for (const [call, added] of this.addedKeywords) this.keywordEdits(call, added);
    this.addedKeywords.clear();
    for (const statement of this.removedStatements) this.statementEdit(statement);
    this.removedStatements.length = 0;
  }
}
