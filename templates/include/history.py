"""What Airflow's asset events say of an asset, and what is taken as Dagster's work."""

from collections.abc import Callable, Iterable
from datetime import datetime, timezone
from typing import Any

from airflow.sdk import Asset, get_current_context

from include import variables


def events(asset: Asset, since: datetime | None = None) -> list[Any]:
    """The events of one of the running task's inlets, oldest first."""
    found = get_current_context()["inlet_events"][asset]
    if since and hasattr(found, "after"):  # Airflow 3.2 can filter on the server.
        found = found.after(since.isoformat())
    recent = (
        e for e in found if not since or e.timestamp.timestamp() >= since.timestamp()
    )
    return sorted(recent, key=lambda event: event.timestamp)


def newest_event(asset: Asset) -> Any | None:
    found = get_current_context()["inlet_events"][asset]
    if hasattr(found, "limit"):
        found = found.ascending(False).limit(1)
    return max(found, key=lambda event: event.timestamp, default=None)


def key_of(event: Any) -> str | None:
    key = getattr(event, "partition_key", None)
    return key or (event.extra or {}).get("partition_key")


def keys_of(found: Iterable[Any]) -> set[str | None]:
    """Before Airflow 3.3, one observation's event stands for all the keys it found changed."""
    return {
        key
        for event in found
        for key in (event.extra or {}).get("partition_keys") or [key_of(event)]
    }


def by_hand(event: Any) -> bool:
    """Such an event can come from a trial, while Dagster is still in charge."""
    return (event.source_run_id or "").startswith(("manual__", "backfill__"))


def started_by_hand() -> bool:
    run_type = get_current_context()["dag_run"].run_type
    return run_type not in ("scheduled", "asset_triggered")


def now() -> datetime:
    return datetime.now(timezone.utc)


def never_materialized(asset: Asset) -> bool:
    """Whether the asset is one that Dagster is known not to have produced."""
    return asset.name in variables.read("never_materialized", [])


def pinned(variable: str, first_value: Callable[[], Any]) -> Any:
    """A value that is worked out once, and then kept in a Variable as JSON.

    A run by hand keeps nothing: it can be a trial, long before the cutover.
    """
    value = variables.read(variable)
    if value is None:
        value = first_value()
        if not started_by_hand():
            variables.write(variable, value)
    return value


def pinned_instant(variable: str, first_value: Callable[[], datetime]) -> datetime:
    return datetime.fromisoformat(pinned(variable, lambda: first_value().isoformat()))


def pin_no_later(variable: str, instant: datetime) -> None:
    if instant.timestamp() < pinned_instant(variable, lambda: instant).timestamp():
        variables.write(variable, instant.isoformat())
