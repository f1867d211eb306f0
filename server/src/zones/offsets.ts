import { DAY, HOUR, MINUTE, SECOND, floorTo } from "./calendar";

/** At `at` the zone's offset from UTC goes from `before` to `after`. A larger offset leaves a gap, a smaller a fold. */
export interface ClockChange {
  readonly at: number;
  readonly before: number;
  readonly after: number;
}

/** Python's `fold`: 0 reads a wall with the offset before a clock change, 1 with the offset after it. */
export type Fold = 0 | 1;

interface Block {
  readonly offset: number;
  readonly changes: readonly ClockChange[];
}

/** A zone is its one offset, or the means to look offsets up with the blocks of time already searched. */
type Zone = number | { readonly format: Intl.DateTimeFormat; readonly blocks: Map<number, Block> };

/** No zone has changed its clock and changed it back within a week. */
const SAMPLE = 7 * DAY;
const BLOCK = 26 * SAMPLE;

const zones = new Map<string, Zone | undefined>();

/** Reads `Z`, `+05:30`, `+0530`, `+05` or `-04:56:02`. */
export function parseOffset(text: string): number | undefined {
  if (text === "Z") return 0;
  const match = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d)(?::?([0-5]\d))?)?$/.exec(text);
  if (!match) return undefined;
  const size = Number(match[2]) * HOUR + Number(match[3] ?? 0) * MINUTE + Number(match[4] ?? 0) * SECOND;
  return match[1] === "-" ? 0 - size : size;
}

function loadZone(name: string): Zone | undefined {
  // The first Intl.DateTimeFormat of a process costs about 20 ms.
  if (/^(etc\/)?(utc|gmt|uct|zulu|universal)$/i.test(name)) return 0;
  const fixed = parseOffset(name);
  if (fixed !== undefined) return fixed;
  try {
    const format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset", hour: "numeric" });
    return { format, blocks: new Map() };
  } catch {
    return undefined;
  }
}

function findZone(name: string): Zone | undefined {
  if (!zones.has(name)) zones.set(name, loadZone(name));
  return zones.get(name);
}

/** Whether `name` is an IANA zone or a fixed offset such as `+05:30`. Every other function here throws if it is not. */
export function isKnownZone(name: string): boolean {
  return findZone(name) !== undefined;
}

function requireZone(name: string): Zone {
  const zone = findZone(name);
  if (zone === undefined) throw new RangeError(`"${name}" is not a known time zone.`);
  return zone;
}

function searchBlock(format: Intl.DateTimeFormat, start: number): Block {
  const lookUp = (instant: number): number => parseOffset(format.format(instant).split("GMT")[1] ?? "") ?? 0;
  const offset = lookUp(start);
  const changes: ClockChange[] = [];
  let before = offset;
  for (let sample = start + SAMPLE; sample <= start + BLOCK; sample += SAMPLE) {
    const after = lookUp(sample);
    if (after === before) continue;
    let [low, high] = [sample - SAMPLE, sample];
    while (high - low > SECOND) {
      const middle = floorTo((low + high) / 2, SECOND);
      if (lookUp(middle) === before) low = middle;
      else high = middle;
    }
    changes.push({ at: high, before, after });
    before = after;
  }
  return { offset, changes };
}

function blockAt(zone: Exclude<Zone, number>, instant: number): Block {
  const index = Math.floor(instant / BLOCK);
  let block = zone.blocks.get(index);
  if (!block) zone.blocks.set(index, (block = searchBlock(zone.format, index * BLOCK)));
  return block;
}

/** How far the zone's clock is ahead of UTC. */
export function offsetAt(zoneName: string, instant: number): number {
  const zone = requireZone(zoneName);
  if (typeof zone === "number") return zone;
  const block = blockAt(zone, instant);
  let offset = block.offset;
  for (const change of block.changes) if (change.at <= instant) offset = change.after;
  return offset;
}

/** The zone's clock changes from `from` up to, but not including, `to`. */
export function clockChanges(zoneName: string, from: number, to: number): ClockChange[] {
  const zone = requireZone(zoneName);
  if (typeof zone === "number") return [];
  const found: ClockChange[] = [];
  for (let start = floorTo(from - 1, BLOCK); start < to; start += BLOCK) {
    for (const change of blockAt(zone, start).changes) if (change.at >= from && change.at < to) found.push(change);
  }
  return found;
}

/** The first clock change at or after `from`, if there is one within two years. */
export function nextClockChange(zoneName: string, from: number): ClockChange | undefined {
  return clockChanges(zoneName, from, from + 731 * DAY)[0];
}

export function toWall(zoneName: string, instant: number): number {
  return instant + offsetAt(zoneName, instant);
}

/** The instant of a wall, as `datetime(..., tzinfo=ZoneInfo(zone), fold=fold).timestamp()` gives it, in a gap too. */
export function fromWall(zoneName: string, wall: number, fold: Fold = 0): number {
  const before = offsetAt(zoneName, wall - DAY);
  const after = offsetAt(zoneName, wall + DAY);
  if (before === after) return wall - before;
  const fitsBefore = offsetAt(zoneName, wall - before) === before;
  const fitsAfter = offsetAt(zoneName, wall - after) === after;
  const readsBefore = fitsBefore === fitsAfter ? fold === 0 : fitsBefore;
  return wall - (readsBefore ? before : after);
}

/** Whether the zone's clock shows a wall never (a gap), once, or twice (a fold). */
export function wallKind(zoneName: string, wall: number): "gap" | "unique" | "fold" {
  const first = fromWall(zoneName, wall, 0);
  const second = fromWall(zoneName, wall, 1);
  if (first === second) return "unique";
  return first < second ? "fold" : "gap";
}
