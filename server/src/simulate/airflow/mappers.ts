import type { Mapper, Period } from "../../plan/types";
import {
  DAY,
  HOUR,
  calendarDay,
  floorTo,
  formatInZone,
  fromWall,
  strftime,
  strptime,
  toWall,
  wallKind,
  wallOfDate,
} from "../../zones";
import { keyMapping } from "../keyMapping";
import type { KeySpaces } from "../keySpace";
import { intersection } from "../subset";

/** A partition mapper at work. A key that it cannot read starts nothing. */
export interface KeyMapper {
  toDownstream(key: string, now: number): readonly string[];
  /** For a rollup, the keys that must all arrive. */
  toUpstream?(key: string, now: number): readonly string[];
}

type TemporalMapper = Extract<Mapper, { from: Period }>;

const MONTHS_IN = { month: 1, quarter: 3, year: 12 };
const LENGTH_OF = { hour: HOUR, day: DAY, week: 7 * DAY };

/** The wall at which a period starts, `later` periods on from the one that holds `wall`. Weeks start on Monday. */
function periodStart(period: Period, wall: number, later = 0): number {
  const { year, month, weekday } = calendarDay(wall);
  if (period === "week") return floorTo(wall, DAY) + (7 * later - ((weekday + 6) % 7)) * DAY;
  if (period === "hour" || period === "day") return floorTo(wall, LENGTH_OF[period]) + later * LENGTH_OF[period];
  return wallOfDate(year, floorTo(month - 1, MONTHS_IN[period]) + 1 + later * MONTHS_IN[period], 1);
}

/** A window counts on the wall clock, so a day always has 24 members. */
function members(coarse: Period, fine: Period, start: number): number[] {
  const walls = [];
  for (let wall = start; wall < periodStart(coarse, start, 1); wall = periodStart(fine, wall, 1)) walls.push(wall);
  return walls;
}

function temporalMapper({ kind, from, to, inputFormat, outputFormat, timezone }: TemporalMapper): KeyMapper {
  const place = (wall: number): number => fromWall(timezone, wall, wallKind(timezone, wall) === "gap" ? 0 : 1);
  const write = (wall: number): string =>
    strftime(outputFormat, wall, wall - place(wall)).replace(
      "{quarter}",
      String(Math.ceil(calendarDay(wall).month / 3)),
    );
  const starts = new Map<string, number>();
  const toDownstream = (key: string): string[] => {
    const parsed = strptime(key, inputFormat);
    if (!parsed) return [];
    const wall = toWall(timezone, parsed.offset === undefined ? place(parsed.wall) : parsed.wall - parsed.offset);
    if (kind === "fan-out") return members(from, to, periodStart(from, wall)).map(write);
    const start = periodStart(to, wall);
    starts.set(write(start), start);
    return [write(start)];
  };
  if (kind !== "rollup") return { toDownstream };
  return {
    toDownstream,
    toUpstream: (key) =>
      members(to, from, starts.get(key) ?? 0).map((wall) => formatInZone(inputFormat, place(wall), timezone)),
  };
}

const isText = (key: string | null): key is string => key !== null;

export function keyMapperOf(mapper: Mapper | undefined, spaces: KeySpaces): KeyMapper {
  if (!mapper || mapper.kind === "identity") return { toDownstream: (key) => [key] };
  if (mapper.kind !== "generated") return temporalMapper(mapper);
  const [upstream, downstream] = [spaces.of(mapper.upstream), spaces.of(mapper.downstream)];
  const mapping = keyMapping(upstream, downstream, mapper.mapping, mapper.waitForAll);
  const toDownstream = (key: string, now: number): string[] => {
    const readers = mapping.readers(upstream.subsetOf(key), now);
    const unchecked = mapper.waitForAll || upstream === downstream;
    return downstream.keysOf(unchecked ? readers : intersection(readers, downstream.existing(now))).filter(isText);
  };
  if (!mapper.waitForAll) return { toDownstream };
  return {
    toDownstream,
    toUpstream: (key, now) => upstream.keysOf(mapping.needed(downstream.subsetOf(key), now)).filter(isText),
  };
}
