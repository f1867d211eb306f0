"""Airflow's scheduler accepts only the partition mappers that a plugin lists."""

from airflow.plugins_manager import AirflowPlugin

from include.mappers import AllParentsMapper, ChildrenMapper


class PartitionMappersPlugin(AirflowPlugin):
    name = "partition_mappers"
    partition_mappers = [AllParentsMapper, ChildrenMapper]
