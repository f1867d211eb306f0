"""What could not be translated. Search the project for `unfinished(` and `Unfinished(` to find each place."""

import traceback
from typing import Any, NoReturn

from include import current


def unfinished(message: str) -> NoReturn:
    """`raise NotImplementedError`, for the middle of an expression."""
    raise NotImplementedError(message)


def _at_work() -> bool:
    """A task that imports a module is not at work until the import has ended."""
    frames = (frame for frame, _ in traceback.walk_stack(None))
    return current.is_working() and not any(
        "importlib._bootstrap" in frame.f_code.co_filename for frame in frames
    )


class Unfinished(current.Deferred):
    """Stands for an object that was left behind. Definitions may pass it around; a task that uses it fails.

    A `derived` one may be anything at all, so even definitions cannot test or compare it.
    """

    def __init__(self, message: str, *, derived: bool = False) -> None:
        self.__message = message
        self.__derived = derived
        if _at_work():
            self.__fail()

    def __fail(self, *args: Any) -> NoReturn:
        unfinished(self.__message)

    def __derive(self, *args: Any, **kwargs: Any) -> "Unfinished":
        return Unfinished(self.__message, derived=True)

    def __getattr__(self, name: str) -> "Unfinished":
        if name.startswith(("__", "_Unfinished")):
            raise AttributeError(name)
        return self.__derive()

    def __bool__(self) -> bool:
        return self.__fail() if _at_work() or self.__derived else True

    def __eq__(self, other: object) -> bool:
        return bool(self) and self is other

    def __mro_entries__(self, bases: tuple[type, ...]) -> tuple[type, ...]:
        methods = {"__new__": lambda *args, **kwargs: self.__derive()}
        return (type("Unfinished", (), methods),)

    __hash__ = object.__hash__
    __call__ = __getitem__ = __invert__ = __derive
    __and__ = __rand__ = __or__ = __ror__ = __derive
    __add__ = __radd__ = __sub__ = __rsub__ = __derive
    __str__ = __repr__ = __format__ = __fspath__ = __reduce_ex__ = __fail
    __iter__ = __len__ = __contains__ = __enter__ = __exit__ = __fail

    def start_resource(self, resources: Any, given: Any) -> NoReturn:
        """As a resource."""
        self.__fail()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Unfinished":
        return self
