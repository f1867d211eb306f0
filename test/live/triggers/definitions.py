"""Triggers of every kind. Partitions that have an end keep the same last key whenever the tests run."""

import json
import os
from datetime import timedelta
from pathlib import Path

import dagster as dg

eager = dg.AutomationCondition.eager()
days = dg.DailyPartitionsDefinition(start_date="2025-03-03", end_date="2025-03-10")
hours = dg.HourlyPartitionsDefinition(start_date="2025-03-03-00:00", end_date="2025-03-10-00:00")
weeks = dg.WeeklyPartitionsDefinition(start_date="2025-03-03", end_date="2025-03-10", day_offset=1)
open_days = dg.DailyPartitionsDefinition(start_date="2025-03-03", timezone=os.getenv("DAY_ZONE", "UTC"))


def make(name, partitions=None, deps=(), condition=None, **more):
    @dg.asset(name=name, partitions_def=partitions, deps=list(deps), automation_condition=condition, **more)
    def _asset() -> None: ...

    return _asset


def note(name, text):
    Path(os.environ["NOTES"], name).write_text(text)


every_minute = dg.AutomationCondition.on_cron("* * * * *", os.getenv("DAY_ZONE", "UTC"))
day_before = dg.TimeWindowPartitionMapping(start_offset=-1, end_offset=-1)
recent = dg.FreshnessPolicy.time_window(fail_window=timedelta(minutes=60), warn_window=timedelta(minutes=20))
by_midnight = dg.FreshnessPolicy.cron("0 0 * * *", lower_bound_delta=timedelta(hours=1))

automated = [
    make("any_a"),
    make("any_b"),
    make("either", deps=["any_a", "any_b"], condition=eager),
    make("daily", days, group_name="daily"),
    make("total", deps=["daily"], condition=eager),
    make("mixed_days", days),
    make("mixed_lookup"),
    make("mixed", days, ["mixed_days", "mixed_lookup"], eager),
    make("chain_1", days, group_name="chain"),
    make("chain_2", days, ["chain_1"], eager),
    make("chain_3", deps=["chain_2"], condition=eager),
    make("chain_4", deps=["chain_3"], condition=eager),
    make("left", days),
    make("right", days),
    make("joined", days, ["left", "right"], eager),
    make("hourly", hours),
    make("rolled_up", days, ["hourly"], eager),
    make("all_hours", hours),
    make("whole_day", days, ["all_hours"], eager),
    make("readings", days),
    make("two_days", days, [dg.AssetDep("readings", partition_mapping=dg.TimeWindowPartitionMapping(-1, 0))], eager),
    make("weekly", weeks),
    make("fanned_out", days, ["weekly"], eager),
    make("movements", days),
    make("balance", days, ["movements", dg.AssetDep("balance", partition_mapping=day_before)], eager),
    make("once_source", open_days),
    make("once", open_days, ["once_source"], dg.AutomationCondition.on_missing()),
    make("joint_parent"),
    make("joint_child", deps=["joint_parent"], condition=eager),
    make("cron_a"),
    make("cron_b"),
    make("after_both", deps=["cron_a", "cron_b"], condition=every_minute),
    make("after_both_or_fail", deps=["cron_a", "cron_b"], condition=every_minute),
    make("cron_days", open_days),
    make("after_key", open_days, ["cron_days"], every_minute),
    *[make(f"watched_{state}", freshness_policy=recent) for state in ("fresh", "aging", "stale", "unseen")],
    *[make(f"due_{state}", freshness_policy=by_midnight) for state in ("met", "missed")],
]

uploads = dg.DynamicPartitionsDefinition(name="uploads")


class Upload(dg.Config):
    text: str


@dg.asset(partitions_def=uploads)
def ingested(context: dg.AssetExecutionContext, config: Upload) -> None:
    note(f"ingested {context.partition_key}", config.text)


ingest = dg.define_asset_job("ingest", [ingested])


@dg.sensor(job=ingest)
def new_uploads(context: dg.SensorEvaluationContext):
    files = sorted(Path(os.environ["UPLOADS"]).iterdir())
    context.update_cursor((context.cursor or "") + "{{ seen }}")
    return dg.SensorResult(
        run_requests=[
            dg.RunRequest(
                run_key=file.name,
                partition_key=file.name,
                run_config=dg.RunConfig(ops={"ingested": Upload(text=file.read_text())}),
            )
            for file in files
        ],
        dynamic_partitions_requests=[uploads.build_add_request([file.name for file in files])],
    )


