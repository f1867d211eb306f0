"""Which upstream partitions a partition reads, as Dagster's partition mappings decide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from include.partitions import (
    MultiPartitions,
    Partitions,
    TimePartitions,
    TimeWindow,
    elapsed,
)


class Edge(NamedTuple):
    """The partitions on both sides of a dependency, as they exist at `at`, or now."""

    upstream: Partitions
    downstream: Partitions | None
    at: datetime | None = None
    #: Count time partitions that have yet to end as existing.
    upcoming: bool = False


class Parents(NamedTuple):
    keys: list[str]
    #: Keys that are needed, but are not partitions of the upstream, or not yet.
    nonexistent: Sequence[str] = ()


class PartitionMapping:
    def parents(
        self, key: str | None, upstream: Partitions, downstream: Partitions | None
    ) -> list[str]:
        """The upstream keys that `key` reads. `key` is None if it is unpartitioned."""
        keys, nonexistent = self.find(key, upstream, downstream)
        if nonexistent:
            raise LookupError(
                f"Partition {key} reads partitions that do not exist: {nonexistent}"
            )
        return keys

    def find(
        self, key: str | None, upstream: Partitions, downstream: Partitions | None
    ) -> Parents:
        return self.up(key, Edge(upstream, downstream))

    def up(self, key: str | None, edge: Edge) -> Parents:
        raise NotImplementedError

    def down(self, key: str, edge: Edge) -> list[str]:
        """The downstream keys that read the upstream's `key`."""
        if key in self.up(None, edge).keys:
            return edge.downstream.get_partition_keys(edge.at)
        return []


@dataclass
class Identity(PartitionMapping):
    def up(self, key: str, edge: Edge) -> Parents:
        exists = self._has(edge.upstream, key, edge)
        return Parents([key]) if exists else Parents([], [key])

    def down(self, key: str, edge: Edge) -> list[str]:
        return [key] if self._has(edge.downstream, key, edge) else []

    def _has(self, side: Partitions, key: str, edge: Edge) -> bool:
        return edge.upstream == edge.downstream or side.has_partition_key(key, edge.at)


@dataclass
class All(PartitionMapping):
    def up(self, key: str | None, edge: Edge) -> Parents:
        return Parents(edge.upstream.get_partition_keys(edge.at))


@dataclass
class Last(PartitionMapping):
    def up(self, key: str | None, edge: Edge) -> Parents:
        last = edge.upstream.get_last_partition_key(edge.at)
        return Parents([] if last is None else [last])


@dataclass
class Specific(PartitionMapping):
    keys: Sequence[str]

    def up(self, key: str | None, edge: Edge) -> Parents:
        return Parents(list(self.keys))


@dataclass
class Static(PartitionMapping):
    children: Mapping[str, Sequence[str]]

    def up(self, key: str | None, edge: Edge) -> Parents:
        return Parents([up for up, downs in self.children.items() if key in downs])

    def down(self, key: str, edge: Edge) -> list[str]:
        return list(self.children.get(key, ()))


@dataclass
class Overlap(PartitionMapping):
    """Every window that overlaps. The offsets count downstream windows."""

    start_offset: int = 0
    end_offset: int = 0
    allow_missing: bool = False

    def up(self, key: str, edge: Edge) -> Parents:
        upstream, downstream = edge.upstream, edge.downstream
        if upstream == downstream and not (self.start_offset or self.end_offset):
            return Parents([key])
        bounds = _bounds(upstream, edge)
        offsets = self.start_offset, self.end_offset
        span = _shifted(downstream.window(key), offsets, downstream, bounds)
        keys, outside = _split(upstream, _widened(span, downstream, upstream), bounds)
        return Parents(keys, [] if self.allow_missing else outside)

    def down(self, key: str, edge: Edge) -> list[str]:
        upstream, downstream = edge.upstream, edge.downstream
        if upstream == downstream and not (self.start_offset or self.end_offset):
            return [key]
        bounds = _bounds(downstream, edge)
        offsets = -self.end_offset, -self.start_offset
        span = _widened(upstream.window(key), upstream, downstream)
        return _split(downstream, _shifted(span, offsets, downstream, bounds), bounds)[
            0
        ]


