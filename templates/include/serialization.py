"""Partitions and mappings as JSON, which is how they reach Airflow's scheduler."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

from include import mappings, partitions

# Only these are ever built from what the database holds.
CLASSES = {
    name: value
    for module in (partitions, mappings)
    for name, value in vars(module).items()
    if is_dataclass(value)
}


def encode(value: Any) -> Any:
    if is_dataclass(value):
        held = {each.name: encode(getattr(value, each.name)) for each in fields(value)}
        return {"class": type(value).__name__, "fields": held}
    if isinstance(value, datetime):
        return {"instant": value.isoformat()}
    if isinstance(value, Mapping):
        return {"entries": {key: encode(item) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    return value


def decode(data: Any) -> Any:
    match data:
        case {"class": name, "fields": held}:
            return CLASSES[name](**{key: decode(item) for key, item in held.items()})
        case {"instant": text}:
            return datetime.fromisoformat(text)
        case {"entries": entries}:
            return {key: decode(item) for key, item in entries.items()}
        case list():
            return [decode(item) for item in data]
    return data
