/** A Dagster project with each kind of trigger that a DAG is held against. */
export const SOURCE = `from datetime import timedelta

import dagster as dg

hourly = dg.HourlyPartitionsDefinition(start_date="2026-01-01-00:00")
daily = dg.DailyPartitionsDefinition(start_date="2026-01-01")
paris = dg.DailyPartitionsDefinition(start_date="2026-01-01", timezone="Europe/Paris")
regions = dg.StaticPartitionsDefinition(["eu", "us"])
eager = dg.AutomationCondition.eager()


@dg.asset(partitions_def=daily)
def orders():
    print("orders")


@dg.asset(partitions_def=daily, deps=[orders])
def revenue(): ...


@dg.asset(partitions_def=hourly)
def clicks(): ...


@dg.asset(partitions_def=paris)
def ledger(): ...


@dg.asset(partitions_def=regions)
def stock(): ...


@dg.asset(freshness_policy=dg.FreshnessPolicy.time_window(fail_window=timedelta(hours=26)))
def rates(): ...


@dg.asset
def fees(): ...


@dg.asset(deps=[rates, fees], automation_condition=dg.AutomationCondition.on_cron("0 6 * * *", "Europe/London"))
def report(): ...


@dg.asset(deps=[rates, fees], automation_condition=eager)
def prices(): ...


@dg.asset(deps=[orders], automation_condition=eager)
def summary(): ...


@dg.asset(partitions_def=daily, deps=[clicks], automation_condition=eager)
def sessions(): ...


@dg.asset(partitions_def=daily, deps=[orders], automation_condition=eager)
def margins(): ...


defs = dg.Definitions(
    assets=[orders, revenue, clicks, ledger, stock, rates, fees, report, prices, summary, sessions, margins],
    schedules=[
        dg.build_schedule_from_partitioned_job(dg.define_asset_job("sales", [orders, revenue]), hour_of_day=3),
        dg.build_schedule_from_partitioned_job(dg.define_asset_job("web", [clicks])),
        dg.build_schedule_from_partitioned_job(dg.define_asset_job("books", [ledger]), hour_of_day=2),
        dg.ScheduleDefinition(job=dg.define_asset_job("fx", [rates]), cron_schedule="30 5 * * *", execution_timezone="America/New_York"),
        dg.ScheduleDefinition(job=dg.define_asset_job("billing", [fees]), cron_schedule="0 4 * * 1-5"),
    ],
)
`;
