"""Functions that react to the end of a run."""

import inspect
from collections.abc import Callable, Sequence
from enum import Enum
from types import SimpleNamespace
from typing import Any

from airflow.sdk import Context, get_current_context
from airflow.sdk.execution_time.context import set_current_context

from include.runs import find_key, given_key


class RunStatus(Enum):
    SUCCESS = "SUCCESS"
    FAILURE = "FAILURE"


#: The run that has ended: `run`, `event`, `partition_key` and `sensor_name`.
ended = SimpleNamespace()


def on_run(
    function: Callable[[], Any], *, name: str, job_name: str, status: RunStatus
) -> Callable[[], Any]:
    """Calls the function with `ended` describing the current run."""

    def evaluate() -> Any:
        context = get_current_context()
        run = context["dag_run"]
        # Only a callback is given a reason, and it has no task of its own to ask.
        key = given_key() if "reason" in context else find_key()
        conf = run.conf or {}
        tags = {**conf.get("tags", {}), **({"dagster/partition": key} if key else {})}
        ended.sensor_name, ended.partition_key = name, key
        ended.run = SimpleNamespace(
            job_name=job_name,
            run_id=run.run_id,
            status=status,
            tags=tags,
            run_config={
                part: conf[part] for part in ("ops", "resources") if part in conf
            },
            is_success=status is RunStatus.SUCCESS,
            is_failure=status is RunStatus.FAILURE,
        )
        outcome = "failed" if status is RunStatus.FAILURE else "succeeded"
        reason = context.get("reason", "success")
        ended.event = SimpleNamespace(
            job_name=job_name, message=f'Run of "{job_name}" {outcome}: {reason}'
        )
        return function()

    return evaluate


def as_callback(
    evaluate: Callable[[], Any], *, guards: Sequence[str] = ()
) -> Callable[[Context], None]:
    """A run that one of the `guards` skipped is green, but was no run in Dagster."""

    def callback(context: Context) -> None:
        if guards and _skipped(context, guards):
            return
        with set_current_context(context):
            result = evaluate()
            results = list(result) if inspect.isgenerator(result) else [result]
        if any(hasattr(each, "run_key") for each in results):
            raise NotImplementedError("A DAG's callback cannot start a run")

    return callback


def _skipped(context: Context, task_ids: Sequence[str]) -> bool:
    run = context["dag_run"]
    states = context["ti"].get_task_states(
        dag_id=run.dag_id, task_ids=list(task_ids), run_ids=[run.run_id]
    )
    return "skipped" in states.get(run.run_id, {}).values()
