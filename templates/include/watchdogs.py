"""Freshness checks that run on their own clock, so they notice when nothing runs.

A stale asset fails its task. A warning is logged and skips the task, which leaves the
run green: `on_skipped_callback` can pass it on.
"""

import logging
from datetime import datetime, timedelta
from typing import Any, NoReturn

from airflow.sdk import Asset, XComArg, task

from include import history
from include.cron import last_tick
from include.exceptions import AirflowFailException, AirflowSkipException

log = logging.getLogger(__name__)

#: Of include/partitions.py, which not every project has.
TimePartitions = Any


def fresh_within(
    asset: Asset,
    *,
    fail_after: timedelta,
    warn_after: timedelta | None = None,
    warn_only: bool = False,
    cutover: datetime | None = None,
    task_id: str,
) -> XComArg:
    @task(task_id=task_id, inlets=[asset])
    def check() -> None:
        updated = _last_update(asset, cutover)
        age = history.now() - updated
        if age >= min(fail_after, warn_after or fail_after):
            only_warn = warn_only or age < fail_after
            _report(f"{asset.name} has not been updated since {updated}", only_warn)

    return check()


def fresh_by_deadline(
    asset: Asset,
    *,
    cron: str,
    timezone: str,
    lower_bound: timedelta,
    warn_only: bool = False,
    cutover: datetime | None = None,
    task_id: str,
) -> XComArg:
    """The asset must be no older than `lower_bound` before the last deadline."""

    @task(task_id=task_id, inlets=[asset])
    def check() -> None:
        deadline = last_tick(cron, timezone, history.now())
        oldest = deadline.timestamp() - lower_bound.total_seconds()
        if _last_update(asset, cutover).timestamp() < oldest:
            _report(f"{asset.name} missed its deadline of {deadline}", warn_only)

    return check()


def partition_by_deadline(
    asset: Asset,
    *,
    partitions: TimePartitions,
    cron: str,
    timezone: str,
    warn_only: bool = False,
    cutover: datetime | None = None,
    task_id: str,
) -> XComArg:
    """The last partition that existed at the last deadline must be there."""

    @task(task_id=task_id, inlets=[asset])
    def check() -> None:
        deadline = last_tick(cron, timezone, history.now())
        key = partitions.get_last_partition_key(deadline)
        inherited = _watched_since(asset, cutover)
        if key is None or partitions.has_partition_key(key, inherited):
            return
        if key not in history.keys_of(history.events(asset, since=inherited)):
            _report(f"{asset.name} {key} missed its deadline of {deadline}", warn_only)

    return check()


def _watched_since(asset: Asset, cutover: datetime | None) -> datetime:
    """Airflow has no events for Dagster's work, so the asset counts as fresh till then."""
    return cutover or history.pinned_instant(f"watched_since.{asset.name}", history.now)


def _last_update(asset: Asset, cutover: datetime | None) -> datetime:
    event = history.newest_event(asset)
    if event and not cutover and not history.by_hand(event):
        return event.timestamp
    since = _watched_since(asset, cutover)
    return max(since, event.timestamp) if event else since


def _report(message: str, only_warn: bool) -> NoReturn:
    if only_warn:
        log.warning(message)
        raise AirflowSkipException(message)
    raise AirflowFailException(message)
