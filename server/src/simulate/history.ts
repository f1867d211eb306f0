// Reads exported Dagster materializations. docs/simulation.md has the recipe that writes them.
import { CsvError, parse } from "csv-parse/sync";
import { UserError } from "../userError";
import { FileDates } from "./historyTime";
import type { Materialization } from "./types";

const MAX_BYTES = 200 * 1024 * 1024;

/** What each column may be called, without regard to case, spaces and punctuation. */
const COLUMN_NAMES = {
  time: ["time", "timestamp", "at", "datetime", "date"],
  asset: ["assetkey", "asset"],
  partition: ["partition", "partitionkey"],
} as const;
type Column = keyof typeof COLUMN_NAMES;

interface Entry {
  readonly line: number;
  readonly value: (column: Column) => unknown;
}

/** What spreadsheets and databases write for no value. */
const NO_VALUE = /^(|null|none|nan|n\/a|#n\/a|\\n)$/i;

function positionOf(column: Column, names: readonly string[]): number {
  const plain = names.map((name) => name.toLowerCase().replace(/\(utc\)|[^a-z]/g, ""));
  return COLUMN_NAMES[column].map((name) => plain.indexOf(name)).find((position) => position >= 0) ?? -1;
}

const isHeader = (names: readonly string[]): boolean =>
  positionOf("time", names) >= 0 && positionOf("asset", names) >= 0;

function jsonEntries(text: string, fileName: string): Entry[] {
  return text.split(/\r\n?|\n/).flatMap((source, index) => {
    if (source.trim() === "") return [];
    const record = parseJson(source);
    if (typeof record !== "object" || record === null || Array.isArray(record)) {
      throw new UserError(`${fileName}, line ${index + 1}: each line must be one JSON object.`);
    }
    const [names, values] = [Object.keys(record), Object.values(record)];
    return { line: index + 1, value: (column) => values[positionOf(column, names)] };
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The header is the first line that names the columns. Its delimiter is the file's, and anything above it a title. */
function csvEntries(text: string, fileName: string): Entry[] {
  const lines = text.split(/\r\n?|\n/);
  const delimiterOf = (line: string): string | undefined =>
    [",", ";", "\t", "|"].find((each) => isHeader(line.split(each)));
  const headerIndex = lines.findIndex((line) => delimiterOf(line) !== undefined);
  if (headerIndex < 0)
    throw new UserError(`${fileName} needs a header row with the columns time, asset_key and partition.`);

  const rows: { cells: string[]; line: number }[] = [];
  try {
    parse(lines.slice(headerIndex).join("\n"), {
      delimiter: delimiterOf(lines[headerIndex] ?? ""),
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      on_record: (cells, info) => void rows.push({ cells, line: headerIndex + info.lines }),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const line = (rows.at(-1)?.line ?? headerIndex) + 1;
    throw new UserError(`${fileName}, line ${line}: a quoted value is not closed properly.`);
  }
  const names = rows[0]?.cells ?? [];
  const positions = {
    time: positionOf("time", names),
    asset: positionOf("asset", names),
    partition: positionOf("partition", names),
  };
  return rows
    .filter(({ cells }) => !isHeader(cells))
    .map(({ cells, line }) => {
      if (cells.slice(names.length).some((cell) => cell !== "")) {
        throw new UserError(
          `${fileName}, line ${line}: there are more values than columns. Quote a value that holds the delimiter.`,
        );
      }
      return { line, value: (column) => cells[positions[column]] };
    });
}

/** A key is its parts joined by `/`, or the JSON list of them that Dagster's database holds. */
function readAsset(value: unknown): string | undefined {
  const parts = typeof value === "string" && value.startsWith("[") ? parseJson(value) : value;
  if (Array.isArray(parts))
    return parts.length > 0 && parts.every((part) => typeof part === "string") ? parts.join("/") : undefined;
  return (typeof parts === "string" && parts.trim().replace(/\s*\/\s*/g, "/")) || undefined;
}

function cellOf({ value }: Entry, column: Column): string {
  const cell = value(column) ?? "";
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell).trim();
}

function readEntry(entry: Entry, dates: FileDates, fileName: string): Materialization {
  const place = `${fileName}, line ${entry.line}`;
  const at = dates.instant(cellOf(entry, "time"), place);
  const asset = readAsset(entry.value("asset"));
  if (asset === undefined) throw new UserError(`${place}: the asset key is missing.`);
  const partition = cellOf(entry, "partition");
  if (NO_VALUE.test(partition)) return { at, asset, partition: null, place };
  return { at, asset, partition, partitionDates: dates.readings(partition), place };
}

/** Reads CSV or JSON Lines, and gives the rows in time order. Throws a `UserError` that names the first bad line. */
export function readHistory(bytes: Uint8Array, fileName: string): Materialization[] {
  if (bytes.length > MAX_BYTES)
    throw new UserError(`${fileName} is larger than ${MAX_BYTES / 1024 / 1024} MB. Export fewer days.`);
  const text = new TextDecoder().decode(bytes);
  if (text.includes("\0")) throw new UserError(`${fileName} is not UTF-8 text. Save it as "CSV UTF-8".`);
  const entries = /^\s*[{[]/.test(text) ? jsonEntries(text, fileName) : csvEntries(text, fileName);
  if (entries.length === 0) throw new UserError(`${fileName} has no materializations.`);
  const dates = new FileDates(entries.flatMap((entry) => [cellOf(entry, "time"), cellOf(entry, "partition")]));
  return entries.map((entry) => readEntry(entry, dates, fileName)).sort((a, b) => a.at - b.at);
}
