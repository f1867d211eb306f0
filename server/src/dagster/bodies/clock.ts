/** Reads a cron out of a sensor that tests the clock. Anything unfamiliar gives no cron, never a wrong one. */
import type { Call, Compare, Expression, Node, Statement } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { textOf } from "../../python/syntax/span";
import { dottedName } from "../../python/syntax/walk";
import { isCursor } from "./cursor";
import { valueIn, type Reached, type Site } from "./reach";
import { ancestors, argumentOf, calleeName, ingredients } from "./scan";

type Field = "minute" | "hour" | "day" | "month" | "weekday";
type Allowed = Record<Field, number[]>;
interface Test {
  readonly test: Expression;
  readonly holds: boolean;
}

const EVERY_LOOK = /%[SfsTXc]|timestamp\(|time\.time\(|uuid/;

const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, index) => from + index);
/** Weekdays count from Monday, as in Python. */
const everyValue = (): Allowed => ({
  minute: range(0, 59),
  hour: range(0, 23),
  day: range(1, 31),
  month: range(1, 12),
  weekday: range(0, 6),
});

export function isClockCall(call: Call): boolean {
  return /^(now|utcnow|today)$/.test(calleeName(call) ?? "") || dottedName(call.func) === "time.time";
}

export function cronOfClockSensor(
  { within, call }: Site,
  intervalSeconds: number,
): { cron: string; timezone?: string } | undefined {
  if (within.caller || within.fn.node.kind === "Lambda") return undefined;
  const tests = testsBefore(bodyOf(within.fn.node), new Set(ancestors(within.scan, call)));
  const allowed = everyValue();
  const runKey = argumentOf(call, "run_key", 0);
  const marks = runKey ? [runKey] : [];
  for (const { test, holds } of tests?.flatMap(conjuncts) ?? []) {
    if (ingredients(within.scan, test).some(isCursor)) {
      marks.push(test);
    } else if (test.kind !== "Compare" || !narrow(allowed, within, test, holds)) return undefined;
  }
  // A run key that is new at every look stops no repeat. Any other mark must say how often it lets the sensor fire.
  const limits = marks.filter((mark) => mark !== runKey || !EVERY_LOOK.test(spellingOf(within, mark)));
  const [once, ...otherPeriods] =
    limits.length > 0
      ? new Set(limits.map((mark) => periodOf(within, mark)))
      : [unmarkedPeriod(allowed, intervalSeconds)];
  if (otherPeriods.length > 0) return undefined;
  if (!tests || !once) return undefined;
  if (once !== "minute") allowed.minute.splice(1);
  if (once === "day") allowed.hour.splice(1);
  const cron = spell(allowed);
  const zones = new Set(within.scan.calls.filter(isClockCall).map((each) => zoneOf(within, each)));
  const [timezone] = zones;
  const isConverted = within.scan.calls.some((each) => /^(astimezone|in_tz|in_timezone)$/.test(calleeName(each) ?? ""));
  return cron && zones.size === 1 && timezone !== null && !isConverted ? { cron, timezone } : undefined;
}

/** The tests that must come out a certain way for the innermost of the nodes in `path` to be reached. */
function testsBefore(statements: readonly Statement[], path: ReadonlySet<Node>): Test[] | undefined {
  const contains = (statement: Statement): boolean => path.has(statement);
  const tests: Test[] = [];
  for (const statement of statements) {
    if (!contains(statement)) {
      if (statement.kind !== "If") continue;
      if (statement.body.at(-1)?.kind !== "Return" || statement.orelse.length > 0) return undefined;
      tests.push({ test: statement.test, holds: false });
    } else if (statement.kind === "If") {
      const holds = statement.body.some(contains);
      const inner = testsBefore(holds ? statement.body : statement.orelse, path);
      return inner && [...tests, { test: statement.test, holds }, ...inner];
    } else {
      const isPlain = (statement.kind === "Return" || statement.kind === "Expr") && statement.value?.kind !== "IfExp";
      return isPlain ? tests : undefined;
    }
  }
  return undefined;
}

function conjuncts({ test, holds }: Test): Test[] {
  if (test.kind === "UnaryOp" && test.op === "not") return conjuncts({ test: test.operand, holds: !holds });
  if (test.kind !== "BoolOp" || (test.op === "and") !== holds) return [{ test, holds }];
  return test.values.flatMap((each) => conjuncts({ test: each, holds }));
}

