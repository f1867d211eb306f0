from collections import Counter

import dagster as dg

from bikeshare.ingest import daily
from bikeshare.resources import Outbox

MORNING = "0 6 * * *"


@dg.asset(automation_condition=dg.AutomationCondition.on_cron(MORNING))
def rebalancing_plan(outbox: Outbox, docks, forecast) -> None:
    """Bikes to bring to each station, once today's figures are in."""
    # Fewer people ride in the rain.
    target = round(30 * (1 - forecast["chance_of_rain"] / 2))
    moves = {station: target - bikes for station, bikes in docks.items()}
    outbox.publish("rebalancing_plan", moves)


@dg.asset(
    partitions_def=daily,
    automation_condition=dg.AutomationCondition.eager(),
)
def station_usage(context: dg.AssetExecutionContext, outbox: Outbox, trips):
    """Trips per station and day."""
    counts = Counter(trip["station"] for trip in trips)
    outbox.publish(f"usage/{context.partition_key}", dict(sorted(counts.items())))
    return dg.MaterializeResult(metadata={"trips": counts.total()})
