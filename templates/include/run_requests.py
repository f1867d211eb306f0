"""Runs the function of a sensor or a schedule, and starts a run for each request.

A sensor keeps its state in three Variables: `sensor.<name>.cursor`,
`sensor.<name>.run_keys` and `sensor.<name>.last_tick`.
"""

import hashlib
import inspect
import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import Asset, AssetAlias, TaskGroup, XComArg, get_current_context, task

from include import variables
from include.config import plain_config
from include.keys import AssetKey
from include.results import as_json

log = logging.getLogger(__name__)

#: Airflow maps a task over no more than this, by default.
MOST_RUNS = 1024
#: In the conf of a run that only starts what the run before it had no room for.
LEFT_OVER = "runs_left_over"
#: Starting a run and saving the state are both safe to repeat.
RETRIES = {"retries": 3, "retry_delay": timedelta(seconds=10)}


@dataclass
class RunRequest:
    run_key: str | None = None
    run_config: Any = None
    tags: Mapping[str, Any] | None = None
    job_name: str | None = None
    asset_selection: Sequence[Any] | None = None
    partition_key: str | None = None

    def conf(self) -> dict[str, Any]:
        selection = self.asset_selection and [
            AssetKey.from_coercible(key).to_user_string()
            for key in self.asset_selection
        ]
        tags = {name: str(value) for name, value in (self.tags or {}).items()}
        key = self.partition_key or tags.get("dagster/partition")
        extras = {
            "partition_key": key and str(key),
            "run_key": self.run_key,
            "tags": tags,
            "asset_selection": selection,
        }
        given = {name: value for name, value in extras.items() if value}
        return {**plain_config(self.run_config or {}), **given}


@dataclass
class SkipReason:
    skip_message: str | None = None


@dataclass
class SensorResult:
    run_requests: Sequence[RunRequest] | None = None
    skip_reason: SkipReason | str | None = None
    cursor: str | None = None
    dynamic_partitions_requests: Sequence[Any] | None = None
    asset_events: Sequence[Any] | None = None


@dataclass
class Tick:
    """The evaluation that is under way."""

    name: str = ""
    cursor: str | None = None
    last_run_key: str | None = None
    last_completed: float | None = None
    scheduled_at: datetime | None = None

    def update_cursor(self, cursor: str | None) -> None:
        if not isinstance(cursor, str | None):
            raise TypeError(f"A cursor must be a string, not {cursor!r}")
        self.cursor = cursor

    @property
    def is_first(self) -> bool:
        return self.last_completed is None

    def begin(self, **facts: Any) -> None:
        vars(self).update(vars(Tick(**facts)))


tick = Tick()


def sensor_runs(
    evaluate: Callable[[], Any],
    *,
    name: str,
    targets: Mapping[str, str],
    task_id: str,
    inlets: Sequence[Asset] = (),
    asset_for: Callable[..., Asset] | None = None,
) -> TaskGroup:
    """`targets` maps job names to DAG ids. `asset_for` lets the sensor report events.

    The state is saved after the runs have started. If that fails at every try, the next
    evaluation repeats this one, and only requests without a run key start a second time.
    """
    cursor, run_keys, last_tick = (
        f"sensor.{name}.{part}" for part in ("cursor", "run_keys", "last_tick")
    )
    alias = AssetAlias(f"sensor.{name}")

    @task(inlets=list(inlets), outlets=[alias] if asset_for else [])
    def requests() -> list[dict[str, Any]]:
        context = get_current_context()
        if left_over := _left_over():
            context["ti"].xcom_push("state", {})
            return _capped(left_over)
        used = variables.read(run_keys, [])
        tick.begin(
            name=name,
            cursor=variables.read_text(cursor) or None,
            last_run_key=used[-1] if used else None,
            last_completed=variables.read(last_tick),
        )
        result = _as_result(evaluate())
        for event in result.asset_events or ():
            if asset_for is None or getattr(event, "partition", None):
                raise NotImplementedError(f"Sensor {name} cannot report {event}")
            asset = asset_for(*AssetKey.from_coercible(event.asset_key).path)
            context["outlet_events"][alias].add(asset, as_json(event.metadata or {}))
        new = list(_unused(result.run_requests or (), used))
        runs = _capped(_runs(new, name, targets, scope=""))
        state = {
            "follows": tick.last_completed,
            "cursor": result.cursor or tick.cursor or "",
            "run_keys": [r.run_key for r in new if r.run_key],
        }
        context["ti"].xcom_push("state", state)
        # Last, since a sensor may never ask again for a key that it finds added.
        for change in result.dynamic_partitions_requests or ():
            change.apply()
        return runs

    # One at a time, or two runs of the DAG could overwrite each other's run keys.
    @task(
        trigger_rule="none_failed_min_one_success", max_active_tis_per_dag=1, **RETRIES
    )
    def save(state: dict[str, Any]) -> None:
        if not state:
            return
        if state["run_keys"]:
            used = variables.read(run_keys, [])
            every = list(dict.fromkeys([*used, *state["run_keys"]]))
            variables.write(run_keys, every)
        # An old run that is cleared must not take the cursor back.
        if state["follows"] == variables.read(last_tick):
            variables.write_text(cursor, state["cursor"])
            variables.write(last_tick, time.time())

    with TaskGroup(task_id) as group:
        found = requests()
        _start(found) >> save(found["state"])
    return group


