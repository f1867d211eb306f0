"""Loads deployments as Airflow does, and describes their DAGs. Input: {"folders": [...], "from": ms, "runs": n}."""

import json
import sys
from pathlib import Path

import pendulum
from airflow.dag_processing.dagbag import DagBag
from airflow.sdk import Asset, AssetAlias, AssetAny
from airflow.serialization.encoders import coerce_to_core_timetable
from airflow.serialization.serialized_objects import DagSerialization
from airflow.timetables.base import TimeRestriction

request = json.load(sys.stdin)


def asset(item):
    if hasattr(item, "name") and hasattr(item, "uri"):
        return f"{item.name} at {item.uri}"
    if isinstance(item, AssetAlias):
        return f"alias {item.name}"
    return f"ref {getattr(item, 'name', None) or item.uri}"


def condition(item):
    if not hasattr(item, "objects"):
        return asset(item)
    kind = "any" if isinstance(item, AssetAny) else "all"
    operands = []
    for inner in map(condition, item.objects):
        operands += inner[kind] if isinstance(inner, dict) and kind in inner else [inner]
    return operands[0] if len(operands) == 1 else {kind: operands}


def runs(dag):
    timetable, last, found = coerce_to_core_timetable(dag.timetable), None, []
    start = pendulum.from_timestamp(request["from"] / 1000)
    end = dag.end_date and pendulum.instance(dag.end_date)
    while timetable.periodic and len(found) < request["runs"]:
        last = timetable.next_dagrun_info_v2(last_dagrun_info=last, restriction=TimeRestriction(start, end, True))
        if not last:
            break
        found.append({"at": int(last.run_after.timestamp() * 1000), "key": last.partition_key})
    return found


def describe(dag):
    DagSerialization.from_dict(DagSerialization.to_dict(dag))
    waits = getattr(dag.timetable, "asset_condition", None)
    return {
        "waitsOn": condition(waits) if isinstance(waits, Asset) or hasattr(waits, "objects") else None,
        "keyedAssets": type(dag.timetable).__name__ == "PartitionedAssetTimetable",
        "runs": runs(dag),
        "catchup": dag.catchup,
        "startDate": dag.start_date and int(dag.start_date.timestamp() * 1000),
        "tasks": {
            task.task_id: {"after": sorted(task.upstream_task_ids), "outlets": [asset(each) for each in task.outlets]}
            for task in dag.tasks
        },
    }


def load(folder):
    path, modules = list(sys.path), set(sys.modules)
    sys.path[:0] = [folder, f"{folder}/dags"]
    try:
        bag = DagBag(f"{folder}/dags")
        errors = [text.strip().splitlines()[-1] for text in bag.import_errors.values()]
        return {"errors": errors, "dags": {name: describe(dag) for name, dag in bag.dags.items()}}
    except Exception as error:
        return {"errors": [repr(error)], "dags": {}}
    finally:
        sys.path[:] = path
        for name in set(sys.modules) - modules:
            if Path(getattr(sys.modules[name], "__file__", None) or "/").is_relative_to(folder):
                del sys.modules[name]


print(json.dumps([load(folder) for folder in request["folders"]]))
