"""A connection to Snowflake, through its own connector."""

import base64
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field

from include.resources import Resource
from include.unfinished import unfinished

_NOT_FOR_CONNECT = {
    "private_key",
    "private_key_password",
    "private_key_path",
    "connector",
    "cache_column_metadata",
    "numpy",
    "additional_snowflake_connection_args",
}


class SnowflakeResource(Resource):
    user: str
    account: str | None = None
    password: str | None = None
    database: str | None = None
    schema_: str | None = Field(default=None, alias="schema")
    role: str | None = None
    warehouse: str | None = None
    private_key: str | None = None
    private_key_password: str | None = None
    private_key_path: str | None = None
    autocommit: bool | None = None
    client_prefetch_threads: int | None = None
    client_session_keep_alive: bool | None = None
    login_timeout: int | None = None
    network_timeout: int | None = None
    ocsp_response_cache_filename: str | None = None
    validate_default_parameters: bool | None = None
    paramstyle: str | None = None
    timezone: str | None = None
    connector: str | None = None
    cache_column_metadata: str | None = None
    numpy: bool | None = None
    authenticator: str | None = None
    additional_snowflake_connection_args: dict[str, Any] | None = None

    @property
    def _connection_args(self) -> dict[str, Any]:
        arguments = self.model_dump(
            by_alias=True, exclude_none=True, include=_CONNECT_FIELDS
        )
        if self.private_key is not None or self.private_key_path is not None:
            arguments["private_key"] = self._key_as_der()
        return {**arguments, **(self.additional_snowflake_connection_args or {})}

    def _key_as_der(self) -> bytes:
        from cryptography.hazmat.primitives import serialization

        key = (
            Path(self.private_key_path).read_bytes()
            if self.private_key_path
            else self.private_key.encode()
        )
        password = (
            None
            if self.private_key_password is None
            else self.private_key_password.encode()
        )
        loaded = serialization.load_pem_private_key(
            key if b"-----" in key else base64.b64decode(key), password
        )
        return loaded.private_bytes(
            serialization.Encoding.DER,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )

    @contextmanager
    def get_connection(self, raw_conn: bool = True) -> Iterator[Any]:
        """Commits when the block ends without an error."""
        import snowflake.connector

        if self.connector is not None:
            unfinished(f"Snowflake's {self.connector} connector is not translated")
        with closing(
            snowflake.connector.connect(**self._connection_args)
        ) as connection:
            yield connection
            if not self.autocommit:
                connection.commit()

    def connect_and_execute(self, sql: str) -> None:
        with self.get_connection() as connection:
            connection.cursor().execute(sql)

    def get_object_to_set_on_execution_context(self) -> Any:
        return _Connections(self)


class _Connections:
    def __init__(self, resource: SnowflakeResource) -> None:
        self.get_connection = resource.get_connection

    def __getattr__(self, name: str) -> Any:
        unfinished(f"SnowflakeConnection.{name} is not translated")


_CONNECT_FIELDS = set(SnowflakeResource.model_fields) - _NOT_FOR_CONNECT
