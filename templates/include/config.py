"""Configuration: pydantic classes, filled from params, run config and the environment at run time."""

import os
from collections.abc import Mapping
from enum import Enum
from functools import cached_property
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

from include import current


class EnvVar(current.Deferred):
    def __init__(self, name: str, kind: type = str) -> None:
        self.env_var_name = name
        self.kind = kind

    def __str__(self) -> str:
        raise RuntimeError(
            f"EnvVar({self.env_var_name!r}) is not a value yet: call get_value()"
        )

    @classmethod
    def int(cls, name: str) -> "EnvVar":
        return cls(name, int)

    def get_value(self, default: Any = None) -> Any:
        text = os.environ.get(self.env_var_name, default)
        return None if text is None else self.kind(text)


def read_environment(value: Any) -> Any:
    """The value with each EnvVar in it read. One that is not set is an error."""
    if isinstance(value, EnvVar):
        return value.kind(os.environ[value.env_var_name])
    if type(value) is dict:
        return {key: read_environment(item) for key, item in value.items()}
    if type(value) is list:
        return [read_environment(item) for item in value]
    if isinstance(value, Config) and not isinstance(value, current.Deferred):
        return type(value)(**read_environment(dict(value)))
    return value


def _is_deferred(value: Any) -> bool:
    if type(value) in (dict, list):
        return any(map(_is_deferred, value.values() if type(value) is dict else value))
    return isinstance(value, current.Deferred) and not isinstance(value, Config)


class Config(BaseModel):
    """A field with no default is None when it is left out, and an enum can be given by name."""

    model_config = ConfigDict(
        arbitrary_types_allowed=True,
        populate_by_name=True,
        hide_input_in_errors=True,  # it may be a secret
        protected_namespaces=(),
        ignored_types=(cached_property,),
    )

    def __init__(self, /, **values: Any) -> None:
        if not _is_deferred(values):
            super().__init__(**values)
            return
        # It is validated when a task builds it again, with the real values.
        draft = self.model_construct(**values)
        for slot in BaseModel.__slots__:
            object.__setattr__(self, slot, getattr(draft, slot))

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        values = dict(given)
        for name, field in cls.model_fields.items():
            key = field.alias if field.alias in values else name
            value = values.get(key)
            members = getattr(field.annotation, "__members__", {})
            if key not in values and field.is_required():
                values[key] = None
            elif type(value) is str and value in members:
                values[key] = members[value]
            elif (
                field.discriminator
                and isinstance(value, dict)
                and field.discriminator not in value
            ):
                [(choice, fields)] = value.items()
                values[key] = {**fields, field.discriminator: choice}
        return values


class PermissiveConfig(Config):
    model_config = ConfigDict(extra="allow")


class RunConfig:
    """The config of a run, by step and by resource."""

    def __init__(
        self,
        ops: Mapping[str, Any] | None = None,
        resources: Mapping[str, Any] | None = None,
        loggers: Any = None,
        execution: Any = None,
    ) -> None:
        self.ops = ops or {}
        self.resources = resources or {}

    def to_config_dict(self) -> dict[str, Any]:
        return {"ops": _entries(self.ops), "resources": _entries(self.resources)}


def _entries(section: Mapping[str, Any]) -> dict[str, Any]:
    def entry(value: Any) -> Any:
        if isinstance(value, Config):
            return {"config": plain_config(value)}
        return _entries(value) if isinstance(value, Mapping) else plain_config(value)

    return {
        name: plain_config(value) if name == "config" else entry(value)
        for name, value in section.items()
    }


