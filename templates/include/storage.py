"""Values between tasks. XCom only says which outputs exist: it would turn the values themselves into JSON."""

import os
import pickle
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from airflow.configuration import AIRFLOW_HOME
from airflow.sdk import Asset, ObjectStoragePath, get_current_context, task

from include import current
from include.exceptions import AirflowSkipException
from include.keys import AssetKey


@dataclass
class Place:
    """Names a stored value: an asset and its partitions, or an output of a step of this run."""

    name: str
    step_key: str | None = None
    mapping_key: str | None = None
    key: AssetKey | None = None
    partitions: Any = None
    keys: Sequence[str] | None = None
    defined_with: Callable[[], Mapping[str, Any] | None] = dict
    annotation: Callable[[], Any] = lambda: Any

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
    def asset_partitions_time_window(self) -> Any:
        first, last = (
            self.partitions.window(self.asset_partition_keys[at]) for at in (0, -1)
        )
        return first._replace(end=last.end)

    def get_identifier(self) -> list[str]:
        return [
            part
            for part in (current.run_id(), self.step_key, self.name, self.mapping_key)
            if part
        ]


def relative(path: str) -> str:
    return "%2F" + path[1:] if path.startswith("/") else path


def partition_path(key: str) -> str:
    dimensions = getattr(key, "keys_by_dimension", {"": key})
    return "/".join(dimensions[name] for name in sorted(dimensions))


def read_partitions(
    reader: Place, paths: Mapping[str, Any], read: Callable[[Any], Any]
) -> Any:
    """One partition gives its value, several give a dict by key, and none give None."""
    values = {}
    for key, path in paths.items():
        try:
            values[key] = read(path)
        except FileNotFoundError:
            if not (reader.defined_with() or {}).get("allow_missing_partitions"):
                raise
    if len(paths) <= 1:
        return next(iter(values.values()), None)
    return {key: value for key, value in values.items() if value is not None}


