"""Plays each scenario on real Dagster, and says what it updates after each step."""

import asyncio
import json
import runpy
import sys
from datetime import datetime, timedelta, timezone

import dagster as dg
from dagster._core.definitions.freshness_evaluator import FRESHNESS_EVALUATORS_BY_POLICY_TYPE
from dagster._core.loader import LoadingContextForTest
from dagster._core.test_utils import freeze_time

asked = json.load(sys.stdin)
module = runpy.run_path(asked["file"])
defs = dg.Definitions(assets=module["automated"])
graph = defs.resolve_asset_graph()
began = datetime.now(timezone.utc).replace(second=0, microsecond=0)


class World:
    def __init__(self, targets):
        self.instance = dg.DagsterInstance.ephemeral()
        self.targets, self.cursor, self.now = targets, None, began - timedelta(days=1)

    def update(self, asset, key=None):
        self.now += timedelta(milliseconds=1)
        with freeze_time(self.now):
            self.instance.report_runless_asset_event(dg.AssetMaterialization(asset, partition=key))

    def settle(self):
        """Evaluates the conditions, and does what they request, until two evaluations in a row request nothing."""
        updates, idle = [], 0
        while idle < 2:
            self.now += timedelta(seconds=1)
            selection = dg.AssetSelection.assets(*self.targets)
            with freeze_time(self.now):
                result = dg.evaluate_automation_conditions(defs, self.instance, selection, self.now, self.cursor)
            self.cursor = result.cursor
            requested = [(name, key) for name in self.targets for key in result.get_requested_partitions(dg.AssetKey(name))]
            for name, key in requested:
                self.update(name, key)
            updates += requested
            idle = 0 if requested else idle + 1
        return [" ".join(filter(None, update)) for update in updates]


def play(scenario):
    world = World(scenario["targets"])
    for update in scenario["history"]:
        world.update(*update.split())
    world.settle()
    world.now = began
    world.settle()
    answers = []
    for step in scenario["steps"]:
        if scenario.get("ticks"):
            world.now = world.now.replace(second=0, microsecond=0) + timedelta(minutes=1)
            assert world.settle() == []
        for update in step:
            world.update(*update.split())
        answers.append(world.settle())
    return answers


def freshness(asset, age_minutes):
    world = World([])
    if age_minutes is not None:
        world.now = datetime.now(timezone.utc) - timedelta(minutes=age_minutes)
        world.update(asset)
    node = graph.get(dg.AssetKey(asset))
    evaluator = FRESHNESS_EVALUATORS_BY_POLICY_TYPE[type(node.freshness_policy)]()
    return asyncio.run(evaluator.evaluate_freshness(LoadingContextForTest(world.instance), node)).name


print(
    json.dumps(
        {
            "scenarios": {name: play(scenario) for name, scenario in asked["scenarios"].items()},
            "freshness": {asset: freshness(asset, age) for asset, age in asked["ages"].items()},
        }
    )
)
