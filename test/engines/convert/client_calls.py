"""What each client resource asks of its library, recorded by stand-ins. Nothing is connected to.

`--dagster` records the same for Dagster's own integrations, which must then be importable.
"""

import importlib
import json
import sys
from unittest.mock import MagicMock

IS_DAGSTER = "--dagster" in sys.argv
LIBRARIES = """duckdb snowflake snowflake.connector pyspark pyspark.sql slack_sdk slack_sdk.web slack_sdk.web.client
paramiko paramiko.client sshtunnel boto3 boto3.session botocore botocore.config botocore.handlers google google.auth
google.cloud google.cloud.storage"""
for library in LIBRARIES.split():
    parent, _, name = library.rpartition(".")
    sys.modules[library] = getattr(sys.modules[parent], name) if parent else MagicMock(__version__="0.9")
sys.modules["botocore"].__version__ = "1.40"
sys.modules["botocore.config"].Config = dict
sys.modules["slack_sdk"].WebClient = sys.modules["slack_sdk.web.client"].WebClient


def make(ours, theirs, name, **fields):
    return getattr(importlib.import_module(theirs if IS_DAGSTER else f"include.{ours}"), name)(**fields)


def keywords(function, *ignored):
    return {key: value for key, value in function.call_args.kwargs.items() if key not in ignored}


calls = {}
setup = MagicMock()

with make("duckdb_resource", "dagster_duckdb.resource", "DuckDBResource", database="a.db").get_connection() as duck:
    calls["duckdb"] = keywords(sys.modules["duckdb"].connect)
calls["duckdb closed"] = duck.close.called

fields = {"account": "a", "user": "u", "password": "p", "schema": "s", "numpy": True}
fields["additional_snowflake_connection_args"] = {"port": 1}
with make("snowflake_resource", "dagster_snowflake.resources", "SnowflakeResource", **fields).get_connection() as snow:
    calls["snowflake"] = keywords(sys.modules["snowflake.connector"].connect, "application")
calls["snowflake ends"] = [name for name, _, _ in snow.method_calls]

config = {"spark": {"app": {"name": "x"}}}
make("spark_resource", "dagster_pyspark.resources", "PySparkResource", spark_config=config).setup_for_execution(setup)
calls["spark"] = sys.modules["pyspark.sql"].SparkSession.builder.config.call_args.args

make("slack_resource", "dagster_slack.resources", "SlackResource", token="t").get_client()
calls["slack"] = sys.modules["slack_sdk"].WebClient.call_args.args

ssh = make("ssh_resource", "dagster_ssh.resources", "SSHResource", remote_host="h", username="u", password="p")
ssh.setup_for_execution(setup)
calls["ssh"] = keywords(ssh.get_connection().connect, "sock")
ssh.get_tunnel(5432)
calls["tunnel"] = keywords(sys.modules["sshtunnel"].SSHTunnelForwarder, "logger", "ssh_proxy")

make("aws_resources", "dagster_aws.s3.resources", "S3Resource", region_name="r", max_attempts=2).get_client()
session = sys.modules["boto3.session"].Session.return_value
calls["s3"] = keywords(session.resource if IS_DAGSTER else session.client)

make("gcp_resources", "dagster_gcp.gcs.resources", "GCSResource", project="p").get_client()
storage = sys.modules["google.cloud.storage"]
calls["gcs"] = keywords(storage.client.Client if IS_DAGSTER else storage.Client)

with make("gcp_resources", "dagster_gcp.bigquery.resources", "BigQueryResource", location="EU").get_client():
    calls["bigquery"] = keywords(sys.modules["google.cloud"].bigquery.Client)

print(json.dumps(calls, sort_keys=True))
