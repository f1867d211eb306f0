"""What a step can return or yield, besides a plain value."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from enum import Enum
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")

NO_VALUE: Any = object()


class DataVersion(NamedTuple):
    value: str


class Severity(Enum):
    WARN = "WARN"
    ERROR = "ERROR"


@dataclass(kw_only=True)
class CheckResult:
    passed: bool
    asset_key: Any = None
    check_name: str | None = None
    metadata: Mapping[str, Any] | None = None
    severity: Severity = Severity.ERROR
    description: str | None = None


@dataclass
class Result(Generic[T]):
    """One output. Without a value, nothing is stored. Its metadata goes into the asset event's `extra`."""

    value: T = NO_VALUE
    output_name: str | None = None
    metadata: Mapping[str, Any] | None = None
    data_version: DataVersion | None = None
    _: KW_ONLY
    tags: Mapping[str, str] | None = None
    asset_key: Any = None
    check_results: Sequence[CheckResult] | None = None


class Output(Result[T]):
    """A result that a function with a return annotation may only return if that says so."""


@dataclass
class MappedResult(Generic[T]):
    """One of the values over which later tasks are mapped."""

    value: T
    mapping_key: str
    output_name: str | None = None
    metadata: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch("[A-Za-z0-9_]+", self.mapping_key):
            raise ValueError(f"The mapping key {self.mapping_key!r} is not a name")


@dataclass
class Expectation:
    """Logged, and no more: it stops nothing."""

    success: bool
    label: str | None = None
    description: str | None = None
    metadata: Mapping[str, Any] | None = None


@dataclass
class Event:
    """Says that an asset was updated."""

    asset_key: Any
    description: str | None = None
    metadata: Mapping[str, Any] | None = field(default_factory=dict)
    partition: str | None = None
    tags: Mapping[str, str] | None = None


class Observation(Event):
    """A note about an asset. From a step it is only logged."""


class Failure(Exception):
    """Fails the task. With `allow_retries=False` it is not tried again."""

    def __init__(
        self,
        description: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        allow_retries: bool | None = None,
    ) -> None:
        super().__init__(description)
        self.description = description
        self.metadata = metadata or {}
        self.allow_retries = allow_retries is not False


def table(*parts: Any, **fields: Any) -> Any:
    """A table's schema, column or record, as plain metadata."""
    return {**fields, "of": parts} if parts else fields


def as_json(value: Any) -> Any:
    """Metadata in the form that an asset event can hold. What JSON lacks becomes text."""
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    # NumPy's numbers and arrays.
    return as_json(value.tolist()) if hasattr(value, "tolist") else str(value)
