"""Small utilities that the project took from its old orchestrator."""

import functools
import itertools
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

T = TypeVar("T")

DEFAULT_DATE_FORMAT = "%Y-%m-%d"
DEFAULT_HOURLY_FORMAT_WITHOUT_TIMEZONE = "%Y-%m-%d-%H:%M"
MULTIPARTITION_KEY_DELIMITER = "|"
PARTITION_NAME_TAG = "dagster/partition"


def file_relative_path(dunderfile: str, relative_path: str) -> str:
    return os.path.join(os.path.dirname(dunderfile), relative_path)


def exponential_delay_generator(
    base_delay: float = 0.1, backoff_factor: float = 2.0
) -> Iterator[float]:
    return (base_delay * backoff_factor**attempt for attempt in itertools.count())


def backoff(
    fn: Callable[..., T],
    retry_on: tuple[type[BaseException], ...],
    args: Sequence[Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    max_retries: int = 4,
    delay_generator: Iterator[float] | None = None,
) -> T:
    delays = delay_generator or exponential_delay_generator()
    for _ in range(max_retries):
        try:
            return fn(*(args or ()), **(kwargs or {}))
        except retry_on:
            time.sleep(next(delays))
    return fn(*(args or ()), **(kwargs or {}))


def cached_method(method: Callable[..., T]) -> Callable[..., T]:
    """Keeps each result on the object, which need not be hashable."""

    @functools.wraps(method)
    def cached(self: Any, *args: Any, **kwargs: Any) -> T:
        results = vars(self).setdefault("_cached_results", {})
        key = (method, args, tuple(sorted(kwargs.items())))
        if key not in results:
            results[key] = method(self, *args, **kwargs)
        return results[key]

    return cached


def not_none(value: T | None, additional_message: str | None = None) -> T:
    if value is None:
        raise ValueError(additional_message or "Expected a value, not None")
    return value


def instance_of(obj: Any, ttype: Any, additional_message: str | None = None) -> Any:
    if not isinstance(obj, ttype):
        raise TypeError(additional_message or f"Expected {ttype}, not {type(obj)}")
    return obj


def invariant(condition: Any, desc: str | None = None) -> None:
    if not condition:
        raise ValueError(desc or "Invariant failed")
