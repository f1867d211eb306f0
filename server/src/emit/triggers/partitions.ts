/** Partitions and their mappings as objects of include/partitions.py and include/mappings.py. */
import type { PartitionMapping, Partitions } from "../../dagster/model";
import type { TimePartitions } from "../../time/types";
import { toWall, wallKind } from "../../zones";
import { constantFor } from "../python/identifiers";
import type { Importer } from "../python/imports";
import { pyCall, pyDatetime, pyDict, pyListOrNothing, pyLiteral, pyString, pyWallClock } from "../python/literals";
import type { ScheduleFile } from "./types";

const PARTITIONS = "include.partitions";
const MAPPINGS = "include.mappings";

/** Undefined where they cannot be known from source. */
export function partitionsExpression(partitions: Partitions, imports: Importer): string | undefined {
  if (!isKnown(partitions)) return undefined;
  const make = (name: string, argument: string): string => pyCall(imports.from(PARTITIONS, name), [argument]);
  switch (partitions.kind) {
    case "time":
      return timeExpression(partitions, imports);
    case "static":
      return make("StaticPartitions", pyLiteral(partitions.keys));
    case "dynamic":
      return make("DynamicPartitions", pyString(partitions.name));
    case "multi": {
      const dimensions = [...partitions.dimensions].map(
        ([name, dimension]) => [pyString(name), partitionsExpression(dimension, imports) ?? "None"] as const,
      );
      return make("MultiPartitions", pyDict(dimensions));
    }
    case "unknown":
      return undefined;
  }
}

/** The same, bound to a name at the top of the file. */
export function partitionsName(partitions: Partitions, file: ScheduleFile): string | undefined {
  if (partitions.kind === "time") return timePartitionsName(partitions, file);
  const expression = partitionsExpression(partitions, file.imports);
  const wanted = partitions.kind === "dynamic" ? constantFor(partitions.name) : "PARTITIONS";
  return expression && file.constant(wanted, expression);
}

export function timePartitionsName(partitions: TimePartitions, file: ScheduleFile): string {
  return file.constant(cadenceOf(partitions.cron), timeExpression(partitions, file.imports));
}

export function isKnown(partitions: Partitions): boolean {
  return partitions.kind === "multi"
    ? [...partitions.dimensions.values()].every(isKnown)
    : partitions.kind !== "unknown";
}

function isKnownMapping(mapping: PartitionMapping): boolean {
  if (mapping.kind !== "multi") return mapping.kind !== "unknown";
  return [...mapping.byUpstream.values()].every((target) => isKnownMapping(target.mapping));
}

function cadenceOf(cron: string): string {
  const shape = cron.replace(/\d+/g, "N");
  const names: Record<string, string> = {
    "N * * * *": "HOURLY",
    "N N * * *": "DAILY",
    "N N * * N": "WEEKLY",
    "N N N * *": "MONTHLY",
  };
  return names[shape] ?? "WINDOWS";
}

function timeExpression(partitions: TimePartitions, imports: Importer): string {
  const { cron, timezone, fmt, start, end, endOffset, exclusions } = partitions;
  // A reading of the zone's clock is what the user wrote, but near a clock change it does not name one instant.
  const moment = (instant: number): string => {
    const wall = toWall(timezone, instant);
    return wallKind(timezone, wall) === "fold" ? pyDatetime(instant, imports) : pyWallClock(wall, imports);
  };
  const excluded = exclusions.map((each) => (typeof each === "string" ? pyString(each) : moment(each)));
  return pyCall(imports.from(PARTITIONS, "TimePartitions"), [], {
    cron: pyString(cron),
    timezone: pyString(timezone),
    fmt: pyString(fmt),
    start: moment(start),
    end: end === undefined ? undefined : moment(end),
    end_offset: endOffset === 0 ? undefined : String(endOffset),
    exclusions: pyListOrNothing(excluded),
  });
}

/** Undefined where it cannot be known from source. */
export function mappingExpression(mapping: PartitionMapping, imports: Importer): string | undefined {
  if (!isKnownMapping(mapping)) return undefined;
  const make = (name: string, ...values: string[]): string => pyCall(imports.from(MAPPINGS, name), values);
  switch (mapping.kind) {
    case "identity":
      return make("Identity");
    case "all":
      return make("All");
    case "last":
      return make("Last");
    case "time":
      return pyCall(imports.from(MAPPINGS, "Overlap"), [], {
        start_offset: mapping.startOffset === 0 ? undefined : String(mapping.startOffset),
        end_offset: mapping.endOffset === 0 ? undefined : String(mapping.endOffset),
        allow_missing: mapping.allowMissing ? "True" : undefined,
      });
    case "specific":
      return make("Specific", pyLiteral(mapping.keys));
    case "static":
      return make(
        "Static",
        pyDict([...mapping.downstreamByUpstream].map(([up, down]) => [pyString(up), pyLiteral(down)])),
      );
    case "dimension":
      return mapping.dimension === undefined ? make("Dimension") : make("Dimension", pyString(mapping.dimension));
    case "multi": {
      const targets = [...mapping.byUpstream].map(
        ([name, target]) =>
          [pyString(name), `(${pyString(target.to)}, ${mappingExpression(target.mapping, imports)})`] as const,
      );
      return make("PerDimension", pyDict(targets));
    }
    case "unknown":
      return undefined;
  }
}
