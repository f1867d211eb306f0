"""Factories stay factories: each function that one makes is given a name, by which its task finds it."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from include import current
from include.keys import AssetKey
from include.unfinished import Unfinished


@dataclass(eq=False)
class Named:
    function: Callable[..., Any]
    name: str
    key: AssetKey | None
    config_schema: Any
    metadata: Any

    def __post_init__(self) -> None:
        self.__name__ = self.name
        self.__wrapped__ = self.function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def with_hooks(self, *args: Any, **kwargs: Any) -> "Named":
        """What these once set is on the task now."""
        return self

    with_attributes = with_resources = with_retry_policy = map_asset_specs = with_hooks

    @property
    def keys(self) -> Iterator[Unfinished]:
        """Code that renames assets can loop over these. Nothing can count them, or use one in a task."""
        message = f"The keys of {self.name} and of its dependencies are not translated"
        return iter([Unfinished(message, derived=True)])

    dependency_keys = keys


_made: list[Named] = []


def _naming(
    identify: Callable[[str, dict[str, Any]], tuple[str, AssetKey | None]],
) -> Callable[..., Any]:
    def named(body: Any = None, /, **options: Any) -> Any:
        def decorate(function: Callable[..., Any]) -> Named:
            identity = identify(options.get("name") or function.__name__, options)
            _made.append(
                Named(
                    function,
                    *identity,
                    options.get("config_schema"),
                    options.get("metadata"),
                )
            )
            return _made[-1]

        return decorate(body) if callable(body) else decorate

    return named


@_naming
def named_op(name: str, options: dict[str, Any]) -> tuple[str, None]:
    return name, None


@_naming
def named_asset(name: str, options: dict[str, Any]) -> tuple[str, AssetKey]:
    key = AssetKey.from_coercible(options.get("key") or name).with_prefix(
        options.get("key_prefix") or []
    )
    return key.to_python_identifier(), key


@_naming
def named_check(name: str, options: dict[str, Any]) -> tuple[str, None]:
    return (
        f"{AssetKey.from_coercible(options['asset']).to_python_identifier()}_{name}",
        None,
    )


def _exhaust(made: Any) -> None:
    for item in made if inspect.isgenerator(made) else ():
        _exhaust(item)


def made_by(factory: Callable[[], Any], name: str) -> Named:
    """Runs a factory, and gives the function of this name that it made."""
    before = len(_made)
    with current.defining():
        _exhaust(factory())
    made = next((each for each in reversed(_made[before:]) if each.name == name), None)
    if made is None:
        raise LookupError(f"{factory.__name__}() no longer makes {name}")
    if made.config_schema is not None:
        current.step().config_schema = lambda: made.config_schema
    return made
