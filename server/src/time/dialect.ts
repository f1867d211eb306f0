import { CronError, FIELD_KINDS, parseCron, type Cron, type Field, type FieldKind } from "./cronFields";
import { eitherDayMatches } from "./cronWalls";
import type { Engine } from "./types";

/** Why the engine cannot schedule on this cron, as a clause such as `"61" is not a valid minute`. */
export function cronProblem(text: string, engine: Engine): string | undefined {
  try {
    parseCron(text, engine);
    return undefined;
  } catch (error) {
    if (error instanceof CronError) return error.message;
    throw error;
  }
}

function isFull(field: Field, kind: FieldKind): boolean {
  return field.values.length > kind.max - kind.min;
}

function spellField(field: Field, kind: FieldKind): string {
  if (isFull(field, kind)) return "*";
  const { values } = field;
  const [first = 0, second = 0] = values;
  const last = values.at(-1) ?? 0;
  const step = second - first;
  if (values.length < 3 || values.some((value, index) => value !== first + index * step)) return values.join(",");
  if (step === 1) return `${first}-${last}`;
  // Only a step that divides the field repeats evenly, and the two day fields give `*` a meaning of its own.
  const even = first === kind.min && last + step === kind.max + 1 && kind !== FIELD_KINDS.weekday;
  return even ? `*/${step}` : values.join(",");
}

function spellDays(cron: Cron): [day: string, weekday: string] {
  const fullDay = isFull(cron.day, FIELD_KINDS.day);
  if (eitherDayMatches(cron) && (fullDay || isFull(cron.weekday, FIELD_KINDS.weekday))) return ["*", "*"];
  const days = [spellField(cron.day, FIELD_KINDS.day), cron.lastDay && !fullDay ? "L" : ""].filter(Boolean).join(",");
  const numbered = cron.nthWeekdays.map(({ weekday, nth }) => (nth === "last" ? `L${weekday}` : `${weekday}#${nth}`));
  return [
    cron.nearWorkday === undefined ? days : `${cron.nearWorkday}W`,
    numbered.length > 0 ? numbered.join(",") : spellField(cron.weekday, FIELD_KINDS.weekday),
  ];
}

/** The fields of a cron in a spelling that both engines read alike. Crons that mean the same are spelled the same. */
export function plainFields(text: string, engine: Engine): string[] {
  const cron = parseCron(text, engine);
  const [day, weekday] = spellDays(cron);
  return [
    spellField(cron.minute, FIELD_KINDS.minute),
    spellField(cron.hour, FIELD_KINDS.hour),
    day,
    spellField(cron.month, FIELD_KINDS.month),
    weekday,
    ...(cron.second ? [spellField(cron.second, FIELD_KINDS.second)] : []),
    ...(cron.year ? [spellField(cron.year, FIELD_KINDS.year)] : []),
  ];
}

/** A valid Dagster cron as Airflow must be given it: unchanged, unless Airflow would read it differently. */
export function respellForAirflow(text: string): string {
  const plain = plainFields(text, "dagster").join(" ");
  const readAlike = cronProblem(text, "airflow") === undefined && plainFields(text, "airflow").join(" ") === plain;
  return readAlike ? text : plain;
}
