"""Changes dynamic partitions from several tasks at once, in seeded orders of their reads and writes."""

import json
import random
import time

from airflow.sdk import Variable
from greenlet import getcurrent, greenlet
from variable_server import VariableServer

from include import key_sets
from include.partitions import add_dynamic_partitions, delete_dynamic_partition, get_dynamic_partitions

main, clock = getcurrent(), [0.0]


def let_others_run():
    if getcurrent() is not main:
        main.switch()


variables = VariableServer(let_others_run).values
# Airflow's layers above the server are too slow for this many reads.
Variable.get = lambda key, default: default
time.time, time.sleep = lambda: clock[0], lambda seconds: None


def work(name):
    add_dynamic_partitions("files", [f"{name} first", f"{name} gone"])
    delete_dynamic_partition("files", f"{name} gone")
    add_dynamic_partitions("files", [f"{name} last"])


def race(seed):
    """Tasks stall, for longer than readers wait, and the one named `killed` stops for good at some point."""
    chance = random.Random(seed)
    variables.clear()
    variables["partitions.files"] = '["from Dagster"]'
    tasks = [greenlet(lambda name=name: work(name)) for name in "abc"]
    killed, life = greenlet(lambda: work("killed")), chance.randrange(30)
    while alive := [each for each in tasks if not each.dead] + [killed] * (life > 0 and not killed.dead):
        task = chance.choice(alive)
        for _ in range(1 if task is killed else chance.choice([1, 1, 3, 10, 40])):
            if not task.dead:
                task.switch()
        life -= task is killed
        if chance.random() < 0.05:
            clock[0] += 2 * key_sets.WAIT_SECONDS
    return [key for key in get_dynamic_partitions("files") if not key.startswith("killed")]


print(json.dumps([race(seed) for seed in range(500)]))
