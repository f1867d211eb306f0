"""Resources: objects that are set up when a task first needs them, and torn down when it ends."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

from pydantic import SkipValidation

from include.config import (
    Config,
    Deferred,
    apply_schema,
    field_values,
    read_environment,
)
from include.unfinished import Unfinished, working

T = TypeVar("T")

Dependency = Annotated[T, SkipValidation]
"""A field that is given a resource, and holds what that resource makes."""

Provider = Callable[[], Mapping[str, Any] | None]


@dataclass(frozen=True)
class Setup:
    """What a resource is told as it is set up."""

    resource_config: Any
    resources: "Resources"


class Resource(Config, Deferred):
    __hash__ = object.__hash__  # for methods under `functools.cache`

    def setup_for_execution(self, context: Setup) -> None:
        """Runs before the first use."""

    def teardown_after_execution(self, context: Setup) -> None:
        """Runs when the task ends, even if it fails."""

    def create_resource(self, context: Setup) -> Any:
        """What the task is given."""
        return self

    def get_object_to_set_on_execution_context(self) -> Any:
        return self

    @contextmanager
    def yield_for_execution(self, context: Setup) -> Iterator[Any]:
        self.setup_for_execution(context)
        try:
            yield self.create_resource(context)
        finally:
            self.teardown_after_execution(context)

    @classmethod
    def configure_at_launch(cls, **values: Any) -> "Partial":
        return Partial(cls, values)


@dataclass(frozen=True, eq=False)
class Partial(Deferred):
    """A resource whose other fields come from the run's config."""

    cls: type[Resource]
    values: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class ResourceFunction(Deferred):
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
            return self.settle(config_or_config_fn(apply_schema(config_schema, given)))

        return replace(self, settle=settle)


def resource(config_schema: Any = None, **_: Any) -> Any:
    """Marks a function that returns a resource, or yields it and then tears it down."""
    if inspect.isfunction(config_schema):
        return ResourceFunction(config_schema)
    return lambda make: ResourceFunction(make, config_schema)


class Resources:
    """The resources of one task, as attributes."""

    def __init__(
        self, providers: Iterable[Provider], run_config: Callable[[], Mapping[str, Any]]
    ) -> None:
        self._providers = providers
        self._run_config = run_config
        self._definitions: dict[str, Any] | None = None
        self._open: dict[int, Any] = {}
        self._teardown = ExitStack()

    def __enter__(self) -> "Resources":
        return self

    def __exit__(self, *error: Any) -> None:
        # A resource is not told of the task's error, so the code after its `yield` always runs.
        self._open.clear()
        self._teardown.close()

    def __contains__(self, key: str) -> bool:
        return key in self._defined()

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise LookupError(f"No resource is defined as {key!r}")
        return self._opened(self._defined()[key])

    def __getattr__(self, key: str) -> Any:
        """As an attribute, a resource that only makes a client is that client."""
        if key.startswith("__") or key not in self:
            raise AttributeError(f"No resource is defined as {key!r}")
        opened = self[key]
        if isinstance(opened, Resource):
            opened = opened.get_object_to_set_on_execution_context()
        return opened

    def _defined(self) -> dict[str, Any]:
        if self._definitions is None:
            with working(False):
                provided = [provide() or {} for provide in self._providers]
            self._definitions = {
                key: value for each in provided for key, value in each.items()
            }
        return self._definitions

    def _opened(self, definition: Any) -> Any:
        if isinstance(definition, Unfinished):
            with working(True):
                definition()
        if not isinstance(definition, Resource | Partial | ResourceFunction):
            return definition
        if id(definition) not in self._open:
            configs = self._run_config().get("resources", {})
            entry = next(
                (
                    configs[key]
                    for key in configs
                    if self._defined().get(key) is definition
                ),
                {},
            )
            start = (
                self._call if isinstance(definition, ResourceFunction) else self._build
            )
            self._open[id(definition)] = start(definition, entry.get("config"))
        return self._open[id(definition)]

    def _call(self, definition: ResourceFunction, given: Any) -> Any:
        config = apply_schema(definition.config_schema, definition.settle(given))
        arguments = (
            [Setup(config, self)]
            if inspect.signature(definition.make).parameters
            else []
        )
        made = definition.make(*arguments)
        if inspect.isgenerator(made):
            return self._teardown.enter_context(contextmanager(lambda: made)())
        is_managed = inspect.isgeneratorfunction(inspect.unwrap(definition.make))
        return (
            self._teardown.enter_context(made)
            if is_managed and isinstance(made, AbstractContextManager)
            else made
        )

    def _build(
        self, definition: Resource | Partial, given: Mapping[str, Any] | None
    ) -> Any:
        cls, values = (
            (definition.cls, definition.values)
            if isinstance(definition, Partial)
            else _parts(definition)
        )
        values = read_environment({**values, **field_values(cls, given or {})})
        built = cls(**values)
        nested = {
            name: self._opened(value)
            for name, value in values.items()
            if isinstance(value, Deferred)
        }
        built.__dict__.update(nested)
        config = {name: value for name, value in built if name not in nested}
        return self._teardown.enter_context(
            built.yield_for_execution(Setup(config, self))
        )


def _parts(definition: Resource) -> tuple[type[Resource], dict[str, Any]]:
    """A default of None is left out again: it need not be of the field's type."""
    given = definition.model_fields_set
    return type(definition), {
        name: value for name, value in definition if name in given or value is not None
    }
