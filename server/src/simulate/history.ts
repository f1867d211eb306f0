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

/** One row, and no more of it than is needed: a file can have millions. */
interface Entry {
  readonly line: number;
  readonly time: string;
  readonly asset: unknown;
  readonly partition: string;
}

function entryOf(line: number, value: (column: Column) => unknown): Entry {
  const text = (column: Column): string => {
    const cell = value(column) ?? "";
    return typeof cell === "object" ? JSON.stringify(cell) : String(cell).trim();
  };
  return { line, time: text("time"), asset: value("asset"), partition: text("partition") };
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
  return text.split("\n").flatMap((source, index) => {
    if (source.trim() === "") return [];
    const record = parseJson(source);
    if (typeof record !== "object" || record === null || Array.isArray(record)) {
      throw new UserError(`${fileName}, line ${index + 1}: each line must be one JSON object.`);
    }
    const [names, values] = [Object.keys(record), Object.values(record)];
    return entryOf(index + 1, (column) => values[positionOf(column, names)]);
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
function findHeader(text: string, fileName: string): { offset: number; linesAbove: number; delimiter: string } {
  let linesAbove = 0;
  for (const { 0: line, index } of text.matchAll(/^.*$/gm)) {
    const delimiter = [",", ";", "\t", "|"].find((each) => isHeader(line.split(each)));
    if (delimiter) return { offset: index, linesAbove, delimiter };
    linesAbove++;
  }
  throw new UserError(`${fileName} needs a header row with the columns time, asset_key and partition.`);
}

function csvEntries(text: string, fileName: string): Entry[] {
  const { offset, linesAbove, delimiter } = findHeader(text, fileName);
  const entries: Entry[] = [];
  let header: { readonly width: number; readonly positions: Record<Column, number> } | undefined;
  let line = linesAbove;
  const readRecord = (cells: string[], { lines }: { lines: number }): undefined => {
    line = linesAbove + lines;
    const find = (column: Column): number => positionOf(column, cells);
    const { width, positions } = (header ??= {
      width: cells.length,
      positions: { time: find("time"), asset: find("asset"), partition: find("partition") },
    });
    if (isHeader(cells)) return;
    if (cells.slice(width).some((cell) => cell !== "")) {
      throw new UserError(
        `${fileName}, line ${line}: there are more values than columns. Quote a value that holds the delimiter.`,
      );
    }
    entries.push(entryOf(line, (column) => cells[positions[column]]));
  };
  try {
    parse(text.slice(offset), {
      delimiter,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      on_record: readRecord,
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new UserError(`${fileName}, line ${line + 1}: a quoted value is not closed properly.`);
  }
  return entries;
}

/** A key is its parts joined by `/`, or the JSON list of them that Dagster's database holds. */
function readAsset(value: unknown): string | undefined {
  const parts = typeof value === "string" && value.startsWith("[") ? parseJson(value) : value;
  if (Array.isArray(parts))
    return parts.length > 0 && parts.every((part) => typeof part === "string") ? parts.join("/") : undefined;
  return (typeof parts === "string" && parts.trim().replace(/\s*\/\s*/g, "/")) || undefined;
}

function readEntry(entry: Entry, dates: FileDates, fileName: string): Materialization {
  const place = `${fileName}, line ${entry.line}`;
  const at = dates.instant(entry.time, place);
  const asset = readAsset(entry.asset);
  if (asset === undefined) throw new UserError(`${place}: the asset key is missing.`);
  const { partition } = entry;
  if (NO_VALUE.test(partition)) return { at, asset, partition: null, place };
  return { at, asset, partition, partitionDates: dates.readings(partition), place };
}

/** Reads CSV or JSON Lines, and gives the rows in time order. Throws a `UserError` that names the first bad line. */
export function readHistory(bytes: Uint8Array, fileName: string): Materialization[] {
  if (bytes.length > MAX_BYTES)
    throw new UserError(`${fileName} is larger than ${MAX_BYTES / 1024 / 1024} MB. Export fewer days.`);
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw new UserError(`${fileName} is not UTF-8 text. Save it as "CSV UTF-8".`);
  const entries = /^\s*[{[]/.test(text) ? jsonEntries(text, fileName) : csvEntries(text, fileName);
  if (entries.length === 0) throw new UserError(`${fileName} has no materializations.`);
  const dates = new FileDates(entries.flatMap(({ time, partition }) => [time, partition]));
  return entries.map((entry) => readEntry(entry, dates, fileName)).sort((a, b) => a.at - b.at);
}
