"""The spellings that look like translations. Each DAG `naive_x` updates the asset `naive_x`."""

from datetime import timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import (
    DAG,
    AssetOrTimeSchedule,
    CronTriggerTimetable,
    DayWindow,
    PartitionedAssetTimetable,
    RollupMapper,
    StartOfDayMapper,
)

from include.assets import asset_for as asset

hours_of_day = RollupMapper(
    upstream_mapper=StartOfDayMapper(input_format="%Y-%m-%d-%H:%M", output_format="%Y-%m-%d"), window=DayWindow()
)
every_minute = CronTriggerTimetable("* * * * *", timezone="UTC", run_immediately=timedelta(0))

SCHEDULES = {
    "either": [asset("any_a"), asset("any_b")],
    "total": [asset("daily")],
    "mixed": PartitionedAssetTimetable(assets=asset("mixed_days") & asset("mixed_lookup")),
    "chain_2": PartitionedAssetTimetable(assets=asset("chain_1")),
    "chain_3": [asset("naive_chain_2")],
    "chain_4": [asset("naive_chain_3")],
    "joined": PartitionedAssetTimetable(assets=asset("left") & asset("right")),
    "rolled_up": PartitionedAssetTimetable(assets=asset("hourly"), default_partition_mapper=hours_of_day),
    # The mapper is not told the format of the keys.
    "whole_day": PartitionedAssetTimetable(
        assets=asset("all_hours"),
        default_partition_mapper=RollupMapper(upstream_mapper=StartOfDayMapper(), window=DayWindow()),
    ),
    "two_days": PartitionedAssetTimetable(assets=asset("readings")),
    "fanned_out": PartitionedAssetTimetable(assets=asset("weekly")),
    "balance": PartitionedAssetTimetable(assets=asset("movements")),
    "once": PartitionedAssetTimetable(assets=asset("once_source")),
    "after_both": AssetOrTimeSchedule(timetable=every_minute, assets=asset("cron_a") & asset("cron_b")),
    # A check that follows the asset which it checks.
    "freshness": [asset("watched_stale")],
    # No translation: a run of this shows that the scheduler has seen every earlier event.
    "marker": PartitionedAssetTimetable(assets=asset("marker")),
}

for name, schedule in SCHEDULES.items():
    with DAG(f"naive_{name}", schedule=schedule):
        EmptyOperator(task_id="work", outlets=[asset(f"naive_{name}")], depends_on_past=name == "balance")
