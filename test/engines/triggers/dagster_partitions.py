"""Answers questions about partitions and mappings with real Dagster."""

import json
import sys
from datetime import datetime, timezone

import dagster as dg
from dagster._core.definitions.partitions.context import partition_loading_context


def instant(ms):
    return datetime.fromtimestamp(ms / 1000, timezone.utc)


def upstream_of(mapping, upstream, downstream, key):
    subset = downstream.subset_with_partition_keys([key])
    found = mapping.get_upstream_mapped_partitions_result_for_partitions(subset, downstream, upstream)
    return [sorted(found.partitions_subset.get_partition_keys()), not found.required_but_nonexistent_subset.is_empty]


def downstream_of(mapping, upstream, downstream, key):
    subset = upstream.subset_with_partition_keys([key])
    return sorted(mapping.get_downstream_partitions_for_partitions(subset, upstream, downstream).get_partition_keys())


def build(source):
    return eval(source, {**vars(dg), "datetime": datetime})


def describe(case):
    partitions = build(case["dagster"])
    keys = partitions.get_partition_keys(instant(case["now"]))
    last = []
    for at in case["instants"]:
        with partition_loading_context(effective_dt=instant(at)):
            last.append(partitions.get_last_partition_key())
    windows = [[edge.timestamp() for edge in partitions.time_window_for_partition_key(key)] for key in keys]
    return {"keys": keys, "windows": windows, "last": last}


def map_keys(case):
    mapping, upstream, downstream = (build(case[part]["dagster"]) for part in ("mapping", "upstream", "downstream"))
    with partition_loading_context(effective_dt=instant(case["now"])):
        return {
            "parents": {key: upstream_of(mapping, upstream, downstream, key) for key in downstream.get_partition_keys()},
            "children": {key: downstream_of(mapping, upstream, downstream, key) for key in upstream.get_partition_keys()},
        }


asked = json.load(sys.stdin)
print(json.dumps({"partitions": [describe(c) for c in asked["partitions"]], "mappings": [map_keys(c) for c in asked["mappings"]]}))
