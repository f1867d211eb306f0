"""Answers questions about timetables with real Airflow."""

import json
import sys
from datetime import timedelta
from itertools import islice
from unittest import mock

import pendulum
from airflow.exceptions import AirflowTimetableInvalid
from airflow.timetables import interval, trigger
from airflow.timetables.base import TimeRestriction
from croniter import CroniterBadDateError

trigger.log = mock.Mock(info=lambda *args, **kwargs: None)


def moment(ms):
    return None if ms is None else pendulum.from_timestamp(ms / 1000)


def build(spec):
    if spec["kind"] == "delta":
        kind = interval.DeltaDataIntervalTimetable if spec.get("dataInterval") else trigger.DeltaTriggerTimetable
        return kind(timedelta(milliseconds=spec["every"]))
    if spec["kind"] == "cron-interval":
        return interval.CronDataIntervalTimetable(spec["cron"], spec["timezone"])
    immediately = spec.get("runImmediately", False)
    options = {
        "timezone": spec["timezone"],
        "run_immediately": immediately if isinstance(immediately, bool) else timedelta(milliseconds=immediately),
    }
    if spec["kind"] == "cron-partition":
        return trigger.CronPartitionTimetable(
            spec["cron"], run_offset=spec["runOffset"], key_format=spec["keyFormat"], **options
        )
    if len(spec["crons"]) > 1:
        return trigger.MultipleCronTriggerTimetable(*spec["crons"], **options)
    return trigger.CronTriggerTimetable(spec["crons"][0], **options)


def series(spec, timing):
    timetable = build(spec)
    restriction = TimeRestriction(moment(timing.get("startDate")), moment(timing.get("endDate")), timing["catchup"])
    info = None
    while info := timetable.next_dagrun_info_v2(last_dagrun_info=info, restriction=restriction):
        key = info.partition_key
        if spec["kind"] == "cron-interval" and "keyFormat" in spec:
            key = info.data_interval.start.in_timezone(spec["timezone"]).strftime(spec["keyFormat"])
        yield {"at": round(info.run_after.timestamp() * 1000), "key": key}


def runs(case):
    spec = case["timetable"]
    try:
        for cron in spec.get("crons", [spec["cron"]] if "cron" in spec else []):
            trigger.CronTriggerTimetable(cron, timezone="UTC").validate()
        return list(islice(series(spec, case["timing"]), case["count"]))
    except AirflowTimetableInvalid:
        return None
    except CroniterBadDateError:
        return "never"


def unpause(case):
    now = moment(case["now"])
    with (
        mock.patch.object(trigger, "utcnow", lambda: now),
        mock.patch.object(interval, "utcnow", lambda: now),
        mock.patch.object(trigger, "time", mock.Mock(time=now.timestamp)),
    ):
        first = next(series(case["timetable"], case["timing"]), None)
    return first if first and first["at"] <= case["now"] else None


def backfill(case):
    zone = case["timetable"]["timezone"]
    earliest, latest = (moment(case[end]).in_timezone(zone) for end in ("from", "to"))
    infos = build(case["timetable"]).iter_partition_dagrun_infos(earliest=earliest, latest=latest)
    return [info.partition_key for info in infos]


def answer(name, case):
    try:
        return globals()[name](case)
    except (AssertionError, ValueError):
        return "crashes"


questions = json.load(sys.stdin)
print(json.dumps({name: [answer(name, case) for case in cases] for name, cases in questions.items()}))
