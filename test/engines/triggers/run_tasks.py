"""Runs single tasks of generated DAGs, with Variables and asset events in memory and no scheduler."""

import json
import sys
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace
from unittest.mock import patch

from airflow.dag_processing.dagbag import DagBag
from airflow.sdk.exceptions import AirflowRuntimeError
from airflow.sdk.execution_time.context import set_current_context
from variable_server import VariableServer

asked = json.load(sys.stdin)
bag = DagBag(asked["folder"])
assert not bag.import_errors, bag.import_errors
NOW = datetime.now(timezone.utc)
server = VariableServer()
variables = server.values


def event(given):
    return SimpleNamespace(
        timestamp=NOW - timedelta(seconds=given.get("age", 0)),
        partition_key=given.get("key"),
        extra=given.get("extra", {}),
        source_dag_id=given.get("from"),
        source_run_id="scheduled__1",
    )


class Inlets:
    """As in Airflow, a task can read the events of its own inlets only."""

    def __init__(self, task, events):
        self.inlets = {asset.name: asset for asset in task.inlets}
        self.events = events

    def __getitem__(self, asset):
        name = self.inlets[asset.name].name
        return [event(e) for e in self.events if e["asset"] == name]


def call(step, task_id, *arguments):
    dag, events, pushed = bag.dags[step["dag"]], step.get("events", []), {}
    task = dag.get_task(task_id)
    run = SimpleNamespace(
        run_id=step.get("run", "run"),
        run_type=step.get("type", "scheduled"),
        run_after=NOW,
        start_date=NOW,
        logical_date=None,
        partition_key=step.get("key"),
        conf=step.get("conf"),
    )
    context = {
        "dag": dag,
        "task": task,
        "dag_run": run,
        "ti": SimpleNamespace(
            id=id(step),
            dag_id=dag.dag_id,
            map_index=-1,
            xcom_push=pushed.__setitem__,
            get_dr_count=lambda dag_id, states: step.get("activeRuns", 1),
        ),
        "outlet_events": dict.fromkeys(task.outlets, SimpleNamespace(extra=pushed)),
        "inlet_events": Inlets(task, events),
        "triggering_asset_events": {"all": [event(e) for e in events if e.get("triggers")]},
    }
    with set_current_context(context):
        return task.python_callable(*arguments), pushed


def guard(step):
    try:
        return "waits" if call(step, step["task"])[0] is False else "passes"
    except BaseException as error:
        outcomes = {"AirflowSkipException": "skips", "AirflowFailException": "fails", "AirflowRescheduleException": "waits"}
        if type(error).__name__ not in outcomes:
            raise
        return outcomes[type(error).__name__]


def near_tick(step):
    """A guard of a yearly cron, `left` seconds before the next tick. Gives its outcome, and how long it slept."""
    clock = datetime(NOW.year + 1, 1, 1, tzinfo=timezone.utc) - timedelta(seconds=step["left"])
    slept = []

    def sleep(seconds):
        slept.append(seconds)
        step["events"].extend(step.get("meanwhile", []))

    with patch.multiple("include.gates", now=lambda: clock, sleep=sleep):
        return [guard(step), sum(slept)]


states = {}


def poll(step):
    """A whole run and those that it starts of its own DAG. Gives the conf of each other run that they start."""
    runs, pushed = call(step, "request_runs.requests")
    assert len(runs) <= 1024
    if "state" in pushed:
        states[step["run"]] = pushed["state"]
        save(step)
    started = []
    for run in runs:
        if run["trigger_dag_id"] == step["dag"]:
            started += poll({**step, "run": run["trigger_run_id"], "conf": run["conf"]})
        else:
            started.append({"id": run["trigger_run_id"], **run["conf"]})
    return started


def save(step):
    call(step, "request_runs.save", states[step["run"]])


def observe(step):
    """The extra of the event that is emitted where, as before Airflow 3.3, it can have no keys."""
    return call(step, step["task"], step["observations"])[1]


def play(steps):
    variables.clear()
    actions = {"guard": guard, "poll": poll, "save": save, "variable": lambda step: variables.get(step["name"])}
    actions["set"] = lambda step: variables.update({step["name"]: step.get("text") or json.dumps(step["value"], indent=2)})
    actions["observe"] = observe
    actions["near tick"] = near_tick

    def perform(step):
        server.unreachable = step.get("unreachable", ())
        try:
            return actions[step["do"]](step)
        except AirflowRuntimeError as error:
            return error.error.error.value
        except ValueError as error:
            return str(error)

    return [perform(step) for step in steps]


writers = {
    f"{dag.dag_id}.{task.task_id}": task.max_active_tis_per_dag for dag in bag.dags.values() for task in dag.tasks
}
print("\n" + json.dumps({"writers": writers, "cases": {name: play(steps) for name, steps in asked["cases"].items()}}))
