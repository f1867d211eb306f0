"""Data frames kept as tables of DuckDB. A partition is the rows that its asset's `partition_expr` selects."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from include.duckdb_resource import DuckDBResource
from include.io_managers import IOManager, Slot


class DuckDBPandasIOManager(DuckDBResource, IOManager):
    schema_: str | None = Field(default=None, alias="schema")

    def _table(self, output: Slot) -> tuple[str, str]:
        metadata = output.definition_metadata
        path = (
            output.asset_key.path
            if output.has_asset_key
            else [metadata.get("table", output.name)]
        )
        prefix = path[-2] if len(path) > 1 else "public"
        return metadata.get("schema") or self.schema_ or prefix, path[-1]

    def handle_output(self, context: Slot, obj: Any) -> None:
        import pandas

        if not isinstance(obj, pandas.DataFrame):
            raise TypeError(
                f"{context.name} is a {type(obj).__name__}, not a DataFrame"
            )
        schema, name = self._table(context)
        table = f"{schema}.{name}"
        with self.get_connection() as connection:
            # Closing without the commit leaves the old rows as they were.
            connection.begin()
            connection.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
            if not obj.empty:
                connection.register("written_frame", obj)
                connection.execute(
                    f"CREATE TABLE IF NOT EXISTS {table} AS SELECT * FROM written_frame LIMIT 0"
                )
            if connection.execute(_EXISTS, [schema, name]).fetchall():
                connection.execute(f"DELETE FROM {table}{_where(context)}")
            if not obj.empty:
                connection.execute(f"INSERT INTO {table} SELECT * FROM written_frame")
            connection.commit()
        context.add_output_metadata({"table_name": table, "row_count": len(obj)})

    def load_input(self, context: Slot) -> Any:
        import pandas

        if context.has_asset_partitions and not context.asset_partition_keys:
            return pandas.DataFrame()
        output = context.upstream_output
        columns = ", ".join(context.definition_metadata.get("columns") or ["*"])
        with self.get_connection() as connection:
            return connection.execute(
                f"SELECT {columns} FROM {'.'.join(self._table(output))}{_where(output)}"
            ).fetchdf()


_EXISTS = (
    "SELECT 1 FROM information_schema.tables"
    " WHERE lower(table_schema) = lower(?) AND lower(table_name) = lower(?)"
)


def _where(output: Slot) -> str:
    return (
        f" WHERE {' AND '.join(_conditions(output))}"
        if output.has_asset_partitions
        else ""
    )


def _conditions(output: Slot) -> Iterator[str]:
    column, keys = (
        output.definition_metadata["partition_expr"],
        output.asset_partition_keys,
    )
    if not hasattr(output.partitions, "dimensions"):
        yield _condition(column, output.partitions, keys)
        return
    for name, dimension in output.partitions.dimensions.items():
        yield _condition(
            column[name],
            dimension,
            sorted({key.keys_by_dimension[name] for key in keys}),
        )


def _condition(column: str, partitions: Any, keys: list[str]) -> str:
    if not hasattr(partitions, "cron"):
        quoted = ("'" + key.replace("'", "''") + "'" for key in keys)
        return f"{column} IN ({', '.join(quoted)})"
    windows = [partitions.window(key) for key in keys]
    start, end = min(each.start for each in windows), max(each.end for each in windows)
    return f"{column} >= '{start:%Y-%m-%d %H:%M:%S}' AND {column} < '{end:%Y-%m-%d %H:%M:%S}'"
