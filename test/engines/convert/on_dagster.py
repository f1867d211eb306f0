"""Runs a fixture's jobs on Dagster, and says how each run ended and which assets it updated."""

import importlib
import json
import os
import sys

import dagster as dg

asked = json.load(sys.stdin)
sys.path.insert(0, asked["folder"])
defs = importlib.import_module(asked["module"]).defs
defs = defs() if callable(defs) else defs
storage = dg.FilesystemIOManager(base_dir=os.environ["ASSET_STORAGE"])
defs = dg.Definitions.merge(defs, dg.Definitions(resources={"io_manager": storage}))
instance = dg.DagsterInstance.ephemeral()


def perform(run):
    job = defs.resolve_job_def(run["job"])
    selection = [dg.AssetKey(key) for key in run.get("select", [])] or None
    keys = job.partitions_def.get_partition_keys() if run.get("everyKey") else [run.get("key")]
    results = [
        job.execute_in_process(
            run.get("config"), partition_key=key, instance=instance, asset_selection=selection, raise_on_error=False
        )
        for key in keys
    ]
    events = [event.materialization for result in results for event in result.get_asset_materialization_events()]
    return {
        "succeeded": all(result.success for result in results),
        "updated": sorted([event.asset_key.to_user_string(), event.partition or ""] for event in events),
    }


def attempt(run):
    try:
        return perform(run)
    except dg.DagsterInvalidConfigError:
        return {"succeeded": False, "updated": []}


print(json.dumps([attempt(run) for run in asked["runs"]]))
