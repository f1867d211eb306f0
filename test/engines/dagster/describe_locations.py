"""Loads each fixture with Dagster, and prints what it holds. Input: [{"folder", "module"}]."""

import importlib
import json
import sys
import warnings
from typing import Any

import dagster as dg
from dagster._core.definitions.declarative_automation.operators.dep_operators import DepsAutomationCondition
from dagster._core.definitions.partitions.mapping.multi.multi_to_single import (
    get_infer_single_to_multi_dimension_deps_result,
)
from dagster._core.workspace.autodiscovery import loadable_targets_from_loaded_module

Json = dict[str, Any]


def texts(keys: Any) -> list[str]:
    return sorted(key.to_user_string() for key in keys)


def partitions(definition: Any) -> Json | None:
    match definition:
        case dg.TimeWindowPartitionsDefinition():
            fields = {"cron": definition.cron_schedule, "timezone": definition.timezone, "fmt": definition.fmt}
            start = definition.start.replace(tzinfo=None).isoformat()
            return {"type": "time", **fields, "start": start, "endOffset": definition.end_offset}
        case dg.MultiPartitionsDefinition():
            dimensions = {each.name: partitions(each.partitions_def) for each in definition.partitions_defs}
            return {"type": "multi", "dimensions": dimensions}
        case dg.DynamicPartitionsDefinition():
            return {"type": "dynamic", "name": definition.name}
        case dg.StaticPartitionsDefinition():
            return {"type": "static", "keys": sorted(definition.get_partition_keys())}
    return None


def mapping(value: Any, child: Any = None, parent: Any = None) -> list[Any]:
    match value:
        case dg.TimeWindowPartitionMapping():
            return ["time", value.start_offset, value.end_offset, value.allow_nonexistent_upstream_partitions]
        case dg.SpecificPartitionsPartitionMapping():
            return ["specific", list(value.partition_keys)]
        case dg.StaticPartitionMapping():
            pairs = value.downstream_partition_keys_by_upstream_partition_key.items()
            return ["static", [[key, [keys] if isinstance(keys, str) else list(keys)] for key, keys in pairs]]
        case dg.MultiToSingleDimensionPartitionMapping():
            found = get_infer_single_to_multi_dimension_deps_result(parent, child, value.partition_dimension_name)
            pair = found.dimension_dependency
            return ["dimension", pair.upstream_dimension_name or pair.downstream_dimension_name]
        case dg.MultiPartitionMapping():
            pairs = value.downstream_mappings_by_upstream_dimension.items()
            return ["multi", [[name, to.dimension_name, mapping(to.partition_mapping)] for name, to in pairs]]
    return [type(value).__name__.removesuffix("PartitionMapping").lower()]


def spelling(condition: Any) -> str:
    name = condition.name if not hasattr(condition, "rule") else condition.description
    children = [f"({spelling(child)})" for child in condition.children]
    return condition.get_label() or (f" {name} ".join(children) if len(children) > 1 else " ".join([name, *children]))


def tree(condition: Any, node: Any, graph: Any) -> Json:
    """Deps are listed for the outermost clauses only, which are the ones about this asset."""
    is_over_deps = isinstance(condition, DepsAutomationCondition)
    deps = texts(condition._get_dep_keys(node.key, graph)) if is_over_deps and node else None
    children = [tree(child, None if is_over_deps else node, graph) for child in condition.children]
    return {"name": condition.name, "label": condition.get_label(), "deps": deps, "children": children}


def passes_value(node: Any) -> bool | None:
    definition = node.assets_def
    if not node.is_materializable or not isinstance(definition.node_def, dg.OpDefinition):
        return None
    return not definition.op.output_def_named(definition.get_output_name_for_asset_key(node.key)).dagster_type.is_nothing


def asset(node: Any, graph: Any) -> Json:
    condition = node.automation_condition
    spec = node.assets_def.get_asset_spec(node.key)
    own = node.partitions_def
    return {
        "group": node.group_name,
        "kind": "materializable" if node.is_materializable else "observable" if node.is_observable else "external",
        "partitions": partitions(own),
        "deps": {
            key.to_user_string(): mapping(
                graph.get_partition_mapping(node.key, key), own, graph.get(key).partitions_def
            )
            for key in node.parent_keys
        },
        "automation": spelling(condition) if condition else None,
        "tree": tree(condition, node, graph) if condition and not condition.has_rule_condition else None,
        "freshness": bool(spec.freshness_policy or spec.legacy_freshness_policy),
        "passesValue": passes_value(node),
        "owners": list(spec.owners),
        "tags": dict(spec.tags),
    }


def steps(graph: Any) -> Json:
    """For each node, the outputs that each of its inputs reads."""
    structure = graph.dependency_structure
    return {
        node.name: {
            handle.input_name: sorted(f"{output.node_name}.{output.output_name}" for output in outputs)
            for handle, outputs in structure.input_to_upstream_outputs_for_node(node.name).items()
        }
        for node in graph.nodes
    }


def job(definition: Any) -> Json:
    layer = definition.asset_layer
    return {
        "assets": texts(layer.executable_asset_keys),
        "checks": texts(layer.asset_graph.asset_check_keys),
        "partitions": partitions(definition.partitions_def),
        "steps": {} if definition.is_asset_job or layer.asset_graph.asset_check_keys else steps(definition.graph),
    }


def schedule(definition: Any) -> Json:
    cron = definition.cron_schedule
    return {
        "crons": [cron] if isinstance(cron, str) else list(cron),
        "timezone": definition.execution_timezone or "UTC",
        "job": definition.job_name,
        "running": definition.default_status.value == "RUNNING",
    }


def sensor(definition: Any) -> Json:
    return {
        "type": definition.sensor_type.value,
        "jobs": [target.job_name for target in definition.targets],
        "interval": definition.minimum_interval_seconds,
        "running": definition.default_status.value == "RUNNING",
    }


def describe(folder: str, module: str) -> Json:
    sys.path.insert(0, folder)
    sys.modules.pop(module, None)
    [target] = loadable_targets_from_loaded_module(importlib.import_module(module))
    sys.path.pop(0)
    loaded = target.target_definition
    if not isinstance(loaded, dg.RepositoryDefinition):
        loaded = (loaded if isinstance(loaded, dg.Definitions) else loaded()).get_repository_def()
    graph = loaded.asset_graph
    nodes = [node for node in graph.asset_nodes if not node.assets_def.is_auto_created_stub]
    return {
        "assets": {node.key.to_user_string(): asset(node, graph) for node in nodes},
        "checks": {key.to_user_string(): graph.get_check_spec(key).blocking for key in graph.asset_check_keys},
        "jobs": {each.name: job(each) for each in loaded.get_all_jobs() if each.name != "__ASSET_JOB"},
        "schedules": {each.name: schedule(each) for each in loaded.schedule_defs},
        "sensors": {each.name: sensor(each) for each in loaded.sensor_defs if not each.name.startswith("default_")},
    }


warnings.simplefilter("ignore")
print(json.dumps([describe(**request) for request in json.load(sys.stdin)]))
