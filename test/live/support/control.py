"""Reads and writes a live Airflow's database: one JSON request a line in, one JSON answer a line out on descriptor 3.

Bursts of REST calls lock SQLite up, so the tests go through this one connection.
"""

import json
import os
import sys
import traceback
from collections import defaultdict
from datetime import datetime

from airflow.api.common.trigger_dag import trigger_dag
from airflow.assets.manager import asset_manager
from airflow.models import DagModel, DagRun, TaskInstance, Variable
from airflow.models.asset import AssetEvent, AssetModel
from airflow.models.dagbag import DagPriorityParsingRequest
from airflow.models.errors import ParseImportError
from airflow.utils.session import create_session
from airflow.utils.types import DagRunTriggeredByType
from sqlalchemy import select, update


def iso(at):
    return at and at.isoformat()


def dags(session):
    errors = session.scalars(select(ParseImportError))
    return {
        "paused": dict(session.execute(select(DagModel.dag_id, DagModel.is_paused)).all()),
        "errors": [f"{error.filename}: {error.stacktrace}" for error in errors],
    }


def state(session):
    tasks = defaultdict(dict)
    columns = TaskInstance.dag_id, TaskInstance.run_id, TaskInstance.task_id, TaskInstance.map_index, TaskInstance.state
    for dag_id, run_id, task_id, index, task_state in session.execute(select(*columns)):
        tasks[dag_id, run_id][task_id if index < 0 else f"{task_id}[{index}]"] = task_state
    runs = [
        {
            "dagId": run.dag_id,
            "runId": run.run_id,
            "type": run.run_type,
            "state": run.state,
            "key": run.partition_key,
            "conf": run.conf,
            "runAfter": iso(run.run_after),
            "end": iso(run.end_date),
            "tasks": tasks[run.dag_id, run.run_id],
        }
        for run in session.scalars(select(DagRun).order_by(DagRun.id))
    ]
    rows = session.execute(select(AssetEvent, AssetModel.name).join(AssetEvent.asset).order_by(AssetEvent.id))
    events = [
        {"asset": name, "key": event.partition_key, "extra": event.extra, "at": iso(event.timestamp)}
        for event, name in rows
    ]
    return {"runs": runs, "events": events}


def pause(session, dagIds, paused):
    session.execute(update(DagModel).where(DagModel.dag_id.in_(dagIds)).values(is_paused=paused))


def reparse(session, dagId):
    dag = session.get(DagModel, dagId)
    session.add(DagPriorityParsingRequest(dag.bundle_name, dag.relative_fileloc))


def emit(session, asset, key=None, extra=None, at=None):
    model = session.scalars(select(AssetModel).where(AssetModel.name == asset)).one()
    event = asset_manager.register_asset_change(asset=model, partition_key=key, extra=extra, session=session)
    if at:
        event.timestamp = datetime.fromisoformat(at)


def trigger(session, dagId, key=None, conf=None):
    run = trigger_dag(
        dagId,
        triggered_by=DagRunTriggeredByType.TEST,
        conf=conf,
        partition_key=key,
        replace_microseconds=False,
        session=session,
    )
    return run.run_id


def set_variable(session, name, value):
    Variable.set(name, value, session=session)


def get_variable(session, name):
    found = session.scalar(select(Variable).where(Variable.key == name))
    return found and found.val


OPERATIONS = {each.__name__: each for each in (dags, state, pause, reparse, emit, trigger, set_variable, get_variable)}

with os.fdopen(3, "w", buffering=1) as answers:
    for line in sys.stdin:
        operation, arguments = json.loads(line)
        try:
            with create_session() as session:
                answer = {"value": OPERATIONS[operation](session, **arguments)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), file=answers)
