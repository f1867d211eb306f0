"""Answers questions about ticks, partitions and mappings with real Dagster."""

import json
import sys
import warnings
from datetime import datetime, timezone
from itertools import islice, takewhile

import dagster as dg
from dagster._check import CheckError
from dagster._core.definitions.partitions.context import partition_loading_context
from dagster._core.definitions.timestamp import TimestampWithTimezone
from dagster._utils import schedules

warnings.simplefilter("ignore")
# Dagster reads this off the date on which its process starts. Only on Lord Howe does that date matter.
schedules.has_nonzero_minute_offset = lambda zone: True


def moment(ms):
    return datetime.fromtimestamp(ms / 1000, timezone.utc)


def millis(dt):
    return round(dt.timestamp() * 1000)


def instants(start, crons, zone):
    """A list of crons can go back in time within a fold. The scheduler starts nothing older than its last tick."""
    last = start - 1
    for at in map(millis, schedules.schedule_execution_time_iterator(start / 1000, crons, zone)):
        if at > last:
            yield (last := at)


def ticks(case):
    if not schedules.is_valid_cron_schedule(case["crons"]):
        return None
    try:
        return list(islice(instants(case["from"], case["crons"], case["timezone"]), case["count"]))
    except ValueError:
        return "never"


def partitions(spec):
    def stamp(ms):
        return None if ms is None else TimestampWithTimezone(ms / 1000, spec["timezone"])

    return dg.TimeWindowPartitionsDefinition(
        cron_schedule=spec["cron"],
        timezone=spec["timezone"],
        fmt=spec["fmt"],
        start=stamp(spec["start"]),
        end=stamp(spec.get("end")),
        end_offset=spec["endOffset"],
        exclusions=[each if isinstance(each, str) else stamp(each) for each in spec["exclusions"]],
    )


def keys(case):
    definition = partitions(case["partitions"])
    runs = []
    for at in takewhile(lambda at: at < case["to"], instants(case["from"], case["cron"], definition.timezone)):
        with partition_loading_context(effective_dt=moment(at)):
            if key := definition.get_last_partition_key():
                runs.append({"at": at, "key": key})
    existing = definition.get_partition_keys(current_time=moment(case["to"]))
    windows = [definition.time_window_for_partition_key(key) for key in existing[-12:]]
    return {"runs": runs, "keys": existing, "windows": [[millis(each.start), millis(each.end)] for each in windows]}


def schedule_runs(case):
    definition = partitions(case["partitions"])
    asset = dg.asset(name="a", partitions_def=definition)(lambda: None)
    job = dg.define_asset_job("j", partitions_def=definition if case["skipsExcluded"] else None)
    defs = dg.Definitions(assets=[asset], schedules=[dg.build_schedule_from_partitioned_job(job)])
    schedule = defs.resolve_schedule_def("j_schedule")
    runs = []
    for at in takewhile(lambda at: at < case["to"], instants(case["from"], schedule.cron_schedule, definition.timezone)):
        context = dg.build_schedule_context(scheduled_execution_time=moment(at), repository_def=defs.get_repository_def())
        runs += [{"at": at, "key": each.partition_key} for each in schedule.evaluate_tick(context).run_requests or []]
    return runs


def parents(case):
    child, parent = partitions(case["child"]), partitions(case["parent"])
    mapping = dg.TimeWindowPartitionMapping(start_offset=case["startOffset"], end_offset=case["endOffset"])
    with partition_loading_context(effective_dt=moment(case["now"])):
        subset = child.empty_subset().with_partition_keys([case["key"]])
        result = mapping.get_upstream_mapped_partitions_result_for_partitions(subset, child, parent)
        return list(result.partitions_subset.get_partition_keys())


def formats(case):
    text = datetime.fromtimestamp(case["wall"] / 1000, timezone.utc).replace(tzinfo=None).strftime(case["format"])
    try:
        return [text, millis(datetime.strptime(text, case["format"]).replace(tzinfo=timezone.utc))]
    except ValueError:
        return [text, None]


def answer(name, case):
    try:
        return globals()[name](case)
    except (CheckError, dg.DagsterUnknownPartitionError):
        return "crashes"


questions = json.load(sys.stdin)
print(json.dumps({name: [answer(name, case) for case in cases] for name, cases in questions.items()}))
