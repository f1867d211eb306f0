"""Tasks that choose the partitions of a run which the scheduler gave no key."""

from collections.abc import Callable, Sequence

from airflow.sdk import Asset, XComArg, get_current_context, task, task_group

from include.exceptions import AirflowFailException, AirflowSkipException
from include.partitions import (
    DynamicPartitions,
    MultiPartitions,
    Partitions,
    TimePartitions,
    add_dynamic_partitions,
)
from include.runs import KEY_TASK, KEYS_TASK, find_key, given_key, record_key, run_key


def requested_key(partitions: Partitions) -> XComArg:
    """The key that the run was started with. Dynamic partitions gain it if it is new."""

    @task(task_id=KEY_TASK)
    def choose() -> str:
        return _checked(run_key(), partitions)

    return choose()


def latest_key(partitions: Partitions, *, skip_excluded: bool = False) -> XComArg:
    """The key in the run's conf, or else the last one that exists at its tick."""

    @task(task_id=KEY_TASK)
    def choose() -> str:
        run = get_current_context()["dag_run"]
        if key := given_key():
            return _checked(key, partitions)
        tick = run.logical_date or run.run_after
        if skip_excluded and partitions.newest_is_excluded(tick):
            raise AirflowSkipException("The newest window is excluded")
        key = partitions.get_last_partition_key(tick)
        if key is None:
            raise AirflowSkipException("No partition exists yet")
        return str(key)

    return choose()


def interval_key(partitions: TimePartitions) -> XComArg:
    """The key in the run's conf, or else the window in which its data interval starts."""

    @task(task_id=KEY_TASK)
    def choose() -> str:
        run = get_current_context()["dag_run"]
        if given_key() or run.data_interval_start is None:
            return _checked(run_key(), partitions)
        key = partitions.key_of(partitions.window_at(run.data_interval_start))
        if not partitions.has_partition_key(key):
            raise AirflowSkipException(f"{key} is not a partition")
        return key

    return choose()


def for_each_key(
    partitions: Partitions,
) -> Callable[[Callable[[], None]], Callable[[], XComArg]]:
    """Repeats a function's tasks for each key, or for the one key that the run names.

    With a time dimension the keys are those of the run's window. Each outlet then gets
    one event, with the window's key, after all of them have finished.
    """
    time = isinstance(partitions, MultiPartitions) and partitions.time_dimension

    @task(task_id=KEYS_TASK)
    def choose() -> list[str]:
        if time and "|" not in run_key():
            keys = partitions.combine({time: [run_key()]})
        elif key := find_key():
            keys = [_checked(key, partitions)]
        else:
            keys = partitions.get_partition_keys()
        return [str(each) for each in keys]

    def decorate(create_tasks: Callable[[], None]) -> Callable[[], XComArg]:
        @task_group(group_id="for-each-key", prefix_group_id=False)
        def group(key: str) -> None:
            create_tasks()

        def create() -> XComArg:
            keys = choose()
            for each in list(group.expand(key=keys).iter_tasks()):
                if time and each.outlets:
                    each >> _collect(each.task_id, each.outlets, partitions)(keys)
                    each.outlets = []
            return keys

        return create

    return decorate


def _collect(
    task_id: str, outlets: Sequence[Asset], partitions: MultiPartitions
) -> Callable[[XComArg], XComArg]:
    @task(task_id=f"{task_id}-done", outlets=list(outlets))
    def collect(keys: list[str]) -> None:
        record_key(*outlets, key=partitions.time_key(keys[0]))

    return collect


def _checked(key: str, partitions: Partitions) -> str:
    # A time dimension is given the whole key, of which it is one part.
    parts = key.split("|") if isinstance(partitions, TimePartitions) else [key]
    if isinstance(partitions, DynamicPartitions):
        add_dynamic_partitions(partitions.name, [key])
    elif not any(map(partitions.has_partition_key, parts)):
        raise AirflowFailException(f"{key!r} is not one of this DAG's partitions")
    return key
