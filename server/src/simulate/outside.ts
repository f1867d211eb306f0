// Updates that no simulated run makes: recorded ones, and those assumed for assets that nothing here updates.
import type { Key } from "../dagster/model";
import { ticks, windowAt, type Span } from "../time";
import { UserError } from "../userError";
import { DAY, HOUR, MINUTE, floorTo, strftime } from "../zones";
import type { AssetNode } from "./graph";
import { DYNAMIC_KEY, lastKey, type KeySpace, type PartitionKey } from "./keySpace";
import type { Materialization } from "./types";
import { LAG, type OutsideUpdate, type Work } from "./world";

/** Between 01:00 and 04:30 UTC. Assets get different times, so that waiting for any and for all can be told apart. */
function assumedTimeOfDay(key: Key): number {
  const hash = [...key].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) % 9973, 0);
  return HOUR + (hash % 8) * 30 * MINUTE;
}

export function assumptionFor({ key, space }: AssetNode): string {
  const when = space.time
    ? "each of its partitions is taken to be filled as soon as it exists"
    : `it is taken to update daily at ${strftime("%H:%M", assumedTimeOfDay(key))} UTC`;
  return `Nothing that can be simulated updates ${key}, so ${when}.`;
}

function plannedUpdates(node: AssetNode, span: Span, work: Work): OutsideUpdate[] {
  const { space } = node;
  if (space.time) {
    const instants = ticks("dagster", { crons: [space.time.cron], timezone: space.time.timezone }, span);
    return instants.flatMap((at) => {
      const [before, key] = [lastKey(space, at - MINUTE), lastKey(space, at)];
      return key === undefined || key === before ? [] : [{ at: at + work.runTime + LAG, node, key }];
    });
  }
  const updates = [];
  for (let at = floorTo(span.from, DAY) + assumedTimeOfDay(node.key) + LAG; at < span.to; at += DAY) {
    if (at >= span.from) for (const key of space.keysOf(space.existing(at))) updates.push({ at, node, key });
  }
  return updates;
}

/** The key that the simulation follows for this text, if the asset has one. */
function knownKey(space: KeySpace, text: string): PartitionKey | undefined {
  const [key] = space.keysOf(space.subsetOf(text));
  if (key === DYNAMIC_KEY) return text;
  return !space.time || text.split("|").includes(key ?? "") ? key : undefined;
}

function recordedKey({ key, space }: AssetNode, row: Materialization): PartitionKey {
  const { partition, partitionDates = [], place = "The history" } = row;
  if (partition === null) return null;
  const asWritten = knownKey(space, partition);
  if (asWritten !== undefined) return asWritten;
  const fmt = space.time?.fmt;
  const [only, other] = fmt ? partitionDates.flatMap((wall) => knownKey(space, strftime(fmt, wall)) ?? []) : [];
  if (only !== undefined && other === undefined) return only;
  const problem = only === undefined ? `is not a partition of ${key}` : `could be ${only} or ${other}`;
  throw new UserError(`${place}: ${JSON.stringify(partition)} ${problem}.${fmt ? ` Write the key as ${fmt}.` : ""}`);
}

/** Partitions that existed when a recording began were filled by then, except a newest one that it goes on to fill. */
export function filledBefore(node: AssetNode, rows: readonly Materialization[], start: number): number {
  const { space } = node;
  const newest = lastKey(space, start);
  if (!space.time || !rows.some((row) => row.at >= start && recordedKey(node, row) === newest)) return start;
  return (windowAt(space.time, start)?.start ?? start) - MINUTE;
}

/** Rows without a key fill no partition, which is easily an oversight. */
export function keylessRows({ key, asset }: AssetNode, rows: readonly Materialization[] = []): string[] {
  const first = asset?.partitions && rows.find(({ partition }) => partition === null);
  return first
    ? [`${first.place ?? "The history"}: ${key} is partitioned, so rows such as this, with no key, fill nothing.`]
    : [];
}

/** A key with only its letters and digits, in lower case. */
export const looseKey = (key: Key): string =>
  key
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\d]/gu, "");

/** Rows of unknown assets are taken for another project's, but one that nearly has this asset's key is likely a slip. */
export function misspeltRows({ key }: AssetNode, strangers: ReadonlyMap<string, Materialization>): string[] {
  const row = strangers.size > 0 ? strangers.get(looseKey(key)) : undefined;
  if (!row) return [];
  return [
    `${row.place ?? "The history"}: ${JSON.stringify(row.asset)} is not ${key}, so rows such as this are ignored.`,
  ];
}

/** `history` is by asset key. Without one, each asset of `unproduced` gets assumed updates. */
export function outsideUpdates(
  watched: Iterable<AssetNode>,
  unproduced: ReadonlySet<AssetNode>,
  history: ReadonlyMap<Key, readonly Materialization[]> | undefined,
  span: Span,
  work: Work,
): OutsideUpdate[] {
  const updatesOf = (node: AssetNode): OutsideUpdate[] => {
    if (!history) return unproduced.has(node) ? plannedUpdates(node, span, work) : [];
    const recorded = (history.get(node.key) ?? []).filter(({ at }) => at >= span.from && at < span.to);
    return recorded.map((each) => ({ at: each.at, node, key: recordedKey(node, each) }));
  };
  const disturb = (update: OutsideUpdate): OutsideUpdate[] => {
    const { end, state, again } = work.attempt({ after: [], assets: [update.node.key], length: 0 }, update.at);
    if (state === "failed") return [];
    return (again === undefined ? [end] : [end, again]).map((at) => ({ ...update, at }));
  };
  return [...watched]
    .flatMap(updatesOf)
    .flatMap(disturb)
    .sort((a, b) => a.at - b.at);
}
