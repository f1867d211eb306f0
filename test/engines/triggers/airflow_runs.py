"""The runs that generated DAGs get over a span, as the scheduler sees them, with the keys that their tasks would fill."""

import json
import logging
import sys
from types import SimpleNamespace

import pendulum
import structlog
from airflow.dag_processing.dagbag import DagBag
from airflow.sdk.exceptions import AirflowSkipException
from airflow.sdk.execution_time.context import set_current_context
from airflow.serialization.serialized_objects import DagSerialization
from airflow.timetables.base import TimeRestriction

from include.runs import KEY_TASK, KEYS_TASK, find_key

asked = json.load(sys.stdin)
start, end = (pendulum.from_timestamp(asked[edge] / 1000) for edge in ("from", "to"))
bag = DagBag(asked["folder"])
assert not bag.import_errors, bag.import_errors
structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))


def keys_of(dag, info):
    """Runs the leading tasks that choose keys, which need nothing of Airflow but the context."""
    results = {}
    run = SimpleNamespace(
        partition_key=info.partition_key,
        conf={},
        run_after=info.run_after,
        logical_date=info.logical_date,
        data_interval_start=info.data_interval and info.data_interval.start,
    )
    ti = SimpleNamespace(id=object(), map_index=-1, xcom_pull=lambda task_ids, **_: results.get(task_ids))
    with set_current_context({"dag": dag, "dag_run": run, "ti": ti}):
        try:
            for task_id in (KEY_TASK, KEYS_TASK):
                if task_id in dag.task_dict:
                    results[task_id] = dag.task_dict[task_id].python_callable()
                    ti.id = object()
        except AirflowSkipException:
            return []
        return results.get(KEYS_TASK) or [find_key()]


def scheduled(dag, stored):
    # An interval's run comes at its end, so the first one of the span began before it.
    earliest = stored.start_date or start.subtract(days=40)
    restriction, info = TimeRestriction(earliest, stored.end_date, catchup=True), None
    while info := stored.timetable.next_dagrun_info_v2(last_dagrun_info=info, restriction=restriction):
        if info.run_after >= end:
            return
        if info.run_after >= start:
            yield from ({"at": info.run_after.timestamp() * 1000, "key": key} for key in keys_of(dag, info))


def describe(dag):
    stored = DagSerialization.from_dict(json.loads(json.dumps(DagSerialization.to_dict(dag))))
    wanted = asked["backfills"][dag.dag_id]
    backfill = wanted and stored.iter_dagrun_infos_between(*map(pendulum.parse, wanted))
    at_unpause = stored.next_dagrun_info(last_automated_run_info=None)
    return {
        "runs": list(scheduled(dag, stored)),
        "backfill": backfill and [info.partition_key for info in backfill],
        "paused": dag.is_paused_upon_creation,
        "firesAtUnpause": bool(at_unpause and at_unpause.run_after < began),
    }


began = pendulum.now()
print(json.dumps({dag_id: describe(bag.dags[dag_id]) for dag_id in asked["backfills"]}))