class Pickles:
    """At `<asset key>/<partition key>`, or `<run>/<step>/<output>`, as Dagster's default IO manager keeps them.

    The root is ASSET_STORAGE, which can be a URL such as `s3://conn_id@bucket/prefix`, or else in Airflow's home.
    """

    def __init__(self, base_dir: str | None = None) -> None:
        root = (
            base_dir
            or os.environ.get("ASSET_STORAGE")
            or os.path.join(AIRFLOW_HOME, "storage")
        )
        self.root = ObjectStoragePath(root) if "://" in root else Path(root)

    def _path(self, place: Place, key: str | None = None) -> Any:
        path = self.root / relative(
            "/".join(place.key.path if place.key else place.get_identifier())
        )
        if key is None:
            return path
        # A key must not lead out of the folder.
        parts = relative(partition_path(key)).split("/")
        return path / "/".join("%2E%2E" if part == ".." else part for part in parts)

    def save_at(self, place: Place, value: Any, metadata: dict[str, Any]) -> None:
        path = self._path(
            place, None if place.keys is None else place.asset_partition_key
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        # A task that dies half-way leaves the last value as it was. An upload is all or nothing anyway.
        draft = (
            path.with_name(f".{uuid.uuid4()}") if isinstance(self.root, Path) else path
        )
        draft.write_bytes(pickle.dumps(value, protocol=4))
        if draft is not path:
            draft.replace(path)

    def load_from(self, place: Place, reader: Place) -> Any:
        def read(path: Any) -> Any:
            return pickle.loads(path.read_bytes())

        if place.keys is None:
            return read(self._path(place))
        return read_partitions(
            reader,
            {key: self._path(place, key) for key in place.asset_partition_keys},
            read,
        )


def _manager(key: str | None) -> Any:
    if key is None and "io_manager" not in current.resources():
        return Pickles()
    return current.resource(key or "io_manager")


def _place(out: current.Out, step_key: str, mapping_key: str | None) -> Place:
    place = Place(
        out.name,
        step_key,
        mapping_key,
        defined_with=out.metadata,
        annotation=out.annotation,
    )
    if out.asset is None:
        return place
    keys = (
        current.partition_keys()
        if out.partitioned and current.partitions() is not None
        else None
    )
    return replace(
        place, key=current.key_of(out.asset), partitions=current.partitions(), keys=keys
    )


def save(
    out: current.Out,
    value: Any,
    metadata: dict[str, Any],
    mapping_key: str | None = None,
) -> None:
    """The IO manager may add to `metadata`."""
    _manager(out.io_manager).save_at(
        _place(out, current.step_key(), mapping_key), value, metadata
    )


def _read(place: Place, io_manager: str | None, **as_input: Any) -> Any:
    reader = replace(place, **{"defined_with": dict, **as_input})
    current.step().inputs[reader.name] = reader
    return _manager(io_manager).load_from(place, reader)


def load(
    asset: Asset,
    keys: str | Sequence[str] | None = None,
    *,
    partitions: Any = None,
    io_manager: str | None = None,
    name: str | None = None,
    step: str | None = None,
    output: str = "result",
    metadata: Mapping[str, Any] | None = None,
    annotation: Callable[[], Any] = lambda: Any,
    asset_metadata: Callable[[], Mapping[str, Any] | None] = dict,
) -> Any:
    """The value of an asset, or of some of its partitions. The keywords are for the project's own IO managers."""
    key = current.key_of(asset)
    stored = Place(
        output,
        step or key.to_python_identifier(),
        key=key,
        partitions=partitions or current.partitions(),
        keys=[keys] if isinstance(keys, str) else keys,
        defined_with=asset_metadata,
    )
    return _read(
        stored,
        io_manager,
        name=name or key.path[-1],
        defined_with=lambda: metadata,
        annotation=annotation,
    )


class Source(NamedTuple):
    """An output of an earlier task of this run."""

    task_id: str
    output: str = "result"
    io_manager: str | None = None
    input_name: str | None = None

    def read(self, place: Place) -> Any:
        return _read(place, self.io_manager, name=self.input_name or place.name)


def report_of(task_id: str, map_index: int | None = None) -> Any:
    """What a task said it had produced. In a mapped group, that is the instance with this task's index."""
    ti = get_current_context()["ti"]
    for index in (
        [map_index] if map_index is not None else dict.fromkeys([ti.map_index, -1])
    ):
        if report := ti.xcom_pull(task_ids=task_id, map_indexes=index):
            return report
    return None


def _unknown_type() -> Any:
    raise NotImplementedError("The type of a value between ops is not translated")


def _places(source: Source, map_index: int | None = None) -> list[Place]:
    report = report_of(source.task_id, map_index)
    entry = report and report["outputs"].get(source.output)
    if not entry:
        return []
    asset = Asset.ref(name=entry["asset"]) if entry["asset"] else None
    out = current.Out(asset, source.output, annotation=_unknown_type)
    return [_place(out, report["step"], mapping_key) for mapping_key in entry["keys"]]


def _skip(sources: Sequence[Source]) -> AirflowSkipException:
    return AirflowSkipException(
        " and ".join(
            f"{each.task_id} did not produce {each.output}" for each in sources
        )
    )


def require(*sources: Source) -> None:
    """Skips the task unless one of these optional outputs was produced."""
    reports = [
        (report_of(source.task_id) or {}).get("outputs", {}) for source in sources
    ]
    if not any(
        source.output in outputs
        for source, outputs in zip(sources, reports, strict=True)
    ):
        raise _skip(sources)


def fetch(task_id: str, output: str = "result", **reading: str) -> Any:
    """The value of an output. The task is skipped if there is none."""
    [value] = gather(Source(task_id, output, **reading))
    return value


def gather(*sources: Source) -> list[Any]:
    """The values of those outputs that were produced."""
    require(*sources)
    return [source.read(place) for source in sources for place in _places(source)]


@task
def mapping_keys(task_id: str, output: str = "result") -> list[str]:
    """The keys of a dynamic output, to map a task group over."""
    report = report_of(task_id)
    return report["outputs"].get(output, {}).get("keys", []) if report else []


def mapping_key(source: Source) -> str | None:
    return _places(source)[get_current_context()["ti"].map_index].mapping_key


def fetch_mapped(source: Source) -> Any:
    """This task instance's share of a dynamic output."""
    return source.read(_places(source)[get_current_context()["ti"].map_index])


def collect(source: Source, over: Source | None = None) -> list[Any]:
    """Every value of a dynamic output, or every result of a task that was mapped `over` one."""
    require(over or source)
    indexes = range(len(_places(over))) if over else [-1]
    return [source.read(place) for index in indexes for place in _places(source, index)]
