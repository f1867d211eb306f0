"""What the running task knows about itself. These work anywhere in the task, in helpers and threads too."""

import inspect
import logging
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, get_type_hints

from airflow.sdk import Asset, get_current_context

from include.config import Config, apply_schema, field_values, plain_config
from include.keys import AssetKey
from include.resources import Provider, Resources
from include.runs import find_key, run_key
from include.unfinished import working

log = logging.getLogger("airflow.task")

C = TypeVar("C", bound=Config)


@dataclass(frozen=True)
class Out:
    """One output of a step."""

    asset: Asset | None = None
    name: str = "result"
    required: bool = True
    stored: bool = True
    dynamic: bool = False
    partitioned: bool = True
    io_manager: str | None = None
    metadata: Callable[[], Mapping[str, Any] | None] = dict
    annotation: Callable[[], Any] = lambda: Any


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
    partitions: Any = None
    providers: Sequence[Provider] = ()
    run_configs: Sequence[Callable[[], Any]] = ()
    config_schema: Callable[[], Any] = lambda: None
    config: Callable[[], Any] | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    job_name: str | None = None
    definition: str | None = None
    mapping_key: str | None = None
    error: BaseException | None = None
    metadata: dict[str, dict[str, Any]] = field(default_factory=dict)
    inputs: dict[str, Any] = field(default_factory=dict)
    context: Any = field(default_factory=get_current_context)

    def __post_init__(self) -> None:
        self.resources = Resources(self.providers, run_config)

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
        with working(True), started.resources:
            yield
    finally:
        _steps.pop()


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


def input_key(input_name: str) -> AssetKey:
    return step().inputs[input_name].asset_key


def input_partition_key(input_name: str) -> str:
    return step().inputs[input_name].asset_partition_key


def input_partition_keys(input_name: str) -> list[str]:
    return step().inputs[input_name].asset_partition_keys


def input_window(input_name: str = "result") -> Any:
    return step().inputs[input_name].asset_partitions_time_window


def resources() -> Resources:
    return step().resources


def resource(key: str) -> Any:
    return resources()[key]


def run_config() -> dict[str, Any]:
    """The config that the run was started with. A section that it lacks comes from the job or schedule."""
    with working(False):
        defaults = [supply() or {} for supply in step().run_configs]
    layers = [
        *(plain_config(each() if callable(each) else each) for each in defaults),
        conf(),
    ]
    # Dagster once called ops solids.
    sections = {"solids": "ops", "ops": "ops", "resources": "resources"}
    return {
        name: layer[key]
        for layer in layers
        for key, name in sections.items()
        if layer.get(key)
    }


def config_by_window(*args: Any, **kwargs: Any) -> Callable[..., Any]:
    """Marks a function that gives the run config from the start and end of the run's window."""
    return lambda function: lambda: function(*partition_window())


def config_by_key(*args: Any, **kwargs: Any) -> Callable[..., Any]:
    """Marks a function that gives the run config from the run's key."""
    return lambda function: lambda: function(partition_key())


def _entry() -> Mapping[str, Any]:
    entry = run_config()
    for node in step().name.split("."):
        entry = entry.get("ops", {}).get(node) or {}
    return entry


def given_inputs(*names: str) -> dict[str, Any]:
    """Those of these inputs that the run config has. No other step feeds them."""

    def value_of(given: Any) -> Any:
        return (
            given["value"]
            if isinstance(given, dict) and list(given) == ["value"]
            else given
        )

    return {
        key: value_of(given)
        for key, given in _entry().get("inputs", {}).items()
        if key in names
    }


def input_value(input_name: str, *default: Any) -> Any:
    given = given_inputs(input_name)
    return given.get(input_name, *default) if default else given[input_name]


def _given_config() -> Any:
    """The step's entry in the run config, and the DAG's params that stand for its fields."""
    if (configured := step().config) is not None:
        return plain_config(configured())
    entry = _entry()
    params = {
        key: step().context["params"].get(param) for key, param in step().params.items()
    }
    params = {key: value for key, value in params.items() if value is not None}
    if not params:
        return entry.get("config")
    # A requested run brings its own config, which the params' defaults must not replace.
    given = entry.get("config") or {}
    return {**params, **given} if "ops" in conf() else {**given, **params}


def config(cls: type[C]) -> C:
    step().config_schema = lambda: cls
    return cls(**field_values(cls, _given_config() or {}))


def config_of(function: Callable[..., Any]) -> Any:
    """By the class with which a function's `config` parameter is annotated."""
    return config(get_type_hints(inspect.unwrap(function))["config"])


def config_values() -> Any:
    """The step's config as plain data, with its defaults."""
    schema = step().config_schema()
    if isinstance(schema, type) and issubclass(schema, Config):
        return config(schema).model_dump(by_alias=True)
    return apply_schema(schema, _given_config())