@dg.op
def handle_message():
    note("message", "handled")


@dg.job
def on_message():
    handle_message()


@dg.sensor(job=on_message)
def messages():
    import redis

    subscription = redis.Redis.from_url(os.environ["REDIS_URL"]).pubsub()
    subscription.subscribe("orders")
    if subscription.get_message():
        yield dg.RunRequest()


@dg.op(config_schema={"label": str})
def write_report(context):
    if context.op_config["label"] == "broken":
        raise ValueError("broken")
    note(f"report {context.op_config['label']}", context.run_tags["tick"])


@dg.job
def report():
    write_report()


@dg.schedule(
    job=report,
    cron_schedule="* * * * *",
    execution_timezone="Asia/Kolkata",
    should_execute=lambda context: not Path(os.environ["NOTES"], "report us").exists(),
)
def reports(context: dg.ScheduleEvaluationContext):
    for label in ("us", "broken"):
        yield dg.RunRequest(
            run_key=label,
            run_config={"ops": {"write_report": {"config": {"label": label}}}},
            tags={"tick": context.scheduled_execution_time.isoformat()},
        )


@dg.run_failure_sensor(monitored_jobs=[report])
def report_failed(context: dg.RunFailureSensorContext):
    note("failure", json.dumps([context.dagster_run.job_name, context.dagster_run.run_config]))


@dg.op
def send():
    note("sent", "yes")


@dg.job
def mail():
    send()


@dg.run_status_sensor(run_status=dg.DagsterRunStatus.SUCCESS, monitored_jobs=[report], request_job=mail)
def report_succeeded(context: dg.RunStatusSensorContext):
    return dg.RunRequest(run_key=context.dagster_run.run_id)


@dg.observable_source_asset(automation_condition=dg.AutomationCondition.on_cron("0 0 1 1 *"))
def price_list():
    return dg.DataVersion(Path(os.environ["NOTES"], "price version").read_text())


@dg.op(config_schema={"rows": int})
def audit_rows(context):
    note("audit", str(context.op_config["rows"]))


@dg.job
def audit():
    audit_rows()


@dg.asset_sensor(asset_key=dg.AssetKey("loaded"), job=audit)
def large_loads(context, asset_event):
    rows = asset_event.dagster_event.event_specific_data.materialization.metadata["rows"].value
    if rows < 100:
        return dg.SkipReason("small")
    return dg.RunRequest(run_config={"ops": {"audit_rows": {"config": {"rows": rows}}}})


@dg.multi_asset_sensor(monitored_assets=[dg.AssetKey("east"), dg.AssetKey("west")], job=audit)
def both_coasts(context):
    records = context.latest_materialization_records_by_key()
    if all(records.values()):
        context.advance_all_cursors()
        rows = sum(record.asset_materialization.metadata["rows"].value for record in records.values())
        return dg.RunRequest(run_config={"ops": {"audit_rows": {"config": {"rows": rows}}}})


due_days = make("due_days", open_days)
due_days_checks = dg.build_time_partition_freshness_checks(
    assets=[due_days], deadline_cron="0 0 * * *", timezone=open_days.timezone, severity=dg.AssetCheckSeverity.ERROR
)

sunday_weeks = make("sunday_weeks", dg.WeeklyPartitionsDefinition(start_date="2025-01-05", timezone="Europe/Paris"))
late_days = make("late_days", open_days, group_name="late")
rehearsed_days = make("rehearsed_days", open_days)
by_region = make(
    "by_region",
    dg.MultiPartitionsDefinition({"date": open_days, "region": dg.StaticPartitionsDefinition(["us", "eu"])}),
)


def partitioned_schedule(name, asset, **when):
    return dg.build_schedule_from_partitioned_job(dg.define_asset_job(name, [asset]), name=name + "_schedule", **when)


defs = dg.Definitions(
    assets=[*automated, ingested, price_list, *map(make, ["loaded", "east", "west"]), due_days, sunday_weeks, late_days, rehearsed_days, by_region],
    jobs=[dg.define_asset_job("together", ["joint_parent", "joint_child"])],
    sensors=[new_uploads, messages, report_failed, report_succeeded, large_loads, both_coasts],
    asset_checks=due_days_checks,
    schedules=[
        reports,
        partitioned_schedule("midweek", sunday_weeks, day_of_week=3),
        partitioned_schedule("late", late_days, hour_of_day=3),
        partitioned_schedule("rehearsed", rehearsed_days),
        partitioned_schedule("regions", by_region),
    ],
)
