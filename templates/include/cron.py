"""Cron ticks as Dagster places them, which differs from Airflow around a clock change."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from croniter import croniter

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)


def ticks(
    cron: str, timezone: str, start: datetime, *, reverse: bool = False
) -> Iterator[datetime]:
    """The ticks from `start` inclusive, on the zone's clock.

    Compare them by `timestamp()`: `<` and `==` cannot tell the two passes through an
    autumn hour apart.
    """
    zone, sign = ZoneInfo(timezone), -1 if reverse else 1
    local = start.astimezone(zone)
    clocks_change = (local - DAY).utcoffset() != (local + DAY).utcoffset()
    margin = 2 * HOUR if clocks_change else timedelta(minutes=1)
    walls = croniter(cron, local.replace(tzinfo=None) - sign * margin)
    due = start.timestamp()
    for tick in _on_clock(walls, zone, reverse):
        if sign * (tick.timestamp() - due) >= 0:
            due = tick.timestamp() + sign
            yield tick


def last_tick(cron: str, timezone: str, at: datetime) -> datetime:
    """The newest tick at or before `at`."""
    return next(ticks(cron, timezone, at, reverse=True))


def next_tick(cron: str, timezone: str, after: datetime) -> datetime:
    """The first tick later than `after`."""
    later = ticks(cron, timezone, after)
    return next(tick for tick in later if tick.timestamp() > after.timestamp())


def covers_every_hour(cron: str) -> bool:
    return croniter(cron).expanded[1] == ["*"]


def _on_clock(walls: croniter, zone: ZoneInfo, reverse: bool) -> Iterator[datetime]:
    """Turns the matching clock readings into instants, in order."""
    minutes, hours, days, months, _ = walls.expanded
    every_hour = hours == ["*"]
    at_most_daily = (
        len(minutes) == len(hours) == len(days) == 1
        and minutes != ["*"]
        and months == ["*"]
    )
    other_pass: list[datetime] = []
    while True:
        wall = walls.get_prev(datetime) if reverse else walls.get_next(datetime)
        first, second = wall.replace(tzinfo=zone), wall.replace(tzinfo=zone, fold=1)
        doubled = first.timestamp() < second.timestamp()
        skipped = first.timestamp() > second.timestamp()
        if doubled and every_hour:
            yield second if reverse else first
            other_pass.append(first if reverse else second)
            continue
        yield from other_pass
        other_pass.clear()
        # Dagster expects clocks to change between 01:00 and 04:00.
        expected = 1 <= wall.hour <= 3
        if doubled:
            yield second if expected or not at_most_daily else first
        elif not skipped:
            yield first
        elif expected and not every_hour:
            gap_end = first.replace(minute=0) + (first + HOUR).dst()
            yield gap_end.replace(fold=int(at_most_daily))
        elif not every_hour:
            yield first
