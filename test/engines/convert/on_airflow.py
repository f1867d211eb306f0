"""Imports and serializes converted projects on Airflow, and runs their DAGs."""

import importlib.util
import json
import os
import sys

from airflow.dag_processing.dagbag import DagBag
from airflow.models import dagrun
from airflow.models.asset import AssetEvent
from airflow.serialization.serialized_objects import DagSerialization
from airflow.utils.session import create_session

assert importlib.util.find_spec("dagster") is None
asked = json.load(sys.stdin)
bag = DagBag(os.environ["AIRFLOW__CORE__DAGS_FOLDER"])
for each in bag.dags.values():
    DagSerialization.from_dict(DagSerialization.to_dict(each))
create_run = dagrun.get_or_create_dagrun


def perform(run):
    dag = bag.dags[run["job"]]
    conf = {**run.get("config", {}), **run.get("params", {})}
    if "select" in run:
        conf["asset_selection"] = run["select"]
    is_keyed = type(dag.timetable).__name__ == "CronPartitionTimetable"

    # `dag.test()` has no way to give a run a key, as the scheduler does.
    def create_keyed_run(**arguments):
        created = create_run(**arguments)
        created.partition_key = run.get("key")
        arguments["session"].commit()
        return created

    dagrun.get_or_create_dagrun = create_keyed_run if is_keyed else create_run
    ended = dag.test(run_conf=conf if is_keyed or "key" not in run else {**conf, "partition_key": run["key"]})
    with create_session() as session:
        events = session.query(AssetEvent).filter_by(source_dag_id=dag.dag_id, source_run_id=ended.run_id).all()
        return {
            "succeeded": ended.state == "success",
            "updated": sorted([event.asset.name, event.partition_key or event.extra.get("partition_key", "")] for event in events),
            "extras": {event.asset.name: event.extra for event in events},
        }


runs = [] if bag.import_errors else [perform(run) for run in asked["runs"]]
tasks = {
    f"{dag.dag_id}.{task.task_id}": {
        "retries": task.retries,
        "delay": task.retry_delay.total_seconds(),
        "owner": task.owner,
    }
    for dag in bag.dags.values()
    for task in dag.tasks
}
print("\n" + json.dumps({"errors": bag.import_errors, "tasks": tasks, "runs": runs}), flush=True)
