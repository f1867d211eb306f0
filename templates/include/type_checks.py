"""Checks a step's inputs and outputs against their declared types, as strictly as Dagster does: an int is no float."""

import inspect
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from include.current import Out
from include.exceptions import AirflowFailException
from include.results import NO_VALUE, MappedResult, Output, Result

T = TypeVar("T")


def checked(value: T, declared: Any, what: str = "An input") -> T:
    """`declared` is a type, or a function that gives one. Dagster does not retry a failed check."""
    expected = declared() if inspect.isfunction(declared) else declared
    if not _fits(value, expected):
        raise AirflowFailException(
            f"{what} must be {inspect.formatannotation(expected)}, which this {type(value).__name__} is not"
        )
    return value


def check_output(result: Result | MappedResult, out: Out, step: str) -> None:
    what = f"The output {out.name} of {step}"
    if isinstance(result, MappedResult) != out.dynamic:
        raise AirflowFailException(
            f"{what} must {'' if out.dynamic else 'not '}be a MappedResult"
        )
    expected = out.type if out.stored else None
    if result.value is not NO_VALUE or expected is not None:
        checked(result.value, expected, what)


def check_returned(value: Any, out: Out, step: str) -> None:
    """Holds what a function returned, and did not yield, against its annotation."""
    if out.dynamic and not isinstance(value, list):
        raise AirflowFailException(f"{step} must return a list for {out.name}")
    if out.wrapped and not isinstance(value, Result):
        raise AirflowFailException(f"{step} must return an Output, as it is annotated")
    if out.wrapped is False and isinstance(value, Output):
        raise AirflowFailException(
            f"{step} returned an Output, but is not annotated so"
        )


def _fits(value: Any, expected: Any) -> bool:
    container, items = get_origin(expected), get_args(expected)
    if expected is None:
        return value is None
    if container in (Union, UnionType):
        return any(_fits(value, item) for item in items)
    if container not in (list, set, dict, tuple):
        return expected is Any or isinstance(value, expected)
    if not isinstance(value, container):
        return False
    if container is dict:
        return all(all(map(_fits, entry, items)) for entry in value.items())
    if container is tuple:
        return len(value) == len(items) and all(map(_fits, value, items))
    return all(_fits(each, items[0]) for each in value)
