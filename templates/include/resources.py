"""Resources: objects that are set up when a task first needs them, and torn down when it ends."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import SkipValidation

from include import current
from include.config import Config, EnvVar, field_values, read_environment, run_config

T = TypeVar("T")

Dependency = Annotated[T, SkipValidation]
"""A field that is given a resource, and holds what that resource makes."""

Provider = Callable[[], Mapping[str, Any] | None]


@dataclass(frozen=True)
class Setup:
    """What a resource is told as it is set up."""

    resource_config: Any
    resources: "OpenResources"
    log = current.log


class Resource(Config, current.Deferred):
    __hash__ = object.__hash__  # for methods under `functools.cache`

    def __class_getitem__(cls, made: Any) -> type["Resource"]:
        """`Resource[Client]` only says what it makes."""
        return cls

    def setup_for_execution(self, context: Setup) -> None:
        """Runs before the first use."""

    def teardown_after_execution(self, context: Setup) -> None:
        """Runs when the task ends, even if it fails."""

    def create_resource(self, context: Setup) -> Any:
        """What the task is given."""
        return self

    def get_resource_context(self) -> Setup:
        return Setup(dict(self), current.resources())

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

    def start_resource(
        self, resources: "OpenResources", given: Any
    ) -> AbstractContextManager[Any]:
        # A default of None is left out again: it need not be of the field's type.
        values = {
            name: value
            for name, value in self
            if name in self.model_fields_set or value is not None
        }
        return Partial(type(self), values).start_resource(resources, given)


@dataclass(frozen=True, eq=False)
class Partial(current.Deferred):
    """A resource whose other fields come from the run's config."""

    cls: type[Resource]
    values: Mapping[str, Any]

    def start_resource(
        self, resources: "OpenResources", given: Any
    ) -> AbstractContextManager[Any]:
        values = read_environment(
            {**self.values, **field_values(self.cls, given or {})}
        )
        nested = {
            name: resources._opened(value)
            for name, value in values.items()
            if isinstance(value, current.Deferred)
        }
        # A field's type may be that of a resource, and not of what the resource makes.
        checked = {
            name: made
            for name, made in nested.items()
            if not isinstance(values[name], Resource)
        }
        built = self.cls(**{**values, **checked})
        built.__dict__.update(nested)
        config = {name: value for name, value in built if name not in nested}
        return built.yield_for_execution(Setup(config, resources))


class Resources:
    """The functions that give a task's resources by key. A later one wins."""

    def __init__(self, *providers: Provider) -> None:
        self.providers = providers

    @contextmanager
    def open(self) -> Iterator["OpenResources"]:
        with current.defining():
            definitions = {
                key: value
                for provide in self.providers
                for key, value in (provide() or {}).items()
            }
        teardown = ExitStack()
        try:
            yield OpenResources(definitions, teardown)
        finally:
            # A resource is not told of the task's error, so the code after its `yield` always runs.
            teardown.close()


class OpenResources:
    def __init__(self, definitions: Mapping[str, Any], teardown: ExitStack) -> None:
        self._definitions = definitions
        self._teardown = teardown
        self._open: dict[int, Any] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._definitions

    def __getitem__(self, key: str) -> Any:
        return self._opened(self._definitions[key])

    def __getattr__(self, key: str) -> Any:
        """As an attribute, a resource that only makes a client is that client."""
        if key.startswith("__") or key not in self:
            raise AttributeError(f"No resource is defined as {key!r}")
        opened = self[key]
        return (
            opened.get_object_to_set_on_execution_context()
            if isinstance(opened, Resource)
            else opened
        )

    def _opened(self, definition: Any) -> Any:
        if isinstance(definition, EnvVar):
            return read_environment(definition)
        if not isinstance(definition, current.Deferred):
            return definition
        if id(definition) not in self._open:
            configs = run_config().get("resources", {})
            entry = next(
                (
                    configs[key]
                    for key in configs
                    if self._definitions.get(key) is definition
                ),
                {},
            )
            self._open[id(definition)] = self._teardown.enter_context(
                definition.start_resource(self, entry.get("config"))
            )
        return self._open[id(definition)]
