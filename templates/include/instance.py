"""What code once asked Dagster's instance about its own run, and about the events of its inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from types import SimpleNamespace
from typing import Any

from include import current, history
from include.config import run_config
from include.materializations import inlet, record_of

_ADDED_TAGS = "added_run_tags"


def run(run_id: str) -> SimpleNamespace:
    context = current.step().context
    added = [
        context["ti"].xcom_pull(task_ids=task_id, key=_ADDED_TAGS, map_indexes=-1)
        for task_id in context["dag"].task_dict
    ]
    tags = {
        key: value
        for each in [current.run_tags(), *added]
        for key, value in (each or {}).items()
    }
    return SimpleNamespace(
        run_id=run_id,
        job_name=current.job_name(),
        tags=tags,
        run_config=run_config(),
    )


def run_stats(run_id: str) -> SimpleNamespace:
    started = current.step().context["dag_run"].start_date.timestamp()
    return SimpleNamespace(
        run_id=run_id, start_time=started, launch_time=started, end_time=None
    )


def add_run_tags(run_id: str, new_tags: Mapping[str, str]) -> None:
    """A run has no tags in Airflow. These are kept in XCom, for `run` to find, and steer nothing."""
    ti = current.step().context["ti"]
    before = (
        ti.xcom_pull(task_ids=ti.task_id, key=_ADDED_TAGS, map_indexes=ti.map_index)
        or {}
    )
    ti.xcom_push(_ADDED_TAGS, {**before, **new_tags})


class EventType(Enum):
    ASSET_MATERIALIZATION = "ASSET_MATERIALIZATION"


@dataclass
class EventFilter:
    event_type: EventType
    asset_key: Any
    asset_partitions: Sequence[str] | None = None


def event_records(
    event_records_filter: EventFilter, limit: int | None = None, ascending: bool = False
) -> list[Any]:
    """Events of one of the task's inlets. Finding none is an error, since Dagster's events are not in Airflow."""
    asset = inlet(event_records_filter.asset_key)
    keys = event_records_filter.asset_partitions
    events = [
        event
        for event in history.events(asset)
        if not keys or history.key_of(event) in keys
    ]
    if not events and not history.never_materialized(asset):
        raise LookupError(
            f"Airflow has no event for {asset.name} {keys or ''}: run its producer here first"
        )
    return [
        record_of(asset, event)
        for event in (events if ascending else events[::-1])[:limit]
    ]
