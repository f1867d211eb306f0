"""Lets Dagster's sensor daemon run a project's sensors once, then runs the guide's export script against that instance."""

import json
import sys

import dagster as dg
from dagster._core.test_utils import create_test_daemon_workspace_context, instance_for_test
from dagster._core.workspace.load_target import PythonFileTarget
from dagster._daemon import get_default_daemon_logger
from dagster._daemon.sensor import execute_sensor_iteration

asked = json.load(sys.stdin)
target = PythonFileTarget(python_file="definitions.py", attribute=None, working_directory=".", location_name="shop")
with instance_for_test(overrides={"telemetry": {"enabled": False}}) as instance:
    with create_test_daemon_workspace_context(target, instance) as workspace:
        list(execute_sensor_iteration(workspace, get_default_daemon_logger("sensors"), None, None))
    instance.report_runless_asset_event(dg.AssetMaterialization("left", partition="a"))
    exec(asked["script"], {})

with open("variables.json") as file:
    print(json.dumps(json.load(file)))
