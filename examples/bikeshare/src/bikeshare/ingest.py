from datetime import timedelta

import dagster as dg

from bikeshare.resources import Operator

daily = dg.DailyPartitionsDefinition(start_date="2021-03-01")


@dg.asset(partitions_def=daily, group_name="ingest")
def trips(context: dg.AssetExecutionContext, operator: Operator) -> list[dict]:
    """Every trip that ended on one day."""
    rows = operator.trips(context.partition_key)
    context.log.info("Fetched %d trips", len(rows))
    return rows


@dg.asset(
    group_name="ingest",
    automation_condition=dg.AutomationCondition.on_cron("0 7 * * *"),
    freshness_policy=dg.FreshnessPolicy.time_window(
        fail_window=timedelta(hours=30), warn_window=timedelta(hours=26)
    ),
)
def docks(operator: Operator) -> dict[str, int]:
    """Bikes docked at each station."""
    return operator.docks()


@dg.asset(
    group_name="ingest",
    automation_condition=dg.AutomationCondition.on_cron("0 10,22 * * *"),
)
def forecast() -> dict[str, float]:
    return {"chance_of_rain": 0.2}
