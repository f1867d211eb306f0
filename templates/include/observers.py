"""Watches sources outside Airflow. An asset gets an event only when its version changes."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from airflow.sdk import Asset, TaskGroup, get_current_context, task

from include import history
from include.exceptions import AirflowSkipException
from include.keys import AssetKey
from include.results import DataVersion, as_json
from include.runs import record_key


class DataVersionsByPartition(NamedTuple):
    data_versions_by_partition: Mapping[str, DataVersion | str]


def observe(
    function: Callable[[], Any], *, outlets: Sequence[Asset], task_id: str
) -> TaskGroup:
    """The last version is in the newest event's `extra`, so there is no other state."""

    @task(inlets=list(outlets))
    def versions() -> list[dict[str, Any]]:
        returned = function()
        several = inspect.isgenerator(returned) or type(returned) in (list, tuple)
        results = returned if several else [returned]
        return [_observation(each, outlets) for each in results if each is not None]

    def changed(asset: Asset) -> Callable[..., Any]:
        name = AssetKey.from_user_string(asset.name).to_python_identifier()

        # One at a time, so that each compares with what the one before has emitted.
        @task(
            task_id=f"{name}-changed",
            inlets=[asset],
            outlets=[asset],
            max_active_tis_per_dag=1,
        )
        def emit(observations: list[dict[str, Any]]) -> None:
            _emit(asset, [o["extra"] for o in observations if o["asset"] == asset.name])

        return emit

    with TaskGroup(task_id) as group:
        found = versions()
        for asset in outlets:
            changed(asset)(found)
    return group


def observed_keys() -> set[AssetKey]:
    inlets = get_current_context()["task"].inlets
    return {AssetKey.from_user_string(asset.name) for asset in inlets}


def observed_key() -> AssetKey:
    [key] = observed_keys()
    return key


def _observation(result: Any, outlets: Sequence[Asset]) -> dict[str, Any]:
    if key := getattr(result, "asset_key", None):
        name = AssetKey.from_coercible(key).to_user_string()
    else:
        [name] = (asset.name for asset in outlets)
    if isinstance(result, DataVersion):
        extra = {"data_version": result.value}
    elif isinstance(result, DataVersionsByPartition):
        by_key = result.data_versions_by_partition.items()
        extra = {"data_versions": {k: getattr(v, "value", v) for k, v in by_key}}
    else:
        version = result.data_version and result.data_version.value
        extra = {**as_json(result.metadata or {}), "data_version": version}
    return {"asset": name, "extra": extra}


def _emit(asset: Asset, observed: list[dict[str, Any]]) -> None:
    if not observed:
        raise AirflowSkipException(f"{asset.name} was not observed")
    outlet = get_current_context()["outlet_events"][asset]
    event = history.newest_event(asset)
    before, extra = (event and event.extra) or {}, observed[-1]
    if "data_versions" in extra:
        known = before.get("data_versions", {})
        new = [k for k, v in extra["data_versions"].items() if known.get(k) != v]
        for key in new:
            record_key(asset, key=key)
        extra = {"data_versions": {**known, **extra["data_versions"]}}
        if not hasattr(outlet, "add_partitions"):  # Before Airflow 3.3.
            extra["partition_keys"] = new
    else:
        # With no version to compare, as when only freshness is reported, all is news.
        new = not extra["data_version"] or extra["data_version"] != before.get(
            "data_version"
        )
    if not new:
        raise AirflowSkipException(f"{asset.name} has not changed")
    outlet.extra.update(extra)
