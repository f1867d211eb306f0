"""Connections over SSH, through Paramiko."""

import getpass
import io
import logging
from contextlib import closing
from pathlib import Path
from typing import Any

from include.current import log
from include.resources import Resource, Setup


class SSHResource(Resource):
    remote_host: str
    remote_port: int | None = None
    username: str | None = None
    password: str | None = None
    key_file: str | None = None
    key_string: str | None = None
    timeout: int = 10
    keepalive_interval: int = 30
    compress: bool = True
    no_host_key_check: bool = True
    allow_host_key_change: bool = False
    _logger: logging.Logger = log
    _host_proxy: Any = None
    _key_obj: Any = None

    @property
    def log(self) -> logging.Logger:
        return self._logger

    def setup_for_execution(self, context: Setup) -> None:
        import paramiko

        self.username = self.username or getpass.getuser()
        if self.key_string is not None:
            self._key_obj = paramiko.RSAKey.from_private_key(
                io.StringIO(self.key_string)
            )
        config = Path("~/.ssh/config").expanduser()
        host = (
            paramiko.SSHConfig.from_path(str(config)).lookup(self.remote_host)
            if config.is_file()
            else {}
        )
        if host.get("proxycommand"):
            self._host_proxy = paramiko.ProxyCommand(host["proxycommand"])
        if host.get("identityfile") and not (self.password or self.key_file):
            self.key_file = host["identityfile"][0]

    @property
    def _has_password(self) -> bool:
        return bool(self.password and self.password.strip())

    def get_connection(self) -> Any:
        import paramiko

        client = paramiko.SSHClient()
        client.load_system_host_keys()
        if self.no_host_key_check:
            self.log.warning("The host key of %s is not checked", self.remote_host)
            client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
        client.connect(
            hostname=self.remote_host,
            port=self.remote_port,
            username=self.username,
            key_filename=self.key_file,
            pkey=self._key_obj,
            timeout=self.timeout,
            compress=self.compress,
            sock=self._host_proxy,
            **(
                {"password": self.password, "look_for_keys": False}
                if self._has_password
                else {}
            ),
        )
        if self.keepalive_interval:
            client.get_transport().set_keepalive(self.keepalive_interval)
        return client

    def get_tunnel(
        self,
        remote_port: int,
        remote_host: str = "localhost",
        local_port: int | None = None,
    ) -> Any:
        from sshtunnel import SSHTunnelForwarder

        return SSHTunnelForwarder(
            self.remote_host,
            ssh_port=self.remote_port,
            ssh_username=self.username,
            ssh_pkey=self._key_obj or self.key_file,
            ssh_proxy=self._host_proxy,
            local_bind_address=("localhost",)
            if local_port is None
            else ("localhost", local_port),
            remote_bind_address=(remote_host, remote_port),
            logger=self._logger,
            **(
                {"ssh_password": self.password}
                if self._has_password
                else {"host_pkey_directories": []}
            ),
        )

    def sftp_get(self, remote_filepath: str, local_filepath: str) -> str:
        Path(local_filepath).parent.mkdir(parents=True, exist_ok=True)
        with (
            closing(self.get_connection()) as connection,
            connection.open_sftp() as sftp,
        ):
            sftp.get(remote_filepath, local_filepath)
        return local_filepath

    def sftp_put(
        self, remote_filepath: str, local_filepath: str, confirm: bool = True
    ) -> str:
        with (
            closing(self.get_connection()) as connection,
            connection.open_sftp() as sftp,
        ):
            sftp.put(local_filepath, remote_filepath, confirm=confirm)
        return local_filepath