def schedule_runs(
    evaluate: Callable[[], Any],
    *,
    name: str,
    targets: Mapping[str, str],
    timezone: str,
    task_id: str,
    should_execute: Callable[[], bool] | None = None,
) -> TaskGroup:
    """A run key counts within one tick only, so the next tick may use it again."""

    @task
    def requests() -> list[dict[str, Any]]:
        if left_over := _left_over():
            return _capped(left_over)
        run = get_current_context()["dag_run"]
        at = (run.logical_date or run.run_after).timestamp()
        tick.begin(
            name=name, scheduled_at=datetime.fromtimestamp(at, ZoneInfo(timezone))
        )
        if should_execute and not should_execute():
            log.info("Skipped: should_execute returned false")
            return []
        wanted = _as_result(evaluate()).run_requests or ()
        if len(wanted) > 1 and not all(each.run_key for each in wanted):
            raise ValueError("Each of several requests in one tick needs a run_key")
        return _capped(_runs(list(_unused(wanted, ())), name, targets, run.run_id))

    with TaskGroup(task_id) as group:
        _start(requests())
    return group


class StartRun(TriggerDagRunOperator):
    """Leaves a request's config as it is, where Airflow would render it with Jinja."""

    template_fields = ()


def _start(runs: XComArg) -> Any:
    return StartRun.partial(
        task_id="start", logical_date=None, skip_when_already_exists=True, **RETRIES
    ).expand_kwargs(runs)


def _capped(runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of too many runs, the last is replaced by one of this DAG that starts the rest."""
    if len(runs) <= MOST_RUNS:
        return runs
    context = get_current_context()
    dag, group = context["dag"], context["task"].task_group
    if len(dag.tasks) > len(group.children):
        raise ValueError(
            f"{len(runs)} runs were requested, and a DAG that has work of its own"
            f" can start only {MOST_RUNS}"
        )
    rest = runs[MOST_RUNS - 1 :]
    again = {
        "trigger_dag_id": dag.dag_id,
        "trigger_run_id": f"left_over__{_digest([r['trigger_run_id'] for r in rest])}",
        "conf": {LEFT_OVER: rest},
    }
    return [*runs[: MOST_RUNS - 1], again]


def _left_over() -> list[dict[str, Any]] | None:
    return (get_current_context()["dag_run"].conf or {}).get(LEFT_OVER)


def _digest(identity: Any) -> str:
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


def _as_result(returned: Any) -> SensorResult:
    if inspect.isgenerator(returned):
        returned = list(_drain(returned))
    if isinstance(returned, Mapping) or hasattr(returned, "to_config_dict"):
        returned = RunRequest(run_config=returned)
    items = returned if isinstance(returned, list) else [returned]
    match [item for item in items if item is not None]:
        case [SensorResult() as result]:
            pass
        case [SkipReason() as reason]:
            result = SensorResult(skip_reason=reason)
        case requests if all(isinstance(each, RunRequest) for each in requests):
            result = SensorResult(run_requests=requests)
        case other:
            raise TypeError(f"Expected run requests, or one skip or result: {other}")
    if result.skip_reason:
        log.info("Skipped: %s", result.skip_reason)
    return result


def _drain(generator: Any) -> Iterator[Any]:
    yield (yield from generator)


def _unused(
    requests: Sequence[RunRequest], used: Sequence[str]
) -> Iterator[RunRequest]:
    seen = set(used)
    for request in requests:
        if not request.run_key or request.run_key not in seen:
            seen.add(request.run_key)
            yield request


def _runs(
    requests: Sequence[RunRequest], name: str, targets: Mapping[str, str], scope: str
) -> list[dict[str, Any]]:
    """The same request always gets the same run id, which Airflow accepts only once."""
    this_run = get_current_context()["dag_run"].run_id

    def run_id(index: int, run_key: str | None) -> str:
        identity = (name, scope, run_key) if run_key else (name, this_run, index)
        label = re.sub(r"[^A-Za-z0-9_:+-]+", "-", run_key or name)[:100]
        return f"requested__{label}__{_digest(identity)}"

    return [
        {
            "trigger_dag_id": _target(request.job_name, targets),
            "trigger_run_id": run_id(index, request.run_key),
            "conf": request.conf(),
        }
        for index, request in enumerate(requests)
    ]


def _target(job_name: str | None, targets: Mapping[str, str]) -> str:
    if job_name is None and len(targets) == 1:
        [job_name] = targets
    if job_name not in targets:
        raise ValueError(f"A request names job {job_name}, not one of {list(targets)}")
    return targets[job_name]
