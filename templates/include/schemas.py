"""Config that is written as dicts, read from files, or computed from a run's partition."""

import glob
import inspect
import json
import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import yaml

from include import current
from include.config import (
    Config,
    given_config,
    names_variable,
    of_type,
    read_config,
    read_environment,
    step_entry,
)

_REQUIRED: Any = object()


class Field:
    """One entry of a schema that is written as a dict."""

    def __init__(
        self,
        config: Any,
        default_value: Any = _REQUIRED,
        is_required: bool | None = None,
        description: str | None = None,
    ) -> None:
        self.kind = config
        self.default = default_value
        self.is_required = is_required


class Noneable:
    def __init__(self, inner_type: Any) -> None:
        self.kind = inner_type


class Permissive(dict):
    """A schema that also lets other entries through."""

    def __init__(
        self, fields: Mapping[str, Any] | None = None, description: str | None = None
    ) -> None:
        super().__init__(fields or {})


def array(inner_type: Any) -> list[Any]:
    return [inner_type]


def _can_be_left_out(schema: Any) -> bool:
    if isinstance(schema, Field):
        if schema.is_required is not None:
            return not schema.is_required
        return schema.default is not _REQUIRED or _can_be_left_out(schema.kind)
    return isinstance(schema, Noneable) or (
        isinstance(schema, dict) and all(map(_can_be_left_out, schema.values()))
    )


def apply_config(schema: Any, given: Any) -> Any:
    """For the whole config of a step or resource, where None means that the run has none."""
    return apply_schema(schema, _REQUIRED if given is None else given)


def apply_schema(schema: Any, given: Any = _REQUIRED) -> Any:
    """The given config with the schema's defaults filled in and its environment variables read."""
    if isinstance(schema, Field):
        return apply_schema(
            schema.kind, schema.default if given is _REQUIRED else given
        )
    if isinstance(schema, Noneable):
        return (
            None
            if given is None or given is _REQUIRED
            else apply_schema(schema.kind, given)
        )
    if isinstance(schema, dict):
        return _apply_fields(
            schema, {} if given is _REQUIRED or given is None else given
        )
    if given is _REQUIRED:
        return None
    if isinstance(schema, list):
        return [apply_schema(schema[0], item) for item in of_type(list, given)]
    if schema in (str, int, bool) and names_variable(given):
        return schema(os.environ[given["env"]])
    value = read_environment(given)
    if schema is float and type(value) is int:
        return float(value)
    return of_type(schema, value) if schema in (str, int, float, bool) else value


def _apply_fields(schema: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    values = read_environment(dict(given))
    unknown = [] if isinstance(schema, Permissive) else sorted(set(given) - set(schema))
    if unknown:
        raise ValueError(f"Unexpected config: {', '.join(unknown)}")
    for name, field in schema.items():
        if name in given:
            values[name] = apply_schema(field, given[name])
        elif not _can_be_left_out(field):
            raise ValueError(f"Missing config: {name}")
        elif not (
            isinstance(field, Field)
            and field.is_required is False
            and field.default is _REQUIRED
        ):
            values[name] = apply_schema(field)
    return values


def config_from_files(config_files: Sequence[str]) -> dict[str, Any]:
    """YAML files, named by patterns, merged in order."""
    merged: dict[str, Any] = {}
    for pattern in config_files:
        paths = glob.glob(pattern)
        if not paths:
            raise FileNotFoundError(pattern)
        for path in paths:
            merged = _merge(
                merged, yaml.safe_load(Path(path).read_text(encoding="utf-8")) or {}
            )
    return merged


def _merge(base: Any, over: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return {
        **base,
        **{key: _merge(base.get(key), value) for key, value in over.items()},
    }


@current.once
def config_values() -> Any:
    """The step's config as plain data, with its defaults."""
    schema = current.step().config_schema()
    if isinstance(schema, type) and issubclass(schema, Config):
        return read_config(schema).model_dump(by_alias=True)
    return apply_config(schema, given_config())


def config_by_window(*args: Any, **kwargs: Any) -> Callable[..., Any]:
    """Marks a function that gives the run config from the start and end of the run's window."""
    return lambda function: lambda: function(*current.partition_window())


def config_by_key(*args: Any, **kwargs: Any) -> Callable[..., Any]:
    """Marks a function that gives the run config from the run's key."""
    return lambda function: lambda: function(current.partition_key())


def given_inputs(
    *names: str, of: str | None = None, declared: Any = object
) -> dict[str, Any]:
    """Those of these inputs that the run config has. No other step feeds them."""
    return {
        key: _loaded(given, declared)
        for key, given in step_entry(of).get("inputs", {}).items()
        if key in names
    }


def _loaded(given: Any, declared: Any) -> Any:
    """An input from the run config, read as Dagster reads one of its type."""
    container, items = get_origin(declared) or declared, get_args(declared)
    if container in (Union, UnionType):
        return None if given is None else _loaded(given, items[items[0] is NoneType])
    if container is dict:
        typed = items and isinstance(given, dict)
        return {k: _loaded(v, items[1]) for k, v in given.items()} if typed else given
    if container is tuple and items and isinstance(given, list):
        return tuple(_loaded(*each) for each in zip(given, items, strict=True))
    if container in (list, set, tuple) and isinstance(given, list):
        return container(_loaded(each, items[0] if items else object) for each in given)
    match given:
        case {"value": value, **rest} if not rest:
            given = value
        case {"json": {"path": path}, **rest} if not rest:
            return json.loads(Path(path).read_text(encoding="utf-8"))["value"]
        case {"pickle": {"path": path}, **rest} if not rest:
            return pickle.loads(Path(path).read_bytes())
    return float(given) if container is float and type(given) is int else given


def input_value(
    input_name: str, *default: Any, of: str | None = None, declared: Any = object
) -> Any:
    given = given_inputs(input_name, of=of, declared=declared)
    return given.get(input_name, *default) if default else given[input_name]


def default_of(function: Callable[..., Any], parameter: str) -> Any:
    return inspect.signature(function).parameters[parameter].default


def config_of(function: Callable[..., Any]) -> Any:
    """By the class with which a function's `config` parameter is annotated."""
    return read_config(get_type_hints(inspect.unwrap(function))["config"])
