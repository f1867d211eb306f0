"""Time partitions by cadence, for the project's own code that builds or inspects them."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from include.partitions import TimePartitions
from include.unfinished import Unfinished

DAY_FORMAT = "%Y-%m-%d"


class _ByCron(type):
    """A task's own partitions are plain TimePartitions, so a cadence is recognised by its cron."""

    shape = ".*"

    def __instancecheck__(cls, instance: Any) -> bool:
        if cls.__module__ != __name__:
            return super().__instancecheck__(instance)
        return isinstance(instance, TimePartitions) and bool(
            re.fullmatch(cls.shape, re.sub(r"\d+", "N", instance.cron))
        )


class TimeWindowPartitions(TimePartitions, metaclass=_ByCron):
    def __init__(
        self,
        start: datetime | str,
        fmt: str,
        end: datetime | str | None = None,
        *,
        cron_schedule: str,
        timezone: str | None = None,
        end_offset: int = 0,
        exclusions: Sequence[str | datetime] | None = None,
    ) -> None:
        start, end = (
            datetime.strptime(each, fmt) if isinstance(each, str) else each
            for each in (start, end)
        )
        super().__init__(
            cron_schedule,
            timezone or "UTC",
            fmt,
            start,
            end,
            end_offset,
            exclusions or (),
        )

    def get_cron_schedule(self, *args: Any, **kwargs: Any) -> Unfinished:
        return Unfinished(
            "get_cron_schedule is not translated: a DAG has its schedule already"
        )

    @property
    def cron_schedule(self) -> str:
        return self.cron


class _Cadence(TimeWindowPartitions):
    default_format = DAY_FORMAT
    default_day = 0

    def __init__(
        self,
        start_date: datetime | str,
        end_date: datetime | str | None = None,
        *,
        minute_offset: int = 0,
        hour_offset: int = 0,
        day_offset: int | None = None,
        fmt: str | None = None,
        **rest: Any,
    ) -> None:
        day = self.default_day if day_offset is None else day_offset
        cron = self.template.format(minute=minute_offset, hour=hour_offset, day=day)
        super().__init__(
            start_date, fmt or self.default_format, end_date, cron_schedule=cron, **rest
        )


class HourlyPartitions(_Cadence):
    shape = r"N \* \* \* \*"
    template = "{minute} * * * *"
    default_format = "%Y-%m-%d-%H:%M"


class DailyPartitions(_Cadence):
    shape = r"N N \* \* \*"
    template = "{minute} {hour} * * *"


class WeeklyPartitions(_Cadence):
    shape = r"N N \* \* N"
    template = "{minute} {hour} * * {day}"


class MonthlyPartitions(_Cadence):
    shape = r"N N N \* \*"
    template = "{minute} {hour} {day} * *"
    default_day = 1
