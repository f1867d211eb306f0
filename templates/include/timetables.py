"""For schedules whose keys Airflow's own `CronPartitionTimetable` would get wrong."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

import pendulum
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable
from airflow.utils.types import DagRunType

from include.cron import last_tick, next_tick, ticks
from include.partitions import TimePartitions, TimeWindow, elapsed
from include.serialization import decode, encode


class LastPartitionTimetable(Timetable):
    """At each tick of `cron`, one run for the last partition that exists.

    A tick makes no run before the first partition, nor when the end date or an exclusion
    would make it repeat a key. With `skip_excluded`, the ticks that exclusions drop are
    instead those whose newest window is excluded.
    """

    partitioned = True

    def __init__(
        self, cron: str, *, partitions: TimePartitions, skip_excluded: bool = False
    ) -> None:
        self.cron = cron
        self.partitions = partitions
        self.skip_excluded = skip_excluded

    @property
    def summary(self) -> str:
        return self.cron

    def serialize(self) -> dict[str, Any]:
        return {
            "cron": self.cron,
            "partitions": encode(self.partitions),
            "skip_excluded": self.skip_excluded,
        }

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> "LastPartitionTimetable":
        return cls(**{name: decode(value) for name, value in data.items()})

    def next_dagrun_info_v2(
        self, *, last_dagrun_info: DagRunInfo | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        zone, partitions = self.partitions.timezone, self.partitions
        final = partitions.end and next(partitions.windows_before(partitions.end))
        start = self._earliest_tick(last_dagrun_info, restriction)
        for tick in ticks(self.cron, zone, start):
            if restriction.latest and restriction.latest.timestamp() < tick.timestamp():
                return None
            window = partitions.last_window(tick)
            if window and self._runs(tick, window):
                return self._run(window, run_after=tick)
            if final and (window == final or final.start < partitions.start):
                return None

    def iter_partition_dagrun_infos(
        self, *, earliest: datetime, latest: datetime
    ) -> Iterator[DagRunInfo]:
        """For a backfill: the partitions that start between two readings of the clock."""
        first, last = map(self.localize_partition_datetime, (earliest, latest))
        newest = self.partitions.last_window()
        if newest is None:
            return
        start = max(first, self.partitions.start, key=datetime.timestamp)
        for window in self.partitions.windows_from(start):
            beyond = window.start.replace(tzinfo=None) > last.replace(tzinfo=None)
            if beyond or window.start.timestamp() > newest.start.timestamp():
                return
            yield self._run(window, run_after=window.start)

    def localize_partition_datetime(self, dt: datetime) -> datetime:
        return datetime(*dt.timetuple()[:6], tzinfo=self.partitions.start.tzinfo)

    def infer_manual_data_interval(self, *, run_after: datetime) -> DataInterval:
        return DataInterval.exact(run_after)

    def generate_run_id(
        self, *, run_type: DagRunType, run_after: datetime, **extra: Any
    ) -> str:
        # A backfill's run can share its instant with an earlier run.
        return run_type.generate_run_id(
            suffix=f"{run_after.isoformat()}__{uuid4().hex[:8]}"
        )

    def _decode_partition_date(self, partition_key: str) -> datetime:
        return _utc(self.partitions.window(partition_key).start)

    def _earliest_tick(
        self, last: DagRunInfo | None, restriction: TimeRestriction
    ) -> datetime:
        now, zone = pendulum.now("UTC"), self.partitions.timezone
        bounds = [restriction.earliest] if restriction.earliest else []
        if last:
            bounds.append(next_tick(self.cron, zone, last.run_after))
        if not bounds:
            return now  # The first unpausing starts nothing.
        if not restriction.catchup:
            bounds.append(last_tick(self.cron, zone, now))
        return max(bounds, key=lambda each: each.timestamp())

    def _runs(self, tick: datetime, window: TimeWindow) -> bool:
        partitions = self.partitions
        if not (partitions.end or partitions.exclusions):
            return True
        if self.skip_excluded and partitions.newest_is_excluded(tick):
            return False
        exclusions = partitions.exclusions if self.skip_excluded else ()
        newest = replace(partitions, end=None, exclusions=exclusions).last_window(tick)
        just_before = elapsed(tick, timedelta(seconds=-1))
        previous = last_tick(self.cron, partitions.timezone, just_before)
        return window == newest or window != partitions.last_window(previous)

    def _run(self, window: TimeWindow, *, run_after: datetime) -> DagRunInfo:
        return DagRunInfo(
            run_after=_utc(run_after),
            data_interval=None,
            partition_date=_utc(window.start),
            partition_key=self.partitions.key_of(window),
        )


def _utc(at: datetime) -> pendulum.DateTime:
    return pendulum.from_timestamp(at.timestamp())
