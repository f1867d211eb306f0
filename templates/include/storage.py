"""Values between tasks. XCom only says which outputs exist: it would turn the values themselves into JSON."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from airflow.sdk import Asset, task
from airflow.sdk import get_current_context as airflow_context

from include import current
from include.exceptions import AirflowSkipException
from include.io_managers import InputSlot, OutputSlot, PickleFiles, Slot
from include.unfinished import unfinished


def _manager(key: str | None) -> Any:
    if key is None and "io_manager" not in current.resources():
        return PickleFiles()
    return current.resource(key or "io_manager")


def _slot(out: current.Out, step_key: str, mapping_key: str | None) -> Slot:
    slot = OutputSlot(
        out.name,
        step_key,
        mapping_key,
        defined_with=out.metadata,
        annotation=out.annotation,
    )
    if out.asset is None:
        return slot
    keys = (
        current.partition_keys()
        if out.partitioned and current.partitions() is not None
        else None
    )
    return replace(
        slot, key=current.key_of(out.asset), partitions=current.partitions(), keys=keys
    )


def save(
    out: current.Out,
    value: Any,
    metadata: dict[str, Any],
    mapping_key: str | None = None,
) -> None:
    """The IO manager may add to `metadata`."""
    slot = replace(_slot(out, current.step_key(), mapping_key), added_metadata=metadata)
    handled = _manager(out.io_manager).handle_output(slot, value)
    for added in handled if inspect.isgenerator(handled) else [handled]:
        metadata.update(added if isinstance(added, Mapping) else {})


def _read(
    output: Slot,
    io_manager: str | None,
    name: str | None,
    metadata: Mapping[str, Any] | None = None,
    annotation: Callable[[], Any] | None = None,
) -> Any:
    own = {
        "name": name or output.name,
        "defined_with": lambda: metadata,
        "upstream_output": output,
        "annotation": annotation or output.annotation,
    }
    slot = current.step().inputs[own["name"]] = InputSlot(**{**vars(output), **own})
    return _manager(io_manager).load_input(slot)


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
    annotation: Callable[[], Any] | None = None,
    asset_metadata: Callable[[], Mapping[str, Any] | None] = dict,
) -> Any:
    """The value of an asset, or of some of its partitions. The keywords are for the project's own IO managers."""
    key = current.key_of(asset)
    stored = OutputSlot(
        output,
        step or key.to_python_identifier(),
        key=key,
        partitions=partitions or current.partitions(),
        keys=[keys] if isinstance(keys, str) else keys,
        defined_with=asset_metadata,
    )
    return _read(stored, io_manager, name or key.path[-1], metadata, annotation)


class Source(NamedTuple):
    """An output of an earlier task of this run."""

    task_id: str
    output: str = "result"
    io_manager: str | None = None


def _report(task_id: str, map_index: int | None = None) -> Any:
    """What a task said it had produced. In a mapped group, that is the instance with this task's index."""
    ti = airflow_context()["ti"]
    for index in (
        [map_index] if map_index is not None else dict.fromkeys([ti.map_index, -1])
    ):
        if report := ti.xcom_pull(task_ids=task_id, map_indexes=index):
            return report
    return None


def _slots(source: Source, map_index: int | None = None) -> list[Slot]:
    report = _report(source.task_id, map_index)
    entry = report and report["outputs"].get(source.output)
    if not entry:
        return []
    out = current.Out(
        Asset.ref(name=entry["asset"]) if entry["asset"] else None, source.output
    )
    out = replace(
        out,
        annotation=lambda: unfinished(
            "The type of a value between ops is not translated"
        ),
    )
    return [_slot(out, report["step"], mapping_key) for mapping_key in entry["keys"]]


def _skip(sources: Sequence[Source]) -> AirflowSkipException:
    return AirflowSkipException(
        " and ".join(
            f"{each.task_id} did not produce {each.output}" for each in sources
        )
    )


def require(*sources: Source) -> None:
    """Skips the task unless one of these optional outputs was produced."""
    reports = [(_report(source.task_id) or {}).get("outputs", {}) for source in sources]
    if not any(
        source.output in outputs
        for source, outputs in zip(sources, reports, strict=True)
    ):
        raise _skip(sources)


def fetch(task_id: str, output: str = "result", io_manager: str | None = None) -> Any:
    """The value of an output. The task is skipped if there is none."""
    [value] = gather(Source(task_id, output, io_manager))
    return value


def gather(*sources: Source) -> list[Any]:
    """The values of those outputs that were produced."""
    require(*sources)
    return [
        _read(slot, source.io_manager, None)
        for source in sources
        for slot in _slots(source)
    ]


@task
def mapping_keys(task_id: str, output: str = "result") -> list[str]:
    """The keys of a dynamic output, to map a task group over."""
    report = _report(task_id)
    return report["outputs"].get(output, {}).get("keys", []) if report else []


def mapping_key(source: Source) -> str | None:
    return _slots(source)[airflow_context()["ti"].map_index].mapping_key


def fetch_mapped(source: Source) -> Any:
    """This task instance's share of a dynamic output."""
    return _read(
        _slots(source)[airflow_context()["ti"].map_index], source.io_manager, None
    )


def collect(source: Source, over: Source | None = None) -> list[Any]:
    """Every value of a dynamic output, or every result of a task that was mapped `over` one."""
    require(over or source)
    indexes = range(len(_slots(over))) if over else [-1]
    return [
        _read(slot, source.io_manager, None)
        for index in indexes
        for slot in _slots(source, index)
    ]
