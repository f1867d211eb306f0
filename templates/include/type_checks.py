"""Checks a step's inputs and outputs against their declared types, as strictly as Dagster does: an int is no float."""

import inspect
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, is_typeddict

from include.exceptions import AirflowFailException

T = TypeVar("T")


def checked(value: T, declared: Any, what: str = "An input") -> T:
    """`declared` is a type, or a function that gives one. Dagster does not retry a failed check."""
    expected = declared() if inspect.isfunction(declared) else declared
    if not _fits(value, expected):
        raise AirflowFailException(
            f"{what} must be {inspect.formatannotation(expected)}, which this {type(value).__name__} is not"
        )
    return value


def _fits(value: Any, expected: Any) -> bool:
    container, items = get_origin(expected), get_args(expected)
    if expected is None:
        return value is None
    if container in (Union, UnionType):
        return any(_fits(value, item) for item in items)
    if is_typeddict(expected):
        return isinstance(value, dict)
    if container not in (list, set, dict, tuple):
        is_class = isinstance(expected, type) and expected is not Any
        return not is_class or isinstance(value, expected)
    if not isinstance(value, container):
        return False
    if container is dict:
        return all(all(map(_fits, entry, items)) for entry in value.items())
    if container is tuple:
        return len(value) == len(items) and all(map(_fits, value, items))
    return all(_fits(each, items[0]) for each in value)
