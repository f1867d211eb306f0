import dagster as dg

from bikeshare import ingest, marts
from bikeshare.resources import Operator, Outbox

load_trips = dg.define_asset_job("load_trips", selection="key:trips")

defs = dg.Definitions(
    assets=dg.load_assets_from_modules([ingest, marts]),
    schedules=[dg.build_schedule_from_partitioned_job(load_trips, hour_of_day=3)],
    resources={"operator": Operator(), "outbox": Outbox()},
)
