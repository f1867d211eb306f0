"""A connection to DuckDB."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from include.helpers import backoff
from include.resources import Resource


class DuckDBResource(Resource):
    database: str
    connection_config: dict[str, Any] = {}

    @contextmanager
    def get_connection(self) -> Iterator[Any]:
        import duckdb

        # Only one process can hold the file, so tasks that run together wait their turn.
        arguments = {
            "database": self.database,
            "read_only": False,
            "config": self.connection_config,
        }
        connection = backoff(
            duckdb.connect,
            (RuntimeError, duckdb.IOException),
            kwargs=arguments,
            max_retries=10,
        )
        with closing(connection):
            yield connection
