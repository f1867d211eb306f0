"""Prints the public attributes of one object of each of Dagster's definition classes."""

import json

import dagster as dg

asset = dg.asset(name="a")(lambda: None)
op = dg.op(name="o")(lambda: None)
asset_job = dg.define_asset_job("j")
objects = [
    asset,
    asset.key,
    asset.to_source_asset(),
    dg.AssetSpec("a"),
    op,
    dg.graph(name="g")(lambda: op()),
    dg.graph(name="j")(lambda: op()).to_job(),
    asset_job,
    dg.ScheduleDefinition(job=asset_job, cron_schedule="@daily"),
    dg.build_schedule_from_partitioned_job(asset_job),
    dg.sensor(name="s")(lambda: None),
    dg.Definitions(),
]
print(json.dumps({type(each).__name__: [name for name in dir(each) if name[0] != "_"] for each in objects}))
