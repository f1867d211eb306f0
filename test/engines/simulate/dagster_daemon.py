"""Plays the daemon and the run workers for real Dagster, on a frozen clock.

Every condition is evaluated at every instant at which anything happens, and again 30 seconds later. Dagster alone
decides what is requested. This script only records runs, with the lengths and failures that it is told.
"""

import heapq
import itertools
import json
import runpy
import sys
import warnings
from collections import defaultdict
from datetime import datetime, timezone
from graphlib import TopologicalSorter

import dagster as dg
from dagster._core.events import AssetMaterializationPlannedData, StepMaterializationData
from dagster._core.test_utils import create_run_for_test, freeze_time
from dagster._utils.schedules import schedule_execution_time_iterator

warnings.simplefilter("ignore")
case = json.load(sys.stdin)
defs = runpy.run_path(case["file"])["defs"]
graph = defs.resolve_asset_graph()
instance = dg.DagsterInstance.ephemeral()
INTERVAL = 30_000

queue, order, evaluations = [], itertools.count(), set()
starts = defaultdict(list)
cursor = None


def moment(ms):
    return datetime.fromtimestamp(ms / 1000, timezone.utc)


def later(at, action, *args, phase=0):
    if at < case["to"]:
        heapq.heappush(queue, (at, phase, next(order), action, args))


def evaluate_at(at):
    if at not in evaluations:
        evaluations.add(at)
        later(at, evaluate, at, phase=1)


def notice(at):
    evaluate_at(at)
    evaluate_at(at + INTERVAL)


def record(run, kind, data=None):
    event = dg.DagsterEvent(kind.value, "job", step_key="step" if data else None, event_specific_data=data)
    instance.report_dagster_event(event, run.run_id)


def report(at, key, partition):
    instance.report_runless_asset_event(dg.AssetMaterialization(key, partition=partition))
    notice(at)


def finish(at, run, key, partition, succeeded):
    if succeeded:
        data = StepMaterializationData(dg.AssetMaterialization(key, partition=partition))
        record(run, dg.DagsterEventType.ASSET_MATERIALIZATION, data)
        record(run, dg.DagsterEventType.RUN_SUCCESS)
    else:
        instance.report_run_failed(run)
    notice(at)


def launch(at, selection, partition, automated):
    """Each step gets a run record of its own with the whole selection, so that it can end on its own."""
    ends, broken = {}, set()
    for key in TopologicalSorter({key: graph.get(key).parent_keys & selection - {key} for key in selection}).static_order():
        name, parents = key.to_user_string(), graph.get(key).parent_keys & selection - {key}
        own = partition if graph.get(key).is_partitioned else None
        start = max([at, *(ends[parent] for parent in parents)])
        blocked = bool(parents & broken)
        ends[key] = start if blocked else start // 1000 * 1000 + case["runTime"] + case["lag"] + case["late"].get(name, 0)
        if blocked or name in case["fail"]:
            broken.add(key)
        if automated and not blocked:
            starts[name].append({"at": start, "key": partition})
        run = create_run_for_test(instance, asset_selection=selection, status=dg.DagsterRunStatus.STARTED)
        record(run, dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED, AssetMaterializationPlannedData(key, own))
        later(ends[key], finish, ends[key], run, key, own, key not in broken)
        if name in case["twice"] and key not in broken:
            again = ends[key] + case["twice"][name]
            later(again, report, again, key, own)


def evaluate(at):
    global cursor
    result = dg.evaluate_automation_conditions(defs, instance, evaluation_time=moment(at + 1), cursor=cursor)
    cursor = result.cursor
    runs = defaultdict(set)
    for key in graph.materializable_asset_keys:
        for partition in result.get_requested_partitions(key):
            runs[graph.get(key).partitions_def, partition].add(key)
    for (_, partition), selection in runs.items():
        launch(at, selection, partition, True)
    if runs:
        evaluate_at(at + INTERVAL)
        evaluate_at(at + 2 * INTERVAL)


def tick(at, schedule):
    context = dg.build_schedule_context(scheduled_execution_time=moment(at), repository_def=defs.get_repository_def())
    for request in schedule.evaluate_tick(context).run_requests:
        starts[schedule.name].append({"at": at, "key": request.partition_key})
        selection = set(defs.resolve_job_def(schedule.job_name).asset_layer.executable_asset_keys)
        launch(at, selection, request.partition_key, False)
    notice(at)


def ticks(cron, zone="UTC"):
    instants = (round(each.timestamp() * 1000) for each in schedule_execution_time_iterator(case["from"] / 1000, cron, zone))
    return itertools.takewhile(lambda at: at < case["to"], instants)


with freeze_time(moment(case["from"] - 1000)):
    for node in map(graph.get, graph.toposorted_asset_keys):
        for partition in node.partitions_def.get_partition_keys() if node.is_partitioned else [None]:
            instance.report_runless_asset_event(dg.AssetMaterialization(node.key, partition=partition))

notice(case["from"])
for at in ticks(case["grid"]):
    notice(at)
for update in case["history"]:
    later(update["at"], report, update["at"], dg.AssetKey(update["asset"]), update["partition"])
for schedule in defs.get_repository_def().schedule_defs:
    for at in ticks(schedule.cron_schedule):
        later(at, tick, at, schedule)

while queue:
    at, phase, _, action, args = heapq.heappop(queue)
    with freeze_time(moment(at + phase)):
        action(*args)

print(json.dumps({"starts": starts, "evaluations": len(evaluations)}))
