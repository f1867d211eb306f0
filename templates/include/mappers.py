"""Partition mappers for the mappings that Airflow's own cannot express."""

from datetime import datetime
from typing import Any

from airflow.partition_mappers.base import PartitionMapper

from include.mappings import Edge, PartitionMapping
from include.partitions import Partitions, TimePartitions
from include.serialization import decode, encode


class ChildrenMapper(PartitionMapper):
    """An upstream key starts a run for each existing partition that reads it."""

    # Past Airflow's default of 1,000 an event would start nothing at all.
    max_downstream_keys = 1_000_000

    def __init__(
        self, mapping: PartitionMapping, *, upstream: Partitions, downstream: Partitions
    ) -> None:
        self.mapping = mapping
        self.edge = Edge(upstream, downstream)

    def to_downstream(self, key: str) -> list[str]:
        return [str(child) for child in self.mapping.down(key, self.edge)]

    def to_partition_date(self, downstream_key: str) -> datetime | None:
        if isinstance(self.edge.downstream, TimePartitions):
            return self.edge.downstream.window(downstream_key).start
        return None

    def serialize(self) -> dict[str, Any]:
        return {
            "mapping": encode(self.mapping),
            "upstream": encode(self.edge.upstream),
            "downstream": encode(self.edge.downstream),
        }

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> "ChildrenMapper":
        return cls(**{name: decode(value) for name, value in data.items()})


class AllParentsMapper(ChildrenMapper):
    """A partition runs once every key that it reads has arrived. Needs Airflow 3.3."""

    is_rollup = True

    def __init__(
        self, mapping: PartitionMapping, *, upstream: Partitions, downstream: Partitions
    ) -> None:
        from airflow.partition_mappers.wait_policy import WaitForAll

        self.mapping = mapping
        self.edge = Edge(upstream, downstream, upcoming=True)
        self.wait_policy = WaitForAll()

    def to_upstream(self, downstream_key: str) -> frozenset[str]:
        return frozenset(self.mapping.up(downstream_key, self.edge).keys)
