"""A Spark session."""

from collections.abc import Iterator, Mapping
from typing import Any

from include.resource_functions import ResourceFunction
from include.resources import Resource, Setup
from include.schemas import Field, Permissive


def _settings(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested keys are joined by dots."""
    for key, value in config.items():
        yield from (
            _settings(value, f"{prefix}{key}.")
            if isinstance(value, dict)
            else [(prefix + key, value)]
        )


class PySparkResource(Resource):
    spark_config: dict[str, Any]
    _spark_session: Any = None

    def setup_for_execution(self, context: Setup) -> None:
        from pyspark.sql import SparkSession

        builder = SparkSession.builder
        for key, value in _settings(self.spark_config):
            builder = builder.config(key, value)
        self._spark_session = builder.getOrCreate()

    @property
    def spark_session(self) -> Any:
        return self._spark_session

    @property
    def spark_context(self) -> Any:
        return self._spark_session.sparkContext


def _start(setup: Setup) -> PySparkResource:
    spark = PySparkResource(spark_config=setup.resource_config["spark_conf"])
    spark.setup_for_execution(setup)
    return spark


pyspark_resource = ResourceFunction(_start, {"spark_conf": Field(Permissive())})