def plain_config(value: Any) -> Any:
    """As JSON, to travel in a run's conf. An EnvVar goes by its name, so no secret is stored."""
    if isinstance(value, RunConfig):
        return value.to_config_dict()
    if isinstance(value, EnvVar):
        return {"env": value.env_var_name}
    if isinstance(value, Config):
        # A `Literal` field says which member of a union this is, even when it was left at its default.
        fields = type(value).model_fields
        kept = value.model_fields_set | {
            name for name in fields if get_origin(fields[name].annotation) is Literal
        }
        return {name: plain_config(item) for name, item in value if name in kept}
    if isinstance(value, Mapping):
        return {key: plain_config(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_config(item) for item in value]
    return value.name if isinstance(value, Enum) else value


def names_variable(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and list(value) == ["env"]
        and isinstance(value["env"], str)
    )


def of_type(expected: type, value: Any) -> Any:
    """The value is left out of the message, since it may be a secret."""
    if not isinstance(value, expected) or (expected is int and isinstance(value, bool)):
        raise TypeError(
            f"Config must be {expected.__name__}, not {type(value).__name__}"
        )
    return value


def _check_scalars(annotation: Any, value: Any) -> None:
    """Dagster refuses run config that Pydantic would convert, such as "5" for an int."""
    container = get_origin(annotation)
    items = [each for each in get_args(annotation) if each is not NoneType]
    if value is None or names_variable(value) or isinstance(value, EnvVar):
        return
    if container in (Union, UnionType) and len(items) == 1:
        _check_scalars(items[0], value)
    elif container is list and items:
        for each in of_type(list, value):
            _check_scalars(items[0], each)
    elif annotation in (str, int, bool) or (
        annotation is float and type(value) is not int
    ):
        of_type(annotation, value)


def field_values(cls: type[BaseModel], given: Mapping[str, Any]) -> dict[str, Any]:
    """Run config as arguments of a class. `{"env": NAME}` is read, unless the field takes a dict."""
    fields = {
        key: (name, field)
        for name, field in cls.model_fields.items()
        for key in (name, field.alias)
    }
    values = {}
    for key, value in given.items():
        if key not in fields and cls.model_config.get("extra") != "allow":
            raise ValueError(f"{cls.__name__} has no field {key!r}")
        name, field = fields.get(key, (key, None))
        annotation = field.annotation if field else dict
        _check_scalars(annotation, value)
        if (
            isinstance(annotation, type)
            and issubclass(annotation, Config)
            and isinstance(value, Mapping)
        ):
            value = field_values(annotation, value)
        elif names_variable(value) and not any(
            word in str(annotation).lower() for word in ("dict", "mapping")
        ):
            value = os.environ[value["env"]]
        values[name] = value
    return values


C = TypeVar("C", bound=Config)


@current.once
def run_config() -> dict[str, Any]:
    """The config that the run was started with. A section that it lacks comes from the job or schedule."""
    with current.defining():
        defaults = [supply() or {} for supply in current.step().run_configs]
    layers = [
        *(plain_config(each() if callable(each) else each) for each in defaults),
        current.conf(),
    ]
    # Dagster once called ops solids.
    sections = {
        "solids": "ops",
        "ops": "ops",
        "resources": "resources",
        "inputs": "inputs",
    }
    return {
        name: layer[key]
        for layer in layers
        for key, name in sections.items()
        if layer.get(key)
    }


def step_entry(name: str | None = None) -> Mapping[str, Any]:
    """The part of the run config for the running step, or for the graph of this name."""
    entry = run_config()
    for node in filter(
        None, (current.step().name if name is None else name).split(".")
    ):
        entry = entry.get("ops", {}).get(node) or {}
    return entry


def given_config() -> Any:
    """The step's entry in the run config, and the DAG's params that stand for its fields."""
    if (configured := current.step().config) is not None:
        return plain_config(configured())
    entry = step_entry()
    params = {
        key: current.step().context["params"].get(param)
        for key, param in current.step().params.items()
    }
    params = {key: value for key, value in params.items() if value is not None}
    if not params:
        return entry.get("config")
    # A requested run brings its own config, which the params' defaults must not replace.
    given = entry.get("config") or {}
    return {**params, **given} if "ops" in current.conf() else {**given, **params}


def read_config(cls: type[C]) -> C:
    current.step().config_schema = lambda: cls
    return cls(**field_values(cls, given_config() or {}))
