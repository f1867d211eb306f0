"""Imports and serializes several output folders, each with only its own include/ and plugins/."""

import json
import os
import sys

# Imported once, before the forks.
import airflow.sdk  # noqa: F401
from airflow import settings
from airflow.dag_processing.dagbag import DagBag
from airflow.serialization.serialized_objects import DagSerialization


def load(folder):
    sys.path.insert(0, folder)
    settings.PLUGINS_FOLDER = os.path.join(folder, "plugins")
    bag = DagBag(os.path.join(folder, "dags"))
    for dag in bag.dags.values():
        DagSerialization.from_dict(DagSerialization.to_dict(dag))
    return {"dags": sorted(bag.dags), "errors": bag.import_errors}


def apart(folder):
    reading, writing = os.pipe()
    if os.fork() == 0:
        try:
            answer = load(folder)
        except Exception as error:
            answer = {"dags": [], "errors": {folder: repr(error)}}
        with os.fdopen(writing, "w") as pipe:
            json.dump(answer, pipe)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = json.load(pipe)
    os.wait()
    return answer


print("\n" + json.dumps([apart(folder) for folder in json.load(sys.stdin)]))
