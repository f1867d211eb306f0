"""Partition keys and their time windows, the same as Dagster's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice, pairwise, product, takewhile
from typing import NamedTuple
from zoneinfo import ZoneInfo

from include import variables
from include.cron import covers_every_hour, last_tick, ticks
from include.key_sets import change_keys, read_keys


class TimeWindow(NamedTuple):
    start: datetime
    end: datetime


class Partitions:
    @property
    def time(self) -> "TimePartitions | None":
        """These partitions if they are of time, or else their time dimension."""
        return None

    def keys_at_cutover(self) -> list[str]:
        """Of partitions that have no time: the keys that Dagster knew."""
        return self.get_partition_keys()

    def get_partition_keys(self, current_time: datetime | None = None) -> list[str]:
        raise NotImplementedError

    def has_partition_key(self, key: str, current_time: datetime | None = None) -> bool:
        return key in self.get_partition_keys(current_time)

    def get_first_partition_key(
        self, current_time: datetime | None = None
    ) -> str | None:
        return next(iter(self.get_partition_keys(current_time)), None)

    def get_last_partition_key(
        self, current_time: datetime | None = None
    ) -> str | None:
        return next(reversed(self.get_partition_keys(current_time)), None)


@dataclass
class TimePartitions(Partitions):
    """One partition from each tick of `cron` to the next. It exists once it has ended.

    `end_offset` makes that many more exist, or fewer. A window that starts on one of
    the `exclusions`, crons or instants, is no partition. A naive datetime is read on
    the zone's clock.
    """

    cron: str
    timezone: str
    fmt: str
    start: datetime
    end: datetime | None = None
    end_offset: int = 0
    exclusions: Sequence[str | datetime] = ()

    def __post_init__(self) -> None:
        self.start = self._local(self.start)
        self.end = self.end and self._local(self.end)
        self.exclusions = [
            each if isinstance(each, str) else self._local(each)
            for each in self.exclusions
        ]

    @property
    def time(self) -> "TimePartitions":
        return self

    def window(self, key: str) -> TimeWindow:
        try:
            start = datetime.strptime(key, self.fmt)
        except ValueError:
            start = datetime.strptime(key, self.fmt + "%z")
        return next(self.windows_from(self._local(start)))

    time_window_for_partition_key = window

    def key_of(self, window: TimeWindow) -> str:
        """The second pass through an autumn hour has its UTC offset as a suffix."""
        suffixed = window.start.fold and self._hourly and "%z" not in self.fmt
        return window.start.strftime(self.fmt + "%z" if suffixed else self.fmt)

    def windows_from(self, at: datetime) -> Iterator[TimeWindow]:
        """The windows that start at or after `at`, whether or not they exist."""
        pairs = pairwise(ticks(self.cron, self.timezone, at))
        return (TimeWindow(a, b) for a, b in pairs if not self.excludes(a))

    def windows_before(self, at: datetime) -> Iterator[TimeWindow]:
        """The windows that end at or before `at`, newest first."""
        pairs = pairwise(ticks(self.cron, self.timezone, at, reverse=True))
        return (TimeWindow(a, b) for b, a in pairs if not self.excludes(a))

    def window_at(self, at: datetime) -> TimeWindow:
        """The newest window that starts at or before `at`."""
        starts = ticks(self.cron, self.timezone, at, reverse=True)
        return next(self.windows_from(next(t for t in starts if not self.excludes(t))))

    def excludes(self, start: datetime) -> bool:
        instants = (
            last_tick(each, self.timezone, start) if isinstance(each, str) else each
            for each in self.exclusions
        )
        return any(each.timestamp() == start.timestamp() for each in instants)

    def newest_is_excluded(self, at: datetime) -> bool:
        """Whether the last window would be an excluded one, if exclusions were kept."""
        every = replace(self, start=self.first_window.start, exclusions=())
        newest = self.last_window(at) and every.last_window(at)
        if not newest:
            return False
        # Here alone Dagster compares clock readings, as `==` does within one zone.
        return any(
            next(ticks(each, self.timezone, newest.start)) == newest.start
            if isinstance(each, str)
            else each.timestamp() == newest.start.timestamp()
            for each in self.exclusions
        )

    @cached_property
    def first_window(self) -> TimeWindow:
        return next(self.windows_from(self.start))

    def last_window(self, at: datetime | None = None) -> TimeWindow | None:
        """The newest partition that exists at `at`, or now."""
        at = self._local(at or datetime.now(ZoneInfo(self.timezone)))
        if not self._any_exists(at):
            return None
        last = _nth(self.windows_before(at), max(-self.end_offset, 0))
        if self.end_offset > 0:
            last = _nth(self.windows_from(last.end), self.end_offset - 1)
        if self.end and self.end.timestamp() < last.end.timestamp():
            return next(self.windows_before(self.end))
        return max(last, self.first_window, key=lambda each: each.start.timestamp())

    def keys_between(self, start: datetime, end: datetime) -> list[str]:
        """The keys of the windows that start in this span, `end` excluded."""
        windows = takewhile(
            lambda each: each.start.timestamp() < end.timestamp(),
            self.windows_from(start),
        )
        return [self.key_of(each) for each in windows]

    def get_partition_keys(self, current_time: datetime | None = None) -> list[str]:
        last = self.last_window(current_time)
        return self.keys_between(self.start, last.end) if last else []

    def get_last_partition_key(
        self, current_time: datetime | None = None
    ) -> str | None:
        last = self.last_window(current_time)
        return last and self.key_of(last)

    def has_partition_key(self, key: str, current_time: datetime | None = None) -> bool:
        try:
            window = self.window(key)
        except ValueError:
            return False
        last = self.last_window(current_time)
        return (
            last is not None
            and self.key_of(window) == key
            and self.start.timestamp() <= window.start.timestamp()
            and window.start.timestamp() <= last.start.timestamp()
        )

    def shift(self, at: datetime, windows: int) -> datetime:
        """The boundary that lies this many windows after `at`, or before it."""
        if windows < 0:
            return _nth(self.windows_before(at), -windows - 1).start
        return _nth(self.windows_from(at), windows - 1).end if windows else at

    def _any_exists(self, at: datetime) -> bool:
        if self.end and self.end.timestamp() <= self.start.timestamp():
            return False
        if self.end_offset > 0:
            at = _nth(self.windows_from(at), self.end_offset).start
        elif self.end_offset < 0:
            at = self.shift(at, self.end_offset)
        return self.first_window.end.timestamp() <= at.timestamp()

    def _local(self, at: datetime) -> datetime:
        zone = ZoneInfo(self.timezone)
        if at.tzinfo is None:
            return at.replace(tzinfo=zone)
        return datetime.fromtimestamp(at.timestamp(), zone)

    @cached_property
    def _hourly(self) -> bool:
        return covers_every_hour(self.cron)


def _nth(windows: Iterator[TimeWindow], index: int) -> TimeWindow:
    return next(islice(windows, index, None))


def elapsed(at: datetime, delta: timedelta) -> datetime:
    """`at + delta` in real time. Plain addition follows the clock through its changes."""
    return datetime.fromtimestamp(at.timestamp() + delta.total_seconds(), at.tzinfo)


@dataclass
class StaticPartitions(Partitions):
    keys: Sequence[str]

    def get_partition_keys(self, current_time: datetime | None = None) -> list[str]:
        return list(self.keys)


@dataclass
class KeyChange:
    """What a sensor asks to be done to dynamic partitions before its runs start."""

    name: str
    added: Sequence[str] = ()
    deleted: Sequence[str] = ()

    def apply(self) -> None:
        present = dict.fromkeys(self.added, True) | dict.fromkeys(self.deleted, False)
        change_keys(f"partitions.{self.name}", present)


@dataclass
class DynamicPartitions(Partitions):
    """Keys that are added at run time, kept in the Variables `partitions.<name>*`."""

    name: str

    def get_partition_keys(self, current_time: datetime | None = None) -> list[str]:
        return read_keys(f"partitions.{self.name}")

    def keys_at_cutover(self) -> list[str]:
        return variables.read(f"partitions.{self.name}.before_cutover", [])

    def build_add_request(self, partition_keys: Sequence[str]) -> KeyChange:
        return KeyChange(self.name, added=partition_keys)

    def build_delete_request(self, partition_keys: Sequence[str]) -> KeyChange:
        return KeyChange(self.name, deleted=partition_keys)


def get_dynamic_partitions(partitions_def_name: str) -> list[str]:
    return DynamicPartitions(partitions_def_name).get_partition_keys()


def has_dynamic_partition(partitions_def_name: str, partition_key: str) -> bool:
    return partition_key in get_dynamic_partitions(partitions_def_name)


def add_dynamic_partitions(
    partitions_def_name: str, partition_keys: Sequence[str]
) -> None:
    KeyChange(partitions_def_name, added=partition_keys).apply()


def delete_dynamic_partition(partitions_def_name: str, partition_key: str) -> None:
    KeyChange(partitions_def_name, deleted=[partition_key]).apply()


def add_request(partitions_def_name: str, partition_keys: Sequence[str]) -> KeyChange:
    return KeyChange(partitions_def_name, added=partition_keys)


def delete_request(
    partitions_def_name: str, partition_keys: Sequence[str]
) -> KeyChange:
    return KeyChange(partitions_def_name, deleted=partition_keys)


class MultiPartitionKey(str):
    """Its parts are joined by `|`, in the order of the dimensions' names."""

    keys_by_dimension: Mapping[str, str]

    def __new__(cls, keys_by_dimension: Mapping[str, str]) -> "MultiPartitionKey":
        ordered = dict(sorted(keys_by_dimension.items()))
        key = super().__new__(cls, "|".join(ordered.values()))
        key.keys_by_dimension = ordered
        return key

    def __getnewargs__(self) -> tuple[Mapping[str, str]]:
        return (self.keys_by_dimension,)


