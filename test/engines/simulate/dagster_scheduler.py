"""Runs real Dagster's scheduler every hour on a frozen clock, and lists the ticks of each schedule."""

import json
import logging
import sys
from datetime import datetime, timezone

from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.test_utils import (
    InProcessTestWorkspaceLoadTarget,
    create_test_daemon_workspace_context,
    freeze_time,
    instance_for_test,
)
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._scheduler.scheduler import launch_scheduled_runs

case = json.load(sys.stdin)
origin = LoadableTargetOrigin(executable_path=sys.executable, python_file=case["file"], attribute="defs")
target = InProcessTestWorkspaceLoadTarget(InProcessCodeLocationOrigin(origin))
HOUR = 3600
QUEUE_ONLY = {"run_coordinator": {"module": "dagster", "class": "QueuedRunCoordinator"}}

with instance_for_test(QUEUE_ONLY) as instance, create_test_daemon_workspace_context(target, instance) as workspace:
    # The runs stay queued, since no daemon takes them.
    iteration_times = {}
    for second in range(case["from"] // 1000 + 1, case["to"] // 1000, HOUR):
        now = datetime.fromtimestamp(second, timezone.utc)
        with freeze_time(now):
            list(launch_scheduled_runs(workspace, logging.getLogger("scheduler"), now, iteration_times))
    ticks = {
        state.instigator_name: instance.get_ticks(state.instigator_origin_id, state.selector_id)
        for state in instance.all_instigator_state()
    }

print(json.dumps({name: [{"at": tick.timestamp * 1000, "key": None} for tick in each] for name, each in ticks.items()}))