function narrow(allowed: Allowed, within: Reached, test: Compare, holds: boolean): boolean {
  const operands = [test.left, ...test.comparators];
  const reads = operands.map((operand) => fieldOf(within, operand));
  const [read, ...others] = reads.filter((each) => each !== undefined);
  const constants = operands.map((operand, index) => (reads[index] ? [] : numbersOf(within, operand)));
  if (!read || others.length > 0 || constants.includes(undefined)) return false;
  allowed[read.field] = allowed[read.field].filter((value) => {
    const side = (index: number): number[] => (reads[index] ? [value + read.shift] : (constants[index] ?? []));
    return test.ops.every((op, index) => compare(op, side(index)[0] ?? NaN, side(index + 1))) === holds;
  });
  return true;
}

function compare(op: string, left: number, right: readonly number[]): boolean {
  const [only = NaN] = right;
  if (op === "<") return left < only;
  if (op === "<=") return left <= only;
  if (op === ">") return left > only;
  if (op === ">=") return left >= only;
  return right.includes(left) !== (op === "!=" || op.includes("not"));
}

function fieldOf(within: Reached, expression: Expression): { field: Field; shift: number } | undefined {
  const read = expression.kind === "Call" ? expression.func : expression;
  if (read.kind !== "Attribute") return undefined;
  const sources = ingredients(within.scan, read.value);
  const isShifted = sources.some((node) => node.kind === "BinOp");
  if (isShifted || !sources.some((node) => node.kind === "Call" && isClockCall(node))) return undefined;
  if (read.attr === "isoweekday") return { field: "weekday", shift: 1 };
  const field = (["minute", "hour", "day", "month", "weekday"] as const).find((name) => name === read.attr);
  return field && { field, shift: 0 };
}

function numbersOf(within: Reached, expression: Expression): number[] | undefined {
  const isCollection = expression.kind === "List" || expression.kind === "Tuple" || expression.kind === "Set";
  const values = (isCollection ? expression.elts : [expression]).map((each) => valueIn(within, each));
  return values.every((value) => typeof value === "number") ? values : undefined;
}

function spellingOf({ scan }: Reached, mark: Expression): string {
  return ingredients(scan, mark).map(textOf).join(" ");
}

/** How often a run key or cursor lets the sensor fire. */
function periodOf(within: Reached, mark: Expression): "minute" | "hour" | "day" | undefined {
  const text = spellingOf(within, mark);
  if (EVERY_LOOK.test(text)) return undefined;
  if (/%[MR]|\.minute\b/.test(text)) return "minute";
  if (/%H|\.hour\b/.test(text)) return "hour";
  return /%[dF]|\.date\(\)|\bdate\.today\(\)/.test(text) ? "day" : undefined;
}

/** With nothing to stop repeats, the sensor is a schedule only if it looks about once while its tests hold. */
function unmarkedPeriod(allowed: Allowed, intervalSeconds: number): "hour" | undefined {
  return allowed.minute.length === 1 || allowed.minute.length * 60 === intervalSeconds ? "hour" : undefined;
}

function spell(allowed: Allowed): string | undefined {
  const all = everyValue();
  const isOpen = (field: Field): boolean => allowed[field].length === all[field].length;
  // Cron joins a day of the month and a weekday with OR, where the sensor asks for both.
  if (Object.values(allowed).some((values) => values.length === 0) || (!isOpen("day") && !isOpen("weekday"))) {
    return undefined;
  }
  const weekday = allowed.weekday.map((day) => (day + 1) % 7).sort();
  const fields = ["minute", "hour", "day", "month", "weekday"] as const;
  return fields.map((field) => (isOpen(field) ? "*" : { ...allowed, weekday }[field].join(","))).join(" ");
}

/** Undefined for the machine's own clock, and null for a zone that cannot be read. */
function zoneOf(within: Reached, call: Call): string | undefined | null {
  if (calleeName(call) === "utcnow") return "UTC";
  const zone = argumentOf(call, "tz", 0);
  if (!zone) return undefined;
  if (/\butc$/i.test(textOf(zone))) return "UTC";
  const [source = zone] = zone.kind === "Name" ? (within.scan.assigned.get(zone.id) ?? []) : [];
  const name = valueIn(within, source.kind === "Call" && source.args[0] ? source.args[0] : source);
  if (typeof name === "string") return name;
  if (zone.kind !== "Name" || name === undefined) return null;
  const key = within.fn.scope.evaluate({ ...zone, kind: "Attribute", value: zone, attr: "key", attrSpan: zone });
  return typeof key === "string" ? key : null;
}
