"""Resources that are written as functions."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

from include import current
from include.resources import OpenResources, Setup
from include.schemas import apply_config


@dataclass(frozen=True, eq=False)
class ResourceFunction(current.Deferred):
    make: Callable[..., Any]
    config_schema: Any = None
    settle: Callable[[Any], Any] = lambda given: given

    def configured(
        self,
        config_or_config_fn: Any,
        config_schema: Any = None,
        description: Any = None,
    ) -> Any:
        def settle(given: Any) -> Any:
            if not callable(config_or_config_fn):
                return self.settle(config_or_config_fn)
            return self.settle(config_or_config_fn(apply_config(config_schema, given)))

        return replace(self, settle=settle)

    def start_resource(
        self, resources: OpenResources, given: Any
    ) -> AbstractContextManager[Any]:
        config = apply_config(self.config_schema, self.settle(given))
        arguments = (
            [Setup(config, resources)]
            if inspect.signature(self.make).parameters
            else []
        )
        made = self.make(*arguments)
        if inspect.isgenerator(made):
            return contextmanager(lambda: made)()
        # Under `@contextmanager` it is entered. One that merely returns a connection is not.
        return (
            made
            if inspect.isgeneratorfunction(inspect.unwrap(self.make))
            else nullcontext(made)
        )


def resource(config_schema: Any = None, **_: Any) -> Any:
    """Marks a function that returns a resource, or yields it and then tears it down."""
    if inspect.isfunction(config_schema):
        return ResourceFunction(config_schema)
    return lambda make: ResourceFunction(make, config_schema)


def values_resource(**fields: Any) -> ResourceFunction:
    """A resource that is its own config."""
    return ResourceFunction(lambda setup: setup.resource_config, fields or None)
