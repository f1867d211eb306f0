"""Input: {"uris": [...], "imports": [[module, name], ...]}. Gives each URI as stored, and the imports that fail."""

import importlib
import json
import sys
import warnings

from airflow.sdk import Asset

warnings.simplefilter("ignore")
request = json.load(sys.stdin)


def exists(module, name):
    try:
        return hasattr(importlib.import_module(module), name)
    except ImportError:
        return False


print(json.dumps({
    "uris": [Asset(name="x", uri=uri).uri for uri in request["uris"]],
    "imports": [exists(*each) for each in request["imports"]],
}))
