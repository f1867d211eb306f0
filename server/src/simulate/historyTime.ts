import { UserError } from "../userError";
import { SECOND, parseInstant, strptime } from "../zones";

const DATE_FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y", "%d.%m.%y"];
const NAMED_MONTH_FORMATS = ["%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"];
const CLOCK_FORMATS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p"];

/** Every instant that a spreadsheet could mean by this text. */
function readings(text: string): number[] {
  const formats = [...DATE_FORMATS, ...NAMED_MONTH_FORMATS].flatMap((date) =>
    CLOCK_FORMATS.map((clock) => `${date} ${clock}`),
  );
  return [...new Set(formats.flatMap((format) => strptime(text, format)?.wall ?? []))];
}

/** Unix time from 2001 on, in seconds as Dagster's Python API gives it, or in milliseconds as its GraphQL API does. */
function readUnixTime(text: string): number | undefined {
  if (/^\d{10}([.,]\d+)?$/.test(text)) return Number(text.replace(",", ".")) * SECOND;
  return /^\d{13}(\.\d+)?$/.test(text) ? Number(text) : undefined;
}

/** A time with no offset is in UTC. One that could be read two ways, or has no time of day, is refused. */
export function readTime(value: unknown, place: string): number {
  const text =
    typeof value === "string" || typeof value === "number"
      ? String(value)
          .trim()
          .replace(/\s*(UTC|GMT)$/, "")
      : "";
  if (text === "") throw new UserError(`${place}: the time is missing.`);
  const exact = readUnixTime(text) ?? (text.includes(":") || text.includes("T") ? parseInstant(text) : undefined);
  if (exact !== undefined) return exact;
  const [only, other] = readings(text);
  if (only !== undefined && other === undefined) return only;
  const problem = only === undefined ? "is not a date with a time of day" : "could have the day or the month first";
  throw new UserError(`${place}: ${JSON.stringify(text)} ${problem}. Write it as 2027-01-14T06:30:00Z.`);
}
