"""Asset keys, for code that builds paths and table names from them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, order=True, init=False, repr=False)
class AssetKey:
    parts: tuple[str, ...]

    def __init__(self, path: str | Sequence[str]) -> None:
        object.__setattr__(
            self, "parts", (path,) if isinstance(path, str) else tuple(path)
        )

    def __repr__(self) -> str:
        return f"AssetKey({self.path})"

    @staticmethod
    def from_user_string(text: str) -> "AssetKey":
        return AssetKey(text.split("/"))

    @staticmethod
    def from_coercible(key: Any) -> "AssetKey":
        """From a key, a name, a list of parts, or anything that has a `key`."""
        if isinstance(key, AssetKey):
            return key
        return AssetKey(key) if isinstance(key, str | Sequence) else key.key

    @property
    def path(self) -> list[str]:
        return list(self.parts)

    def to_user_string(self) -> str:
        return "/".join(self.parts)

    def to_string(self) -> str:
        return json.dumps(self.path)

    def to_python_identifier(self, suffix: str | None = None) -> str:
        parts = self.path if suffix is None else [*self.parts, suffix]
        return "__".join(parts).replace("-", "_").replace(".", "_")

    def has_prefix(self, prefix: Sequence[str]) -> bool:
        return self.parts[: len(prefix)] == tuple(prefix)

    def with_prefix(self, prefix: str | Sequence[str]) -> "AssetKey":
        return AssetKey(AssetKey(prefix).parts + self.parts)
