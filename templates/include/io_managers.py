"""IO managers decide where values are kept. The default one pickles them in the layout of Dagster's."""

import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any, get_args, get_origin

from airflow.configuration import AIRFLOW_HOME
from airflow.sdk import ObjectStoragePath
from upath import UPath

from include import current
from include.config import Field
from include.keys import AssetKey
from include.resources import Resource, ResourceFunction, Setup
from include.results import MappedResult, Result


class _Entry:
    """Metadata is plain now, but code that was given Dagster's wrappers still asks for what is inside."""

    @property
    def value(self) -> Any:
        return type(self).__bases__[0](self)

    text = path = url = data = md_str = value

    def __reduce_ex__(self, protocol: Any) -> Any:
        return type(self.value), (self.value,)


_ENTRIES = {
    kind: type(kind.__name__, (kind, _Entry), {})
    for kind in (str, int, float, dict, list)
}


def _as_entry(value: Any) -> Any:
    return _ENTRIES[type(value)](value) if type(value) in _ENTRIES else value


@dataclass
class Slot:
    """Names the value that an IO manager is to store or load."""

    name: str
    step_key: str | None = None
    mapping_key: str | None = None
    key: AssetKey | None = None
    partitions: Any = None
    keys: Sequence[str] | None = None
    defined_with: Callable[[], Mapping[str, Any] | None] = dict
    annotation: Callable[[], Any] = lambda: Any
    added_metadata: dict[str, Any] = field(default_factory=dict)
    upstream_output: "Slot | None" = None

    @property
    def definition_metadata(self) -> Mapping[str, Any]:
        return {
            name: _as_entry(value)
            for name, value in (self.defined_with() or {}).items()
        }

    metadata = definition_metadata

    @property
    def output_metadata(self) -> Mapping[str, Any]:
        return {name: _as_entry(value) for name, value in self.added_metadata.items()}

    @property
    def dagster_type(self) -> SimpleNamespace:
        """`typing_type` is the annotation of the parameter or of the result."""
        annotation = self.annotation()
        is_wrapped = get_origin(annotation) in (Result, MappedResult)
        return SimpleNamespace(
            typing_type=get_args(annotation)[0] if is_wrapped else annotation
        )

    @property
    def asset_partitions_def(self) -> Any:
        return self.partitions

    @property
    def has_asset_key(self) -> bool:
        return self.key is not None

    @property
    def asset_key(self) -> AssetKey:
        if self.key is None:
            raise ValueError(f"{self.name} is not an asset")
        return self.key

    @property
    def has_asset_partitions(self) -> bool:
        return self.keys is not None

    @property
    def asset_partition_keys(self) -> list[str]:
        if self.keys is None:
            raise ValueError(f"{self.name} is not partitioned")
        return [current.typed_key(key, self.partitions) for key in self.keys]

    @property
    def asset_partition_key(self) -> str:
        [key] = self.asset_partition_keys
        return key

    @property
    def asset_partition_key_range(self) -> current.KeyRange:
        return current.KeyRange(
            self.asset_partition_keys[0], self.asset_partition_keys[-1]
        )

    @property
    def asset_partitions_time_window(self) -> Any:
        first, last = map(self.partitions.window, self.asset_partition_key_range)
        return first._replace(end=last.end)

    def get_asset_identifier(self) -> list[str]:
        return [
            *self.asset_key.path,
            *([self.asset_partition_key] if self.has_asset_partitions else []),
        ]

    def get_identifier(self) -> list[str]:
        output = self.upstream_output or self
        return [
            part
            for part in (
                current.run_id(),
                output.step_key,
                output.name,
                output.mapping_key,
            )
            if part
        ]

    def add_output_metadata(self, metadata: Mapping[str, Any]) -> None:
        self.added_metadata.update(metadata)


class OutputSlot(Slot):
    pass


class InputSlot(Slot):
    pass


class IOManager:
    def handle_output(self, context: Slot, obj: Any) -> Any:
        raise NotImplementedError

    def load_input(self, context: Slot) -> Any:
        raise NotImplementedError


class ConfigurableIOManager(Resource, IOManager):
    pass


class DelegatingIOManager(ConfigurableIOManager):
    """Holds the settings of another, which a subclass gives as `_internal_io_manager`."""

    def handle_output(self, context: Slot, obj: Any) -> Any:
        return self._internal_io_manager.handle_output(context, obj)

    def load_input(self, context: Slot) -> Any:
        return self._internal_io_manager.load_input(context)


class IOManagerFactory(Resource):
    def create_io_manager(self, context: Setup) -> IOManager:
        raise NotImplementedError

    def create_resource(self, context: Setup) -> IOManager:
        return self.create_io_manager(context)


def _relative(path: str) -> str:
    return "%2F" + path[1:] if path.startswith("/") else path


