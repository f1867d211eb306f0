"""The little that is left of Dagster's definitions, for code that still handles them."""

from collections.abc import Callable, Mapping
from typing import Any

from include.keys import AssetKey
from include.unfinished import Unfinished


class Partly:
    """For a class that has only some of the attributes of the one that it replaces."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unfinished(
            f"{type(self).__name__}.{name} is not translated", derived=True
        )


class AssetSpec(Partly):
    """What is known of an asset, for code that loops over several."""

    def __init__(
        self,
        key: Any,
        description: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        group_name: str | None = None,
        **_: Any,
    ) -> None:
        self.key = AssetKey.from_coercible(key)
        self.description = description
        self.metadata = metadata or {}
        self.group_name = group_name


class Bundle(Partly):
    """Definitions that were handed to Dagster. Making them is all that still matters."""

    def __init__(self, *args: Any, place: str | None = None, **kwargs: Any) -> None:
        vars(self).update(kwargs)
        if place:
            _bound.append((place, kwargs["resources"]))


_bound: list[tuple[str, Any]] = []


def bound_by(define: Callable[[], Any], place: str) -> Any:
    """Runs code that builds definitions, and gives the resources that it binds at this place in the old source."""
    before = len(_bound)
    define()
    found = [resources for each, resources in _bound[before:] if each == place]
    if len(found) != 1:
        raise NotImplementedError(
            f"{place}: resources were bound {len(found)} times, not once"
        )
    return found[0]


class Component:
    """A base of classes whose methods make steps. It does nothing itself."""


class Resolvable:
    """Likewise."""


class AttachesObject:
    """A base of resources that define `get_object_to_set_on_execution_context`."""


class Job(Partly):
    """The name by which a sensor or schedule asks for a DAG's run."""

    def __init__(self, name: str, **_: Any) -> None:
        self.name = name
