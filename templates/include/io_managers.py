"""Bases for the project's own IO managers, which decide where values are kept."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, get_args, get_origin

from upath import UPath

from include import current
from include.keys import AssetKey
from include.resource_functions import ResourceFunction
from include.resources import Resource, Setup
from include.results import MappedResult, Output, Result
from include.schemas import Field
from include.storage import Pickles, Place, partition_path, read_partitions, relative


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
class Slot(Place):
    """What an IO manager is told of the value that it is to store or load."""

    added_metadata: dict[str, Any] = field(default_factory=dict)
    upstream_output: "Slot | None" = None
    log = current.log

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
        is_wrapped = get_origin(annotation) in (Result, Output, MappedResult)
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
    def asset_partition_key_range(self) -> current.KeyRange:
        return current.KeyRange(
            self.asset_partition_keys[0], self.asset_partition_keys[-1]
        )

    def get_asset_identifier(self) -> list[str]:
        return [
            *self.asset_key.path,
            *([self.asset_partition_key] if self.has_asset_partitions else []),
        ]

    def get_identifier(self) -> list[str]:
        return Place.get_identifier(self.upstream_output or self)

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

    def save_at(self, place: Place, value: Any, metadata: dict[str, Any]) -> None:
        handled = self.handle_output(
            OutputSlot(**vars(place), added_metadata=metadata), value
        )
        for added in handled if inspect.isgenerator(handled) else [handled]:
            metadata.update(added if isinstance(added, Mapping) else {})

    def load_from(self, place: Place, reader: Place) -> Any:
        return self.load_input(
            InputSlot(**vars(reader), upstream_output=OutputSlot(**vars(place)))
        )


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
        return path / relative(partition)

    def _with_extension(self, path: Any) -> Any:
        return (
            path.with_suffix(path.suffix + self.extension) if self.extension else path
        )

    def _get_path_without_extension(self, context: Slot) -> Any:
        locate = (
            self.get_asset_relative_path
            if context.has_asset_key
            else self.get_op_output_relative_path
        )
        return self._base_path / relative(locate(context).as_posix())

    def _get_path(self, context: Slot) -> Any:
        return self._with_extension(self._get_path_without_extension(context))

    def _get_paths_for_partitions(self, context: Slot) -> dict[str, Any]:
        folder = self._get_path_without_extension(context)
        paths = {}
        for key in context.asset_partition_keys:
            paths[key] = self._with_extension(
                self.get_path_for_partition(context, folder, partition_path(key))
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
        if not context.has_asset_partitions:
            return self.load_from_path(context=context, path=self._get_path(context))
        return self.load_partitions(context)

    def load_partitions(self, context: Slot) -> Any:
        return read_partitions(
            context,
            self._get_paths_for_partitions(context),
            lambda path: self.load_from_path(context=context, path=path),
        )


class FileStorage(IOManagerFactory):
    base_dir: str | None = None

    def create_io_manager(self, context: Setup) -> Pickles:
        return Pickles(self.base_dir)


file_storage = ResourceFunction(
    lambda setup: Pickles(setup.resource_config.get("base_dir")),
    {"base_dir": Field(str, is_required=False)},
)