@dataclass
class MultiPartitions(Partitions):
    dimensions: Mapping[str, Partitions]

    def key(self, text: str) -> MultiPartitionKey:
        names, parts = sorted(self.dimensions), text.split("|")
        if len(parts) != len(names):
            raise ValueError(f"The key {text!r} is not of the form {'|'.join(names)}")
        return MultiPartitionKey(dict(zip(names, parts)))

    @property
    def time_dimension(self) -> str | None:
        timed = (n for n, p in self.dimensions.items() if isinstance(p, TimePartitions))
        return next(timed, None)

    @property
    def time(self) -> TimePartitions | None:
        return self.dimensions.get(self.time_dimension)

    def keys_at_cutover(self) -> list[str]:
        return self.combine(
            {n: p.keys_at_cutover() for n, p in self.dimensions.items()}
        )

    def time_key(self, key: str) -> str:
        return self.key(key).keys_by_dimension[self.time_dimension]

    def window(self, key: str) -> TimeWindow:
        return self.time.window(self.time_key(key))

    time_window_for_partition_key = window

    def combine(
        self, given: Mapping[str, Sequence[str]], at: datetime | None = None
    ) -> list[str]:
        """Every key with one of the given parts, and any part in other dimensions."""
        names = sorted(self.dimensions)
        parts = [
            given[name]
            if name in given
            else self.dimensions[name].get_partition_keys(at)
            for name in names
        ]
        return [MultiPartitionKey(dict(zip(names, each))) for each in product(*parts)]

    def get_partition_keys(self, current_time: datetime | None = None) -> list[str]:
        return self.combine({}, current_time)

    def has_partition_key(self, key: str, current_time: datetime | None = None) -> bool:
        return key.count("|") == len(self.dimensions) - 1 and all(
            self.dimensions[name].has_partition_key(part, current_time)
            for name, part in self.key(key).keys_by_dimension.items()
        )
