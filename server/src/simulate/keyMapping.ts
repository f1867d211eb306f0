import { getOrCreate, indexBy, perObject } from "../collections";
import type { PartitionMapping } from "../dagster/model";
import { childSpan, parentSpan, type Span, type WindowOffsets } from "../time";
import { TimeKeys, UNPARTITIONED, lastKey, subsetOfKeys, type KeySpace } from "./keySpace";
import { NOTHING, intersection, isEmpty, rangesOf, unionOf, type Subset } from "./subset";

/** A partition mapping at work on one dependency. */
export interface KeyMapping {
  /** The upstream partitions that these need, those that do not exist yet included. */
  needed(downstream: Subset, now: number): Subset;
  /** The downstream partitions that read these, those that do not exist yet included. */
  readers(upstream: Subset, now: number): Subset;
}

function boundsOf(space: TimeKeys, now: number): Span | undefined {
  return [...rangesOf(space.existing(now))][0];
}

function timeMapping(parent: TimeKeys, child: TimeKeys, offsets: WindowOffsets, upcoming: boolean): KeyMapping {
  const shifted = offsets.startOffset !== 0 || offsets.endOffset !== 0;
  if (parent === child && !shifted) return { needed: (subset) => subset, readers: (subset) => subset };
  const direction = (source: TimeKeys, target: TimeKeys, move: typeof parentSpan): KeyMapping["needed"] => {
    const known = new Map<string, Subset>();
    // The range of the last partition before an exclusion reaches past its window.
    const trimmed = (span: Span): Span => (source.time.exclusions.length === 0 ? span : source.windowsOf(span));
    return (subset, now) => {
      const existing = shifted ? boundsOf(target, now) : undefined;
      const bounds = upcoming ? { from: existing?.from ?? -Infinity, to: Infinity } : existing;
      const mapRange = (span: Span): Subset => {
        const { from, to } = move(source.time, trimmed(span), target.time, offsets, bounds);
        return target.between(from, to);
      };
      return getOrCreate(known, `${subset.join()} ${bounds?.to}`, () => unionOf([...rangesOf(subset)].map(mapRange)));
    };
  };
  return { needed: direction(child, parent, parentSpan), readers: direction(parent, child, childSpan) };
}

/** Each downstream partition reads the same upstream ones. */
function constantMapping(child: KeySpace, read: (now: number) => Subset): KeyMapping {
  return {
    needed: (subset, now) => (isEmpty(subset) ? NOTHING : read(now)),
    readers: (subset, now) => (isEmpty(intersection(subset, read(now))) ? NOTHING : child.existing(now)),
  };
}

type Terms = (key: string) => readonly string[];

/** Two keys are related if they have a term in common. */
function keyByKey(parent: KeySpace, child: KeySpace, upTerms: Terms, downTerms: Terms): KeyMapping {
  const direction = (source: KeySpace, own: Terms, target: KeySpace, theirs: Terms): KeyMapping["needed"] => {
    const indexOf = perObject((existing: Subset) =>
      indexBy(target.keysOf(existing), (key) => (key === null ? [] : theirs(key))),
    );
    return (subset, now) => {
      const byTerm = indexOf(target.existing(now));
      const terms = new Set(source.keysOf(subset).flatMap((key) => own(key ?? "")));
      return subsetOfKeys(
        target,
        [...terms].flatMap((term) => byTerm.get(term) ?? []),
      );
    };
  };
  return {
    needed: direction(child, downTerms, parent, upTerms),
    readers: direction(parent, upTerms, child, downTerms),
  };
}

function timeOffsets(mapping: PartitionMapping): WindowOffsets {
  const inner = mapping.kind === "multi" ? [...mapping.byUpstream.values()].map((each) => each.mapping) : [mapping];
  return inner.find((each) => each.kind === "time") ?? { startOffset: 0, endOffset: 0 };
}

/** With `upcoming`, an offset may reach time partitions that do not exist yet. */
export function keyMapping(parent: KeySpace, child: KeySpace, mapping: PartitionMapping, upcoming = false): KeyMapping {
  const everything = constantMapping(child, (now) => parent.existing(now));
  if (parent === UNPARTITIONED) return everything;
  switch (mapping.kind) {
    case "all":
    case "unknown":
      return everything;
    case "last":
      return constantMapping(child, (now) => parent.subsetOf(lastKey(parent, now) ?? null));
    case "specific":
      return constantMapping(child, () => subsetOfKeys(parent, mapping.keys));
    case "static":
      return keyByKey(
        parent,
        child,
        (up) => mapping.downstreamByUpstream.get(up) ?? [],
        (down) => [down],
      );
  }
  if (child === UNPARTITIONED) return everything;
  if (parent instanceof TimeKeys && child instanceof TimeKeys && (mapping.kind !== "identity" || parent === child)) {
    return timeMapping(parent, child, timeOffsets(mapping), upcoming);
  }
  if (mapping.kind === "identity") {
    return {
      needed: (subset) => (parent === child ? subset : subsetOfKeys(parent, child.keysOf(subset))),
      readers: (subset) => (parent === child ? subset : subsetOfKeys(child, parent.keysOf(subset))),
    };
  }
  // The two share a dimension that is not time. Where one has time, that dimension is not followed.
  if (parent.time || child.time) return everything;
  const parts: Terms = (key) => key.split("|");
  return keyByKey(parent, child, parts, parts);
}

/** Time mappings remember their answers, so dependencies of one shape share one. */
export class KeyMappings {
  private readonly byParent = new Map<KeySpace, Map<KeySpace, Map<string, KeyMapping>>>();

  of(parent: KeySpace, child: KeySpace, mapping: PartitionMapping): KeyMapping {
    const create = (): KeyMapping => keyMapping(parent, child, mapping);
    if (mapping.kind !== "time") return create();
    const byChild = getOrCreate(this.byParent, parent, () => new Map());
    const byOffsets = getOrCreate(byChild, child, () => new Map());
    return getOrCreate(byOffsets, `${mapping.startOffset} ${mapping.endOffset}`, create);
  }
}
