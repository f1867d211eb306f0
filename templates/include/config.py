"""Configuration: pydantic classes, schemas written as dicts, and values read from the environment at run time."""

import glob
import os
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from include.unfinished import Unfinished


class Deferred:
    """A value that is only settled when a task runs, and is not validated before."""


class EnvVar(Deferred):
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
    if isinstance(value, Config) and not isinstance(value, Deferred):
        return type(value)(**read_environment(dict(value)))
    return value


def _is_deferred(value: Any) -> bool:
    if type(value) in (dict, list):
        return any(map(_is_deferred, value.values() if type(value) is dict else value))
    return isinstance(value, Deferred | Unfinished)


class Config(BaseModel):
    """A field with no default is None when it is left out, and an enum can be given by name."""

    model_config = ConfigDict(
        arbitrary_types_allowed=True,
        populate_by_name=True,
        protected_namespaces=(),
        ignored_types=(cached_property,),
    )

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

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_deferred(cls, value: Any, validate: Any) -> Any:
        return value if _is_deferred(value) else validate(value)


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
        return {
            name: plain_config(item)
            for name, item in value
            if name in value.model_fields_set
        }
    if isinstance(value, Mapping):
        return {key: plain_config(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_config(item) for item in value]
    return value.name if isinstance(value, Enum) else value


def _names_variable(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and list(value) == ["env"]
        and isinstance(value["env"], str)
    )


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
        if (
            isinstance(annotation, type)
            and issubclass(annotation, Config)
            and isinstance(value, Mapping)
        ):
            value = field_values(annotation, value)
        elif _names_variable(value) and not any(
            word in str(annotation).lower() for word in ("dict", "mapping")
        ):
            value = os.environ[value["env"]]
        values[name] = value
    return values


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
        return [apply_schema(schema[0], item) for item in given]
    if schema in (str, int, bool) and _names_variable(given):
        return schema(os.environ[given["env"]])
    return float(given) if schema is float else read_environment(given)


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