class PathIOManager(IOManager):
    """One file for each value: `<asset key>/<partition key>`, or `<run>/<step>/<output>` between ops."""

    extension: str | None = None

    def __init__(self, base_path: Any = None) -> None:
        self._base_path = base_path or UPath(".")

    def dump_to_path(self, context: Slot, obj: Any, path: Any) -> None:
        raise NotImplementedError

    def load_from_path(self, context: Slot, path: Any) -> Any:
        raise NotImplementedError

    def get_metadata(self, context: Slot, obj: Any) -> Mapping[str, Any]:
        return {}

    def path_exists(self, path: Any) -> bool:
        return path.exists()

    def unlink(self, path: Any) -> None:
        path.unlink()

    def make_directory(self, path: Any) -> None:
        path.mkdir(parents=True, exist_ok=True)

    def get_asset_relative_path(self, context: Slot) -> Any:
        return UPath(*context.asset_key.path)

    def get_op_output_relative_path(self, context: Slot) -> Any:
        return UPath(*context.get_identifier())

    def get_path_for_partition(self, context: Slot, path: Any, partition: str) -> Any:
        return path / _relative(partition)

    def _with_extension(self, path: Any) -> Any:
        return (
            path.with_suffix(path.suffix + self.extension) if self.extension else path
        )

    def _get_path_without_extension(self, context: Slot) -> Any:
        relative = (
            self.get_asset_relative_path
            if context.has_asset_key
            else self.get_op_output_relative_path
        )
        return self._base_path / _relative(relative(context).as_posix())

    def _get_path(self, context: Slot) -> Any:
        return self._with_extension(self._get_path_without_extension(context))

    def _get_paths_for_partitions(self, context: Slot) -> dict[str, Any]:
        folder = self._get_path_without_extension(context)
        paths = {}
        for key in context.asset_partition_keys:
            dimensions = getattr(key, "keys_by_dimension", {"": key})
            partition = "/".join(dimensions[name] for name in sorted(dimensions))
            paths[key] = self._with_extension(
                self.get_path_for_partition(context, folder, partition)
            )
        return paths

    def handle_output(self, context: Slot, obj: Any) -> None:
        if context.has_asset_partitions:
            [path] = self._get_paths_for_partitions(context).values()
        else:
            path = self._get_path(context)
        self.make_directory(path.parent)
        self.dump_to_path(context=context, obj=obj, path=path)
        context.add_output_metadata(self.get_metadata(context=context, obj=obj))

    def load_input(self, context: Slot) -> Any:
        """One partition gives its value, several a dict by key, and none None."""
        if not context.has_asset_partitions:
            return self.load_from_path(context=context, path=self._get_path(context))
        return self.load_partitions(context) if context.asset_partition_keys else None

    def load_partitions(self, context: Slot) -> Any:
        paths = self._get_paths_for_partitions(context)
        values = {
            key: self._load_partition(context, path) for key, path in paths.items()
        }
        if len(values) == 1:
            return next(iter(values.values()))
        return {key: value for key, value in values.items() if value is not None}

    def _load_partition(self, context: Slot, path: Any) -> Any:
        try:
            return self.load_from_path(context=context, path=path)
        except FileNotFoundError:
            if not context.definition_metadata.get("allow_missing_partitions"):
                raise
            return None


class PickleFiles(PathIOManager):
    """Under ASSET_STORAGE, which can be a URL such as `s3://conn_id@bucket/prefix`, or else in Airflow's home."""

    def __init__(self, base_dir: str | None = None) -> None:
        root = (
            base_dir
            or os.environ.get("ASSET_STORAGE")
            or os.path.join(AIRFLOW_HOME, "storage")
        )
        super().__init__(ObjectStoragePath(root) if "://" in root else Path(root))

    def get_path_for_partition(self, context: Slot, path: Any, partition: str) -> Any:
        """A key must not lead out of the folder."""
        return path / "/".join(
            "%2E%2E" if part == ".." else part
            for part in _relative(partition).split("/")
        )

    def dump_to_path(self, context: Slot, obj: Any, path: Any) -> None:
        data = pickle.dumps(obj, protocol=4)
        if not isinstance(self._base_path, Path):
            path.write_bytes(data)
            return
        # A task that dies half-way leaves the last value as it was.
        draft = path.with_name(f".{current.run_id()}-{os.getpid()}")
        draft.write_bytes(data)
        draft.replace(path)

    def load_from_path(self, context: Slot, path: Any) -> Any:
        return pickle.loads(path.read_bytes())


class FileStorage(IOManagerFactory):
    base_dir: str | None = None

    def create_io_manager(self, context: Setup) -> IOManager:
        return PickleFiles(self.base_dir)


file_storage = ResourceFunction(
    lambda setup: PickleFiles(setup.resource_config.get("base_dir")),
    {"base_dir": Field(str, is_required=False)},
)
