"""Answers the same questions with the templates, after the trip through Airflow's serialization."""

import json
import sys
from datetime import datetime, timezone

from airflow.serialization.decoders import decode_partition_mapper
from airflow.serialization.encoders import encode_partition_mapper

from include import mappings, partitions
from include.mappers import ChildrenMapper


def instant(ms):
    return datetime.fromtimestamp(ms / 1000, timezone.utc)


def build(source):
    return eval(source, {**vars(partitions), **vars(mappings), "timezone": timezone})


def describe(case):
    built = build(case["airflow"])
    keys = built.get_partition_keys(instant(case["now"]))
    return {
        "keys": keys,
        "windows": [[edge.timestamp() for edge in built.window(key)] for key in keys],
        "last": [built.get_last_partition_key(instant(at)) for at in case["instants"]],
    }


def map_keys(case):
    mapping, upstream, downstream = (build(case[part]["airflow"]) for part in ("mapping", "upstream", "downstream"))
    stored = json.dumps(encode_partition_mapper(ChildrenMapper(mapping, upstream=upstream, downstream=downstream)))
    mapper = decode_partition_mapper(json.loads(stored))
    edge = mapper.edge = mapper.edge._replace(at=instant(case["now"]))
    parents = {key: mapper.mapping.up(key, edge) for key in downstream.get_partition_keys(edge.at)}
    return {
        "parents": {key: [sorted(found.keys), bool(found.nonexistent)] for key, found in parents.items()},
        "children": {key: sorted(mapper.to_downstream(key)) for key in upstream.get_partition_keys(edge.at)},
    }


asked = json.load(sys.stdin)
print(json.dumps({"partitions": [describe(c) for c in asked["partitions"]], "mappings": [map_keys(c) for c in asked["mappings"]]}))
