"""`@step` goes under `@task`. It opens resources, stores what the function returns or yields, and reports it."""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from airflow.sdk import Asset, task

from include import current, storage
from include.current import Check, Out, Step
from include.exceptions import AirflowFailException
from include.results import Failure
from include.step_runs import StepRun

_last: list[Step] = []


def step(
    *outputs: Asset | Out,
    name: str | None = None,
    checks: Sequence[Check] = (),
    resources: Any = None,
    requires: Sequence[str] = (),
    mapped_over: storage.Source | None = None,
    fused: Callable[[], Sequence[Callable[[], Any]]] = list,
    **settings: Any,
) -> Callable[[Callable[[], Any]], Callable[[], Any]]:
    """`name` is the step's name in run config, if it is not the task's id.

    `fused` gives the steps that run first, in the same task. `settings` are fields of `Step`.
    """
    outs = [out if isinstance(out, Out) else Out(out) for out in outputs] or (
        [] if checks else [Out()]
    )

    def decorate(body: Callable[[], Any]) -> Callable[[], Any]:
        @functools.wraps(body)
        def run() -> dict[str, Any]:
            for earlier in fused():
                earlier()
            this = Step(
                name or "", outs, checks, defined_resources=resources, **settings
            )
            this.name = name or this.context["ti"].task_id
            _last[:] = [this]
            try:
                with current.running(this):
                    this.mapping_key = mapped_over and storage.mapping_key(mapped_over)
                    return StepRun(this).perform(body, requires)
            except Exception as error:
                this.error, this.failed_check = error, False
                if isinstance(error, Failure) and not error.allow_retries:
                    raise AirflowFailException(error.description) from error
                raise

        return run

    return decorate


def using(
    resources: Any = None,
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Gives a function that is not a step, such as a sensor's, the use of resources while it runs."""

    def decorate(body: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(body)
        def run(*args: Any, **kwargs: Any) -> Any:
            with current.running(Step(body.__name__, defined_resources=resources)):
                result = body(*args, **kwargs)
                # A generator must finish before its resources are torn down.
                items = list(_drain(result)) if inspect.isgenerator(result) else None
            return result if items is None else (item for item in items)

        return run

    return decorate


def _drain(generator: Any) -> Iterator[Any]:
    returned = yield from generator
    if returned is not None:
        yield returned


def hook(
    body: Callable[[Any], Any], *, on_failed_check: bool = False
) -> Callable[[Any], None]:
    """A task callback that runs a function with the resources and facts of the step that has just ended.

    The task of a `gated` step succeeds though a blocking check fails. Only hooks `on_failed_check` run then.
    """

    def callback(context: Any) -> None:
        for ended in _last:
            if ended.failed_check == on_failed_check:
                with current.running(ended):
                    body(context)

    return callback


@task
def blocking_checks(task_id: str) -> None:
    """Fails in place of a `gated` step, whose own failure would withhold the events of the assets it has updated."""
    if failure := storage.report_of(task_id)["failure"]:
        raise AirflowFailException(failure)
