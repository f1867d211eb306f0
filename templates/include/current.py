"""What the running task knows about itself. These work anywhere in the task, in helpers and threads too."""

import logging
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, NamedTuple

from airflow.sdk import Asset, get_current_context

from include.keys import AssetKey
from include.runs import find_key, run_key

log = logging.getLogger("airflow.task")


class Deferred:
    """A value that is only settled when a task runs, and is not validated before."""


@dataclass(frozen=True)
class Out:
    """One output of a step."""

    asset: Asset | None = None
    name: str = "result"
    type: Any = object
    required: bool = True
    stored: bool = True
    dynamic: bool = False
    partitioned: bool = True
    io_manager: str | None = None
    metadata: Callable[[], Mapping[str, Any] | None] = dict
    annotation: Callable[[], Any] = lambda: Any
    #: Whether the return annotation demands an `Output`, or forbids one.
    wrapped: bool | None = None


class Check(NamedTuple):
    asset: Asset
    name: str
    blocking: bool = False


@dataclass
class Step:
    """A step as it was declared, and what it has gathered so far."""

    name: str
    outputs: Sequence[Out] = ()
    checks: Sequence[Check] = ()
    gated: bool = False
    partitions: Any = None
    defined_resources: Any = None
    run_configs: Sequence[Callable[[], Any]] = ()
    config_schema: Callable[[], Any] = lambda: None
    config: Callable[[], Any] | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    job_name: str | None = None
    definition: str | None = None
    mapping_key: str | None = None
    error: BaseException | None = None
    failed_check: bool = False
    metadata: dict[str, dict[str, Any]] = field(default_factory=dict)
    events: list[Any] = field(default_factory=list)
    inputs: dict[str, Any] = field(default_factory=dict)
    resources: Any = ()
    is_defining: bool = False
    settled: dict[Any, Any] = field(default_factory=dict)
    context: Any = field(default_factory=get_current_context)

    @cached_property
    def key(self) -> str | None:
        return find_key()

    def output(self, name: str | None = None, asset_key: Any = None) -> Out:
        key = (
            None
            if asset_key is None
            else AssetKey.from_coercible(asset_key).to_user_string()
        )
        outputs = [out for out in self.outputs if name in (None, out.name)]
        outputs = [
            out
            for out in outputs
            if key is None or (out.asset and out.asset.name == key)
        ]
        if len(outputs) != 1:
            raise ValueError(
                f"{self.name} has {len(outputs)} outputs that match {name or key or 'an unnamed result'}"
            )
        return outputs[0]


_steps: list[Step] = []


@contextmanager
def running(started: Step) -> Iterator[None]:
    _steps.append(started)
    try:
        with (
            started.defined_resources.open()
            if started.defined_resources
            else nullcontext(()) as started.resources
        ):
            yield
    finally:
        _steps.pop()


@contextmanager
def defining() -> Iterator[None]:
    """The code inside only sets up definitions, as an import does, and does none of the task's work."""
    before, step().is_defining = step().is_defining, True
    try:
        yield
    finally:
        step().is_defining = before


def once(function: Callable[[], Any]) -> Callable[[], Any]:
    """Works a value out once in each step."""

    @wraps(function)
    def settle() -> Any:
        if function not in step().settled:
            step().settled[function] = function()
        return step().settled[function]

    return settle


def is_working() -> bool:
    return bool(_steps) and not step().is_defining


def step() -> Step:
    if not _steps:
        raise RuntimeError("This works only while a task is running")
    return _steps[-1]


def conf() -> Mapping[str, Any]:
    return step().context["dag_run"].conf or {}


def name() -> str:
    """The step's own name, without those of the graphs around it."""
    return step().name.rpartition(".")[2]


def definition_name() -> str:
    return step().definition or name()


def step_key() -> str:
    return (
        step().name
        if step().mapping_key is None
        else f"{step().name}[{step().mapping_key}]"
    )


