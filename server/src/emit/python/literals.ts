/** Values as Python source. Whatever a user wrote stays text. */
import type { Importer } from "./imports";

export type PlainValue =
  string | number | bigint | boolean | null | readonly PlainValue[] | { readonly [key: string]: PlainValue };

/** Keyword arguments as source. One whose value is undefined is left out. */
export type Keywords = Readonly<Record<string, string | undefined>>;

const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  "\\": "\\\\",
  '"': '\\"',
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
};

/** Controls, separators, lone surrogates, and marks that reorder text on screen. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const hex = (digits: number): string => code.toString(16).padStart(digits, "0");
  return SHORT_ESCAPES[character] ?? (code > 0xffff ? `\\U${hex(8)}` : `\\u${hex(4)}`);
}

export function pyString(text: string): string {
  return `"${text.replace(/["\\]/g, escapeCharacter).replace(INVISIBLE, escapeCharacter)}"`;
}

/** One `#` line for each line of the text. */
export function pyComment(text: string): string {
  return text
    .split(/\r\n?|\n/)
    .map((line) => `# ${line.replace(INVISIBLE, escapeCharacter)}`.trimEnd())
    .join("\n");
}

export function pyLiteral(value: PlainValue): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return pyString(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return Number.isFinite(value) ? String(value) : `float("${value}")`;
  if (Array.isArray(value)) return pyList(value.map(pyLiteral));
  return pyDict(Object.entries(value).map(([key, item]) => [pyString(key), pyLiteral(item)]));
}

export function pyList(items: readonly string[]): string {
  return `[${items.join(", ")}]`;
}

/** For a keyword argument that is left out where it would be empty. */
export function pyListOrNothing(items: readonly string[]): string | undefined {
  return items.length > 0 ? pyList(items) : undefined;
}

export function pyDict(entries: Iterable<readonly [string, string]>): string {
  return `{${Array.from(entries, ([key, value]) => `${key}: ${value}`).join(", ")}}`;
}

export function pyCall(callee: string, positional: readonly string[] = [], keywords: Keywords = {}): string {
  const named = Object.entries(keywords).flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
  return `${callee}(${[...positional, ...named].join(", ")})`;
}

const SECONDS_IN = { days: 86_400, hours: 3600, minutes: 60 };

export function pyTimedelta(seconds: number, imports: Importer): string {
  const timedelta = imports.from("datetime", "timedelta");
  if (seconds === 0) return `${timedelta}(0)`;
  const [unit, size] = Object.entries(SECONDS_IN).find(([, length]) => seconds % length === 0) ?? ["seconds", 1];
  return `${timedelta}(${unit}=${seconds / size})`;
}

/** A naive `datetime`, from a reading of a clock in epoch milliseconds. */
export function pyWallClock(wall: number, imports: Importer, keywords: Keywords = {}): string {
  const date = new Date(wall);
  const day = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  const time = [date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds(), date.getUTCMilliseconds() * 1000];
  while (time.at(-1) === 0) time.pop();
  return pyCall(imports.from("datetime", "datetime"), [...day, ...time].map(String), keywords);
}

/** An instant, in epoch milliseconds, as an aware `datetime`. */
export function pyDatetime(instant: number, imports: Importer): string {
  return pyWallClock(instant, imports, { tzinfo: `${imports.from("datetime", "timezone")}.utc` });
}

/** For generated code only: it would change a user's multi-line string. */
export function indent(code: string): string {
  return code.replace(/^(?=.)/gm, "    ");
}
