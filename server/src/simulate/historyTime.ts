// Dates and times as exports write them, and as spreadsheets write them back.
import { getOrCreate } from "../collections";
import { UserError } from "../userError";
import { DAY, SECOND, parseInstant, strptime, wallOfDate } from "../zones";

const PLAIN_DATES = [
  "%Y-%m-%d",
  "%Y/%m/%d",
  "%d.%m.%Y",
  "%d.%m.%y",
  "%d-%b-%Y",
  "%d-%b-%y",
  "%d %b %Y",
  "%d %B %Y",
  "%b %d, %Y",
  "%B %d, %Y",
];
const MONTH_FIRST = ["%m/%d/%Y", "%m/%d/%y"];
const DAY_FIRST = ["%d/%m/%Y", "%d/%m/%y"];
const CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"];

function readAs(text: string, dates: readonly string[]): number | undefined {
  for (const date of dates) {
    for (const clock of CLOCKS) {
      const parsed = strptime(text, date + clock);
      if (parsed) return parsed.wall;
    }
  }
  return undefined;
}

/** A spreadsheet counts days from the end of 1899. */
function readSerial(text: string): number | undefined {
  return /^[3-7]\d{4}([.,]\d+)?$/.test(text)
    ? wallOfDate(1899, 12, 30) + Number(text.replace(",", ".")) * DAY
    : undefined;
}

/** Unix time from 2001 on, in seconds as Dagster's Python API gives it, or in milliseconds as its GraphQL API does. */
function readUnixTime(text: string): number | undefined {
  if (/^\d{10}([.,]\d+)?$/.test(text)) return Number(text.replace(",", ".")) * SECOND;
  return /^\d{13}(\.\d+)?$/.test(text) ? Number(text) : undefined;
}

/** The dates of one file. A date such as 1/14/2027 anywhere in it shows which way round 1/2/2027 is. */
export class FileDates {
  private readonly orders: readonly (readonly string[])[];
  private readonly known = new Map<string, readonly number[]>();

  constructor(cells: readonly string[]) {
    const slashed = [...new Set(cells.flatMap((cell) => /^\d\d?\/\d\d?\/\d+/.exec(cell)?.[0] ?? []))];
    const fitting = [MONTH_FIRST, DAY_FIRST].filter((order) =>
      slashed.every((date) => readAs(date, order) !== undefined),
    );
    this.orders = fitting.length > 0 ? fitting : [MONTH_FIRST, DAY_FIRST];
  }

  /** Every wall that a spreadsheet could mean by this text. */
  readings(text: string): readonly number[] {
    return getOrCreate(this.known, text, () => {
      const walls = [readSerial(text), ...[PLAIN_DATES, ...this.orders].map((dates) => readAs(text, dates))];
      return [...new Set(walls.filter((wall) => wall !== undefined))];
    });
  }

  /** A time with no offset is in UTC. One that could be read two ways, or has no time of day, is refused. */
  instant(cell: string, place: string): number {
    const text = cell.replace(/\s*(UTC|GMT)$/, "");
    if (text === "") throw new UserError(`${place}: the time is missing.`);
    const hasClock = /[:T]|^\d+[.,]\d+$/.test(text);
    const exact = readUnixTime(text) ?? (hasClock ? parseInstant(text) : undefined);
    const [only, other] = exact !== undefined ? [exact] : hasClock ? this.readings(text) : [];
    if (only !== undefined && other === undefined) return Math.round(only / SECOND) * SECOND;
    const problem = only === undefined ? "is not a date with a time of day" : "could have the day or the month first";
    throw new UserError(`${place}: ${JSON.stringify(text)} ${problem}. Write it as 2027-01-14T06:30:00Z.`);
  }
}