def mapping_key() -> str | None:
    return step().mapping_key


def job_name() -> str:
    return step().job_name or step().context["ti"].dag_id


def run_id() -> str:
    """A UUID for this run and key. Airflow's own run id is shared by DAGs that tick together, so it cannot name files."""
    ti = step().context["ti"]
    return str(
        uuid.uuid5(uuid.NAMESPACE_URL, f"{ti.dag_id}/{ti.run_id}/{step().key or ''}")
    )


def run_tags() -> dict[str, str]:
    return {
        **step().tags,
        **conf().get("tags", {}),
        **({"dagster/partition": step().key} if step().key else {}),
    }


def run_tag(key: str) -> str | None:
    return run_tags().get(key)


def retry_number() -> int:
    return step().context["ti"].try_number - 1


def error() -> BaseException | None:
    """For a hook: what the step raised."""
    return step().error


def partitions() -> Any:
    return step().partitions


def partition_key(output_name: str | None = None) -> str:
    """Raises in a run that has no key."""
    return typed_key(step().key or run_key(), partitions())


def partition_keys(output_name: str | None = None) -> list[str]:
    return [partition_key()]


class KeyRange(NamedTuple):
    start: str
    end: str


def partition_key_range(output_name: str | None = None) -> KeyRange:
    return KeyRange(partition_key(), partition_key())


def partition_window(output_name: str | None = None) -> Any:
    if partitions() is None:
        raise ValueError(f"{step().name} is not partitioned")
    return partitions().window(partition_key())


def typed_key(key: str, of: Any) -> str:
    """A key of several dimensions gains `keys_by_dimension`."""
    return of.key(key) if hasattr(of, "dimensions") else key


def key_of(asset: Asset) -> AssetKey:
    return AssetKey.from_user_string(asset.name)


def asset_key(output_name: str | None = None) -> AssetKey:
    asset = step().output(output_name).asset
    if asset is None:
        raise ValueError(f"{step().name} does not update an asset")
    return key_of(asset)


def selected_outputs() -> list[Out]:
    """Those that this run was asked for: all, unless its conf has an `asset_selection`."""
    return [
        out for out in step().outputs if out.asset is None or is_selected(out.asset)
    ]


def is_selected(asset: Asset) -> bool:
    selection = conf().get("asset_selection")
    return selection is None or asset.name in selection


def selected_output_names() -> set[str]:
    return {out.name for out in selected_outputs()}


def asset_keys() -> set[AssetKey]:
    return {key_of(out.asset) for out in selected_outputs() if out.asset}


def metadata_by_key() -> dict[AssetKey, Mapping[str, Any]]:
    """The metadata with which the step's assets were defined."""
    return {
        key_of(out.asset): out.metadata() or {} for out in step().outputs if out.asset
    }


def add_metadata(
    metadata: Mapping[str, Any],
    output_name: str | None = None,
    mapping_key: str | None = None,
) -> None:
    """Adds to the `extra` of the output's asset event."""
    step().metadata.setdefault(step().output(output_name).name, {}).update(metadata)


def add_asset_metadata(
    metadata: Mapping[str, Any], asset_key: Any = None, partition_key: str | None = None
) -> None:
    add_metadata(metadata, step().output(asset_key=asset_key).name)


def log_event(event: Any) -> None:
    """The same as yielding it."""
    step().events.append(event)


def input_key(input_name: str) -> AssetKey:
    return step().inputs[input_name].key


def input_partition_key(input_name: str) -> str:
    return step().inputs[input_name].asset_partition_key


def input_partition_keys(input_name: str) -> list[str]:
    return step().inputs[input_name].asset_partition_keys


def input_window(input_name: str = "result") -> Any:
    return step().inputs[input_name].asset_partitions_time_window


def resources() -> Any:
    return step().resources


def resource(key: str) -> Any:
    if key not in resources():
        raise LookupError(f"No resource is defined as {key!r}")
    return resources()[key]
