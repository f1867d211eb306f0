"""The partition key of the running task."""

from typing import Any

from airflow.sdk import Asset, get_current_context

#: The leading tasks that choose keys for a run which the scheduler gave none.
#: No op's name has a dash, so these ids are never taken.
KEY_TASK, KEYS_TASK = "choose-key", "choose-keys"

_chosen: dict[tuple[Any, str], Any] = {}


def given_key() -> str | None:
    """The key that the run was started with."""
    run = get_current_context()["dag_run"]
    return getattr(run, "partition_key", None) or (run.conf or {}).get("partition_key")


def find_key() -> str | None:
    ti = get_current_context()["ti"]
    if ti.map_index >= 0 and (keys := _result_of(KEYS_TASK)):
        return keys[ti.map_index]
    return _result_of(KEY_TASK) or given_key()


def has_run_key() -> bool:
    return find_key() is not None


def run_key() -> str:
    key = find_key()
    if key is None:
        raise ValueError(
            'This DAG is partitioned: start it with {"partition_key": "..."} as its conf'
        )
    return key


def record_key(*assets: Asset, key: str | None = None) -> None:
    """Puts the task's key on the events of these outlets."""
    key = key or run_key()
    for asset in assets:
        event = get_current_context()["outlet_events"][asset]
        if hasattr(event, "add_partitions"):
            event.add_partitions(key)
        else:  # Before Airflow 3.3.
            event.extra["partition_key"] = key


def _result_of(task_id: str) -> Any:
    context = get_current_context()
    ti = context["ti"]
    if task_id not in context["dag"].task_dict:
        return None
    if (ti.id, task_id) not in _chosen:
        _chosen[ti.id, task_id] = ti.xcom_pull(task_ids=task_id, map_indexes=-1)
    return _chosen[ti.id, task_id]