def _bounds(partitions: TimePartitions, edge: Edge) -> TimeWindow | None:
    """From the start of the first partition to the end of the last."""
    far = datetime(3000, 1, 1)
    last = partitions.last_window(far if edge.upcoming else edge.at)
    return last and TimeWindow(partitions.first_window.start, last.end)


def _shifted(
    span: TimeWindow,
    offsets: tuple[int, int],
    partitions: TimePartitions,
    bounds: TimeWindow | None,
) -> TimeWindow:
    """An offset that runs past the first or last partition stops there."""

    def shift(at: datetime, offset: int) -> datetime:
        moved = partitions.shift(at, offset)
        if bounds and offset < 0:
            return max(moved, bounds.start, key=datetime.timestamp)
        if bounds and offset > 0:
            return min(moved, bounds.end, key=datetime.timestamp)
        return moved

    return TimeWindow(*map(shift, span, offsets))


def _widened(
    span: TimeWindow, source: TimePartitions, target: TimePartitions
) -> TimeWindow:
    """The span, stretched to whole windows of `target`."""
    if source.timezone != target.timezone:
        raise ValueError(f"Timezones {source.timezone} and {target.timezone} differ")
    if source.cron == target.cron:
        return span
    last = target.window_at(elapsed(span.end, timedelta(seconds=-1)))
    return TimeWindow(target.window_at(span.start).start, last.end)


def _split(
    partitions: TimePartitions, span: TimeWindow, bounds: TimeWindow | None
) -> tuple[list[str], list[str]]:
    """The keys in a span that lie within the bounds, and those that do not."""
    keys = partitions.keys_between(*span)
    if bounds is None:
        return [], keys
    inside = partitions.keys_between(
        max(span.start, bounds.start, key=datetime.timestamp),
        min(span.end, bounds.end, key=datetime.timestamp),
    )
    known = set(inside)
    return inside, [key for key in keys if key not in known]


#: An upstream dimension, a downstream one, and the mapping between them.
#: A side that has no dimensions is None.
Link = tuple[str | None, str | None, PartitionMapping]


class _ByDimension(PartitionMapping):
    """A dimension that no link names takes all of its keys."""

    def links(self, edge: Edge) -> list[Link]:
        raise NotImplementedError

    def up(self, key: str, edge: Edge) -> Parents:
        parts, nonexistent = {}, []
        for up, down, mapping in self.links(edge):
            found = mapping.up(
                _part(edge.downstream, key, down), _along(edge, up, down)
            )
            parts[up] = found.keys
            nonexistent += found.nonexistent
        return Parents(_joined(edge.upstream, parts, edge.at), nonexistent)

    def down(self, key: str, edge: Edge) -> list[str]:
        parts = {
            down: mapping.down(_part(edge.upstream, key, up), _along(edge, up, down))
            for up, down, mapping in self.links(edge)
        }
        return _joined(edge.downstream, parts, edge.at)


def _part(partitions: Partitions, key: str, dimension: str | None) -> str:
    return partitions.key(key).keys_by_dimension[dimension] if dimension else key


def _along(edge: Edge, up: str | None, down: str | None) -> Edge:
    return edge._replace(
        upstream=edge.upstream.dimensions[up] if up else edge.upstream,
        downstream=edge.downstream.dimensions[down] if down else edge.downstream,
    )


def _joined(
    partitions: Partitions, parts: dict[str | None, list[str]], at: datetime | None
) -> list[str]:
    return parts[None] if None in parts else partitions.combine(parts, at)


@dataclass
class Dimension(_ByDimension):
    """Between multi-partitions and one of their dimensions, in either direction."""

    name: str | None = None

    def links(self, edge: Edge) -> list[Link]:
        from_multi = isinstance(edge.upstream, MultiPartitions)
        multi, single = edge[:2] if from_multi else edge[1::-1]
        equal = [name for name, each in multi.dimensions.items() if each == single]
        name = self.name or next(iter(equal), multi.time_dimension)
        mapping = Identity() if name in equal else Overlap()
        return [(name, None, mapping) if from_multi else (None, name, mapping)]


@dataclass
class PerDimension(_ByDimension):
    """By upstream dimension: the downstream one, and the mapping to it."""

    targets: Mapping[str, tuple[str, PartitionMapping]]

    def links(self, edge: Edge) -> list[Link]:
        return [(up, down, mapping) for up, (down, mapping) in self.targets.items()]
