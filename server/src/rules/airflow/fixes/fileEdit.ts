/** Edits to one Python file, with the imports that they need and without those that they leave unused. */
import type { TextEdit } from "../../../emit/types";
import type { Alias, ImportFrom, Statement } from "../../../python/syntax/ast";
import { aliasBinding, boundNames } from "../../../python/syntax/scopes";
import { locate, textOf } from "../../../python/syntax/span";
import { LayoutEdit } from "./layoutEdit";
import { statementsOf } from "./nodes";

export class FileEdit extends LayoutEdit {
  /** Local names by what they import: `airflow.sdk Asset`, or `pendulum` for a module. */
  private readonly imports = new Map<string, string>();
  private readonly droppedAliases = new Set<Alias>();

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
    this.settle();
    this.dropUnusedImports();
    this.importEdits();
    this.settle();
    return this.edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
  }
}
