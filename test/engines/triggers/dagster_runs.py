"""The runs that real Dagster's schedules request over a span, and the partitions that start in it."""

import json
import runpy
import sys
from datetime import datetime, timezone
from itertools import takewhile

import dagster as dg
from dagster._utils.schedules import schedule_execution_time_iterator

asked = json.load(sys.stdin)
repository = runpy.run_path(asked["file"])["defs"].get_repository_def()
start, end = asked["from"] / 1000, asked["to"] / 1000


def runs(schedule):
    ticks = schedule_execution_time_iterator(start, schedule.cron_schedule, schedule.execution_timezone)
    for tick in takewhile(lambda each: each.timestamp() < end, ticks):
        context = dg.build_schedule_context(scheduled_execution_time=tick, repository_def=repository)
        for request in schedule.evaluate_tick(context).run_requests:
            yield {"at": tick.timestamp() * 1000, "key": request.partition_key}


def year_of_keys(schedule):
    partitions = repository.get_job(schedule.job_name).partitions_def
    if not isinstance(partitions, dg.TimeWindowPartitionsDefinition):
        return None
    keys = partitions.get_partition_keys(datetime.fromtimestamp(end + 40 * 86400, timezone.utc))
    window = partitions.time_window_for_partition_key
    return [key for key in keys if window(key).start.year == asked["year"]]


print(json.dumps({each.name: {"runs": list(runs(each)), "keys": year_of_keys(each)} for each in repository.schedule_defs}))
