/** The Jinja that Airflow renders for a task, in its arguments and in the files that they name. */
import { dirname, resolve } from "node:path";
import { Sequence } from "../../python/containers";
import type { Program } from "../../python/program";
import { locate, type Span, spanAt, type Text } from "../../python/syntax/span";
import { Unknown, type Value } from "../../python/values";
import { noteRead } from "../memo";
import type { AirflowDag, AirflowTask, Argument } from "../model";
import { entriesOf, given, itemsOf, leavesOf } from "../origin";
import { codeOf, valueIn } from "./code";

export interface TemplateName {
  /** With its attributes: `dag_run.logical_date.year`. */
  readonly path: string;
  /** Where its first part is written or, if that is not found, the argument. */
  readonly span: Span;
  readonly isExact: boolean;
  /** It is all that its tag holds. */
  readonly isWholeTag: boolean;
  /** The template tests it, gives it a default, or binds it. */
  readonly isGuarded: boolean;
}

/** Arguments of every operator that are not rendered. */
const NOT_RENDERED = /^(task_id|task_display_name|doc(_\w+)?|params|default_args|owner|email|map_index_template)$/;
const TEMPLATE_FILE = /^[^\n{]+\.(sql|hql|sh|bash|json|ya?ml|html|j2|jinja2?)$/;
const TAG = /\{#[^]*?(?:#\}|$)|\{%[-+]?\s*raw\b[^]*?(?:endraw|$)|\{\{([^]*?)(?:\}\}|$)|\{%([^]*?)(?:%\}|$)/g;
/** Strings, attributes and filters are matched only to be passed over. */
const TOKEN = /"[^"]*"|'[^']*'|[.|]\s*\w+|([A-Za-z_]\w*(?:\.\w+)*)(\s*=(?!=))?/g;

export function templateNames(program: Program, dag: AirflowDag, task: AirflowTask): TemplateName[] {
  const macros = entriesOf(given(dag.origin, "user_defined_macros"));
  return renderedArguments(task)
    .flatMap((argument) => leavesOf(argument))
    .flatMap(({ value, span }) => {
      const text = knownText(value);
      // `@task` functions have no template extensions.
      const file = !task.fn && TEMPLATE_FILE.test(text) ? templateFile(program, dag, text) : undefined;
      return file ? namesIn(file.text, spanAt(file, 0, file.text.length)) : namesIn(text, span);
    })
    .filter(({ path }) => !macros.has(path.replace(/\..*/, "")));
}

function renderedArguments(task: AirflowTask): Argument[] {
  if (task.origin.api.startsWith("task")) return [...task.passed.values(), ...returnedCommands(task)];
  const own = task.instance && [...(task.instance.call?.kwargs ?? [])];
  const fields = task.instance?.cls.lookup("template_fields");
  if (own && fields instanceof Sequence) {
    const spans = task.instance.call?.kwargSpans;
    return own
      .filter(([name]) => fields.items.includes(name))
      .map(([name, value]) => ({ value, span: spans?.get(name) ?? task.origin.call }));
  }
  if (task.instance?.cls.mro.find((cls) => !cls.definition)?.name.startsWith("Base")) return [];
  return [...task.origin.arguments].filter(([name]) => !NOT_RENDERED.test(name)).map(([, argument]) => argument);
}

/** Airflow renders what a `@task.bash` function returns. */
function returnedCommands({ fn, origin }: AirflowTask): Argument[] {
  if (!fn || origin.api !== "task.bash") return [];
  const { nodes, parents } = codeOf(fn);
  return nodes.flatMap((node) => {
    const command = node.kind === "Return" && !parents.get(node) ? node.value : null;
    const value = command && valueIn(fn, command);
    return command && value ? [{ value, span: command }] : [];
  });
}

function knownText(value: Value): string {
  if (typeof value === "string") return value;
  const parts = value instanceof Unknown ? (value.parts ?? []) : [];
  return parts.map((part) => (typeof part === "string" ? part : "0")).join("");
}

function templateFile(program: Program, dag: AirflowDag, name: string): Text | undefined {
  const searchPath = given(dag.origin, "template_searchpath");
  const folders = (searchPath ? itemsOf(searchPath) : [])
    .map(({ value }) => value)
    .filter((v) => typeof v === "string");
  for (const folder of [".", ...folders]) {
    const file = program.source(resolve(dirname(dag.path), folder, `./${name}`));
    if (file) {
      noteRead(file);
      return file;
    }
  }
  return undefined;
}

function namesIn(template: string, written: Span): TemplateName[] {
  if (!/\{[{%]/.test(template)) return [];
  const { file } = written.unit;
  noteRead(file);
  const guarded = guardedNames(template);
  const names: TemplateName[] = [];
  let cursor = locate(written).start;
  for (const [tag, expression, statement] of template.matchAll(TAG)) {
    const inside = expression ?? statement ?? "";
    // A template that a name stands for is written further up.
    const ahead = file.text.indexOf(tag, cursor);
    const isInPlace = ahead >= 0 && ahead < locate(written).end;
    const start = isInPlace ? ahead : onlyIndexOf(file.text, tag);
    if (isInPlace) cursor = ahead + tag.length;
    for (const { 1: path, 2: assigned, index } of inside.matchAll(TOKEN)) {
      if (!path || assigned) continue;
      const root = path.replace(/\..*/, "");
      const from = start + 2 + index;
      names.push({
        path,
        span: start < 0 ? written : spanAt(file, from, from + root.length),
        isExact: start >= 0,
        isWholeTag: inside.trim() === root,
        isGuarded: guarded.has(root),
      });
    }
  }
  return names;
}

function onlyIndexOf(text: string, part: string): number {
  const index = text.indexOf(part);
  return index === text.lastIndexOf(part) ? index : -1;
}

const TESTED = /\b(\w+)\s*(?:\|\s*d(?:efault)?\b|\bis\s+(?:not\s+)?(?:un)?defined)/g;
/** The targets of `set`, `for` and `with`, the parameters of a macro, and what is imported. */
const BOUND = /\{%[-+]?\s*(?:(?:set|for)\s([\w\s,()]+?)(?:=|\bin\b|-?%)|(?:with|macro|call|import|from)\b([^%]*))/g;

function guardedNames(template: string): Set<string> {
  const matches = [...template.matchAll(TESTED), ...template.matchAll(BOUND)];
  // What follows `=` is read, not bound.
  const names = new Set(
    matches.flatMap((match) => (match[1] ?? match[2] ?? "").replace(/=[^,]*/g, "").match(/\w+/g) ?? []),
  );
  // A branch on the kind of run may hold any name.
  const branches = /\bif\b[^}]{0,200}?\b(logical_date|run_type|triggering_\w+|defined)\b/.test(template);
  return branches ? new Set(template.match(/\w+/g)) : names;
}
