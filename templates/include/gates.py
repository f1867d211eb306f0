"""Leading tasks that hold back or skip a run. A run started by hand passes them all."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from time import sleep
from typing import Any, Literal

from airflow.sdk import Asset, XComArg, get_current_context, task

from include import history
from include.cron import last_tick, next_tick
from include.exceptions import (
    AirflowFailException,
    AirflowRescheduleException,
    AirflowSkipException,
)
from include.history import now, started_by_hand
from include.runs import run_key

log = logging.getLogger(__name__)

#: Of include/partitions.py and include/mappings.py, which not every project has.
Partitions = PartitionMapping = Any

POKE_INTERVAL = timedelta(seconds=30)
#: How long before the next tick a run looks for the last time.
LAST_LOOK = timedelta(seconds=5)
#: Airflow fails a task that is due again before the scheduler has seen its worker exit.
SHORTEST_RESCHEDULE = timedelta(seconds=10)


@dataclass
class Dep:
    """An upstream asset. With `partitions`, only the keys that the run reads count."""

    asset: Asset
    partitions: Partitions | None = None
    mapping: PartitionMapping | None = None

    def parents(self, own: Partitions | None) -> list[str]:
        """The keys that the run reads. As in Dagster, only those that exist count."""
        return self.mapping.find(own and run_key(), self.partitions, own).keys


def updated_since_tick(
    deps: Sequence[Dep],
    *,
    cron: str,
    timezone: str,
    partitions: Partitions | None = None,
    enough: Sequence[Sequence[str]] = (),
    on_timeout: Literal["skip", "fail"] = "skip",
    task_id: str = "deps-updated",
) -> XComArg:
    """Waits for every dep to update after the tick, until just before the next one.

    With `enough`, it takes only all the deps of any one of those groups of asset names.
    """

    def updated(dep: Dep, tick: datetime, following: datetime) -> bool:
        found = history.events(dep.asset, since=tick)
        keys = history.keys_of(e for e in found if e.timestamp < following)
        if dep.partitions is None:
            return bool(keys)
        return not keys.isdisjoint(dep.parents(partitions))

    def awaited(tick: datetime, following: datetime) -> list[str]:
        waiting = [d.asset.name for d in deps if not updated(d, tick, following)]
        return [] if any(set(g).isdisjoint(waiting) for g in enough) else waiting

    @task.sensor(task_id=task_id, inlets=_assets(deps), mode="reschedule")
    def guard() -> bool:
        if started_by_hand():
            return True
        tick = last_tick(cron, timezone, _run().run_after)
        following = _utc(next_tick(cron, timezone, tick))
        waiting = awaited(tick, following)
        left = following - LAST_LOOK - now()
        if waiting and timedelta(0) < left < SHORTEST_RESCHEDULE:
            sleep(left.total_seconds())
            waiting = awaited(tick, following)
        if not waiting:
            return True
        message = f"Not updated since {tick}: {', '.join(waiting)}"
        if left < SHORTEST_RESCHEDULE:
            stop = (
                AirflowFailException if on_timeout == "fail" else AirflowSkipException
            )
            raise stop(message)
        log.info(message)
        raise AirflowRescheduleException(
            min(now() + POKE_INTERVAL, following - LAST_LOOK)
        )

    return guard()


def deps_present(
    deps: Sequence[Dep],
    *,
    partitions: Partitions | None = None,
    cutover: datetime | None = None,
    task_id: str = "deps-present",
) -> XComArg:
    """Skips the run while a dep is missing. Its arrival starts another run."""

    @task(task_id=task_id, inlets=_assets(deps))
    def guard() -> None:
        if started_by_hand():
            return
        missing = [name for dep in deps for name in _missing(dep, partitions, cutover)]
        if missing:
            raise AirflowSkipException(f"Missing: {', '.join(missing[:20])}")

    return guard()


def still_missing(
    own: Dep,
    *,
    partitions: Partitions | None = None,
    cutover: datetime | None = None,
    task_id: str = "still-missing",
) -> XComArg:
    """Skips the run if this DAG's own asset, or the run's key of it, is there already."""

    @task(task_id=task_id, inlets=[own.asset])
    def guard() -> None:
        if not started_by_hand() and not _missing(own, partitions, cutover):
            raise AirflowSkipException(f"{own.asset.name} is there already")

    return guard()


def earlier_keys(
    dep: Dep,
    *,
    partitions: Partitions,
    cutover: datetime | None = None,
    task_id: str = "earlier-keys",
) -> XComArg:
    """Holds the run until the earlier keys that it reads are there. Fails after a week."""

    @task.sensor(
        task_id=task_id,
        inlets=[dep.asset],
        mode="reschedule",
        poke_interval=POKE_INTERVAL,
        timeout=timedelta(days=7),
        max_active_tis_per_dag=1,
    )
    def guard() -> bool:
        if started_by_hand():
            return True
        if _among_first_runs(dep):
            # They look in any order. The earliest must be known before one may pass.
            start = _first_airflow_window(dep, partitions, cutover)
            history.pin_no_later(_fills_from(dep), start)
            return False
        missing = _missing(dep, partitions, cutover)
        if missing:
            log.info("Waiting for %s", ", ".join(missing))
        return not missing

    return guard()


def in_latest_window(
    partitions: Partitions,
    *,
    lookback: timedelta | None = None,
    task_id: str = "in-latest-window",
) -> XComArg:
    """Skips every key but the last that exists, or those within the look-back."""

    @task(task_id=task_id)
    def guard() -> None:
        if started_by_hand():
            return
        last = partitions.last_window(_run().run_after)
        recent = last and partitions.keys_between(
            last.end - lookback if lookback else last.start, last.end
        )
        # One part of a key with several dimensions is its time.
        if set(run_key().split("|")).isdisjoint(recent or ()):
            raise AirflowSkipException(f"{run_key()} is not the latest partition")

    return guard()


def not_run_together(
    dag_ids: Sequence[str],
    *,
    assets: Sequence[Asset] = (),
    task_id: str = "not-run-together",
) -> XComArg:
    """Skips a run caused only by DAGs that have updated this DAG's assets themselves.

    `assets` are those of a plain asset schedule. A second update of one, while a run is
    already due, starts no other run and is not among this run's triggering events.
    """

    @task(task_id=task_id, inlets=list(assets))
    def guard() -> None:
        triggers = get_current_context()["triggering_asset_events"].values()
        causes = [event for events in triggers for event in events]
        if not causes:
            return
        first = min(event.timestamp for event in causes)
        causes += [
            event
            for asset in assets
            for event in history.events(asset, since=first)
            if event.timestamp <= _run().start_date
        ]
        sources = {event.source_dag_id for event in causes}
        if sources <= set(dag_ids):
            raise AirflowSkipException(f"Already updated by {', '.join(sources)}")

    return guard()


def _missing(dep: Dep, own: Partitions | None, cutover: datetime | None) -> list[str]:
    name, fresh_start = dep.asset.name, history.never_materialized(dep.asset)
    if dep.partitions is None:
        return [name] if fresh_start and not history.newest_event(dep.asset) else []
    keys = dep.parents(own)
    if not fresh_start:
        keys = _left_to_airflow(keys, dep, own, cutover)
    since = _earliest_event(dep.partitions, keys)
    done = history.keys_of(history.events(dep.asset, since)) if keys else ()
    return [f"{name} {key}" for key in keys if key not in done]


def _earliest_event(partitions: Partitions, keys: list[str]) -> datetime | None:
    """A bound that saves reading all history: no key is filled before it exists."""
    if keys and partitions.time is partitions:
        start = min((partitions.window(k).start for k in keys), key=datetime.timestamp)
        return partitions.shift(start, -max(partitions.end_offset, 0))
    return None


def _left_to_airflow(
    keys: list[str], dep: Dep, own: Partitions | None, cutover: datetime | None
) -> list[str]:
    """Airflow has no events for what Dagster filled, so those keys count as present."""
    partitions = dep.partitions
    if partitions.time is None:
        variable = f"keys_at_cutover.{dep.asset.name}"
        inherited = set(history.pinned(variable, partitions.keys_at_cutover))
        return [key for key in keys if key not in inherited]
    start = history.pinned_instant(
        _fills_from(dep),
        lambda: _first_airflow_window(dep, own, cutover),
    ).timestamp()
    return [key for key in keys if partitions.window(key).start.timestamp() >= start]


def _fills_from(dep: Dep) -> str:
    return f"airflow_fills_from.{dep.asset.name}"


def _among_first_runs(dep: Dep) -> bool:
    """Whether this guard has only just made its first check, with other runs under way."""
    if dep.partitions.time is None:
        return False
    first_check = history.pinned_instant(f"guarded_since.{dep.asset.name}", now)
    if now() >= first_check + POKE_INTERVAL:
        return False
    ti = get_current_context()["ti"]
    return ti.get_dr_count(dag_id=ti.dag_id, states=["queued", "running"]) > 1


def _first_airflow_window(
    dep: Dep, own: Partitions | None, cutover: datetime | None
) -> datetime:
    """Where Airflow took over from Dagster, by the best evidence there is."""
    events = (e for e in history.events(dep.asset) if not history.by_hand(e))
    if first := next(filter(None, map(history.key_of, events)), None):
        return dep.partitions.window(first).start
    if own and own.time and not (cutover and cutover <= now()):
        return own.window(run_key()).start
    time = dep.partitions.time
    last = time.last_window(min(cutover or now(), now()))
    return last.end if last else time.start


def _assets(deps: Sequence[Dep]) -> list[Asset]:
    return [dep.asset for dep in deps]


def _run() -> Any:
    return get_current_context()["dag_run"]


def _utc(at: datetime) -> datetime:
    return at.astimezone(timezone.utc)
