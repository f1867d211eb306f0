"""Asset events in the shape that the function of an asset sensor reads."""

import json
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from airflow.sdk import Asset, get_current_context

from include import history
from include.keys import AssetKey
from include.run_requests import tick


def with_newest_event(function: Callable[..., Any], asset: Asset) -> Callable[[], Any]:
    """Calls it with the asset's newest event, unless that was handled already."""

    def evaluate() -> Any:
        event = history.newest_event(asset)
        if event is None or tick.cursor == f"event {event.id}":
            return None
        tick.update_cursor(f"event {event.id}")
        return function(_entry(asset, event))

    return evaluate


def monitored_keys() -> list[AssetKey]:
    return list(_inlets())


def latest_event(asset_key: Any) -> SimpleNamespace | None:
    asset = inlet(asset_key)
    event = history.newest_event(asset)
    return event and _entry(asset, event)


def unread_records(asset_key: Any, limit: int | None = None) -> list[SimpleNamespace]:
    """The events that come after the cursor, oldest first."""
    asset = inlet(asset_key)
    read = _positions().get(asset.name, 0)
    unread = [event for event in history.events(asset) if event.id > read]
    return [record_of(asset, event) for event in unread[:limit]]


def latest_unread_records(
    asset_keys: Sequence[Any] | None = None,
) -> dict[AssetKey, SimpleNamespace | None]:
    """Each asset's newest event, or None if the cursor has passed it."""
    records = {}
    for key in asset_keys or monitored_keys():
        asset = inlet(key)
        event = history.newest_event(asset)
        unread = event and event.id > _positions().get(asset.name, 0)
        records[key] = record_of(asset, event) if unread else None
    return records


def latest_unread_by_partition(asset_key: Any) -> dict[str, SimpleNamespace]:
    records = unread_records(asset_key)
    return {record.partition_key: record for record in records if record.partition_key}


def advance_cursor(records: Mapping[AssetKey, SimpleNamespace | None]) -> None:
    read = {
        key.to_user_string(): record.storage_id
        for key, record in records.items()
        if record
    }
    tick.update_cursor(json.dumps({"read": {**_positions(), **read}}))


def advance_all_cursors() -> None:
    advance_cursor(latest_unread_records())


def _positions() -> dict[str, int]:
    return json.loads(tick.cursor or "{}").get("read", {})


def _inlets() -> dict[AssetKey, Asset]:
    inlets = get_current_context()["task"].inlets
    return {AssetKey.from_user_string(asset.name): asset for asset in inlets}


def inlet(asset_key: Any) -> Asset:
    key = AssetKey.from_coercible(asset_key)
    if key not in _inlets():
        raise LookupError(f"Add {key} to this task's inlets to read its events")
    return _inlets()[key]


def record_of(asset: Asset, event: Any) -> SimpleNamespace:
    entry = _entry(asset, event)
    return SimpleNamespace(
        storage_id=event.id,
        event_log_entry=entry,
        asset_key=entry.dagster_event.asset_key,
        partition_key=history.key_of(event),
        asset_materialization=entry.asset_materialization,
        run_id=entry.run_id,
        timestamp=entry.timestamp,
    )


def _entry(asset: Asset, event: Any) -> SimpleNamespace:
    materialization = SimpleNamespace(
        asset_key=AssetKey.from_user_string(asset.name),
        partition=history.key_of(event),
        metadata={
            name: SimpleNamespace(value=value, text=value, data=value, path=value)
            for name, value in (event.extra or {}).items()
        },
    )
    data = SimpleNamespace(materialization=materialization)
    return SimpleNamespace(
        asset_materialization=materialization,
        dagster_event=SimpleNamespace(
            asset_key=materialization.asset_key,
            partition=materialization.partition,
            event_specific_data=data,
            step_materialization_data=data,
        ),
        run_id=event.source_run_id,
        timestamp=event.timestamp.timestamp(),
    )
