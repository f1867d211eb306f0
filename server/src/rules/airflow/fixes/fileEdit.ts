/** Small edits to one Python file, in its own line ends and indentation. */
import { expressionAt } from "../../../airflow/origin";
import type { TextEdit } from "../../../emit/types";
import type {
  Alias,
  Expression,
  FunctionDef,
  ImportFrom,
  Keyword,
  Parameter,
  Statement,
} from "../../../python/syntax/ast";
import { bodyOf, docstringOf } from "../../../python/syntax/body";
import { aliasBinding, boundNames } from "../../../python/syntax/scopes";
import { SourceFile } from "../../../python/syntax/sourceFile";
import { locate, outerSpan, type Span, type Text, textOf } from "../../../python/syntax/span";

export function statementsOf(file: Text): readonly Statement[] {
  return file instanceof SourceFile && file.path.endsWith(".py") ? file.statements : [];
}

export function keywordOf(call: Span, name: string): Keyword | undefined {
  const node = expressionAt(call);
  return node?.kind === "Call" ? node.keywords.find(({ arg }) => arg === name) : undefined;
}

function spanOfItem(item: Expression | Keyword | Parameter): Span {
  return item.kind === "Keyword" || item.kind === "Parameter" ? item : outerSpan(item);
}

export class FileEdit {
  private readonly edits: TextEdit[] = [];
  /** Local names by what they import: `airflow.sdk Asset`, or `pendulum` for a module. */
  private readonly imports = new Map<string, string>();
  private readonly droppedAliases = new Set<Alias>();
  private readonly addedKeywords = new Map<Span, string[]>();
  private readonly removedItems = new Set<Span>();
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
  private indentOf(span: Span): string | undefined {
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
    const at = this.lineEnd(locate(statement).end);
    this.splice(at, at, `\n${this.indented(code, this.indentOf(statement) ?? "")}`);
  }

  commentOn(span: Span, comment: string): void {
    const at = this.lineEnd(locate(span).end);
    this.splice(at, at, `  ${comment}`);
  }

  /** After the docstring, if there is one. */
  startBodyWith(fn: FunctionDef, code: string): void {
    const [first, second] = bodyOf(fn);
    const next = docstringOf(fn) === null ? first : second;
    if (next) this.insertBefore(next, code);
    else if (first) this.insertAfter(first, code);
  }

  removeStatement(statement: Span): void {
    const { start, end } = locate(statement);
    const rest = this.file.text.slice(end, this.lineEnd(end));
    const isAlone = this.indentOf(statement) !== undefined && rest.trim() === "";
    if (isAlone)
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

  /** The imports that open the file. */
  private leadingImports(): Statement[] {
    const statements = statementsOf(this.file);
    const isImport = ({ kind }: Statement): boolean => kind === "Import" || kind === "ImportFrom";
    const first = statements.findIndex(isImport);
    const end = statements.findIndex((each, index) => index > first && !isImport(each));
    const earliestEdit = Math.min(...this.edits.map(({ start }) => start));
    return first < 0
      ? []
      : statements
          .slice(first, end < 0 ? undefined : end)
          .filter((each, index) => index === 0 || locate(each).start <= earliestEdit);
  }

  private fromImports(): ImportFrom[] {
    return statementsOf(this.file).filter((statement) => statement.kind === "ImportFrom");
  }

  /** The local name of a module's member, which is imported if need be. Airflow's names count from any of its modules. */
  from(module: string, name: string): string {
    const isSame = (other: string | null): boolean =>
      other === module || (/^airflow\b/.test(module) && /^airflow\b/.test(other ?? ""));
    const imported = this.fromImports()
      .filter((statement) => statement.level === 0 && isSame(statement.module))
      .flatMap(({ names }) => names)
      .find((alias) => alias.name === name && !this.droppedAliases.has(alias));
    return imported ? aliasBinding(imported) : this.newImport(`${module} ${name}`, name);
  }

  module(name: string): string {
    const imported = statementsOf(this.file)
      .flatMap((statement) => (statement.kind === "Import" ? statement.names : []))
      .find((alias) => alias.name === name);
    return imported ? aliasBinding(imported) : this.newImport(name, name);
  }

  private newImport(id: string, name: string): string {
    const local = this.imports.get(id) ?? this.freshName(name);
    this.imports.set(id, local);
    return local;
  }

  freshName(wanted: string): string {
    const dropped = new Set(Array.from(this.droppedAliases, aliasBinding));
    const taken = new Set([...boundNames(statementsOf(this.file))].filter((name) => !dropped.has(name)));
    let name = wanted;
    while (taken.has(name) || [...this.imports.values()].includes(name)) name += "_";
    return name;
  }

  dropImport(alias: Alias): void {
    this.droppedAliases.add(alias);
  }

  /** An Airflow name whose every use has been edited away goes too. */
  private dropUnusedImports(): void {
    const count = (text: string, name: string): number => text.split(new RegExp(`(?<![\\w.])${name}\\b`)).length - 1;
    for (const alias of this.fromImports().flatMap(({ module, names }) =>
      /^airflow\b/.test(module ?? "") ? names : [],
    )) {
      const name = aliasBinding(alias);
      if (name === "*") continue;
      const lost = this.edits.reduce(
        (sum, { start, end, text }) => sum + count(this.file.text.slice(start, end), name) - count(text, name),
        0,
      );
      if (lost > 0 && count(this.file.text, name) - lost <= 1) this.droppedAliases.add(alias);
    }
  }

  private importEdits(): void {
    const leading = this.leadingImports();
    const pending = new Map<string, string[]>();
    const lines: string[] = [];
    for (const [id, local] of this.imports) {
      const [module = "", member] = id.split(" ");
      const spelling = local === (member ?? module) ? local : `${member ?? module} as ${local}`;
      if (member) pending.set(module, [...(pending.get(module) ?? []), spelling]);
      else lines.push(`import ${spelling}`);
    }
    const emptied: Statement[] = [];
    for (const statement of this.fromImports()) {
      const module = statement.level === 0 && leading.includes(statement) ? (statement.module ?? "") : "";
      const added = statement.names[0]?.name === "*" ? [] : (pending.get(module) ?? []);
      if (added.length > 0) pending.delete(module);
      const kept = statement.names.filter((alias) => !this.droppedAliases.has(alias));
      const last = kept.at(-1);
      if (!last && added.length === 0) emptied.push(statement);
      else if (last && kept.length === statement.names.length) {
        const indent = this.indentOf(last);
        if (added.length > 0)
          this.append(last, added.map((name) => (indent ? `,\n${indent}${name}` : `, ${name}`)).join(""));
      } else
        this.replace(
          statement,
          `from ${textOf(statement.moduleSpan)} import ${[...kept.map(textOf), ...added].join(", ")}`,
        );
    }
    lines.push(...Array.from(pending, ([module, names]) => `from ${module} import ${names.join(", ")}`));
    const home = lines.length > 0 ? emptied.find((statement) => leading.includes(statement)) : undefined;
    for (const statement of emptied) if (statement !== home) this.removeStatement(statement);
    const [first, anchor] = [statementsOf(this.file)[0], leading.at(-1)];
    if (lines.length === 0) return;
    if (home) this.replace(home, lines.join("\n"));
    else if (anchor) this.insertAfter(anchor, lines.join("\n"));
    else if (first) this.insertBefore(first, lines.join("\n"));
  }

  /** Call it once, last. */
  finish(): TextEdit[] {
    for (const [call, added] of this.addedKeywords) this.keywordEdits(call, added);
    this.dropUnusedImports();
    this.importEdits();
    return this.edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
  }
}
