"""Clients of BigQuery and Cloud Storage, and pickles kept there under the names that Dagster used."""

import base64
import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from upath import UPath

from include.helpers import backoff
from include.io_managers import DelegatingIOManager, PathIOManager, Slot
from include.resources import Dependency, Resource


class BigQueryResource(Resource):
    project: str | None = None
    location: str | None = None
    gcp_credentials: str | None = None

    @contextmanager
    def get_client(self) -> Iterator[Any]:
        yield self.get_object_to_set_on_execution_context()

    def get_object_to_set_on_execution_context(self) -> Any:
        import google.auth
        from google.cloud import bigquery

        if not self.gcp_credentials:
            return bigquery.Client(project=self.project, location=self.location)
        credentials, project = google.auth.load_credentials_from_dict(
            json.loads(base64.b64decode(self.gcp_credentials))
        )
        return bigquery.Client(
            project=self.project or project,
            location=self.location,
            credentials=credentials,
        )


class GCSResource(Resource):
    project: str | None = None

    def get_client(self) -> Any:
        from google.cloud import storage

        return storage.Client(project=self.project)

    def get_object_to_set_on_execution_context(self) -> Any:
        return self.get_client()


class GCSPickles(PathIOManager):
    def __init__(
        self, bucket: str, client: Any = None, prefix: str = "dagster"
    ) -> None:
        super().__init__(UPath(prefix))
        self.bucket = bucket
        self.prefix = prefix
        self.client = client or GCSResource().get_client()
        self.bucket_obj = self.client.bucket(bucket)

    def make_directory(self, path: Any) -> None:
        """A bucket has none."""

    def path_exists(self, path: Any) -> bool:
        return any(
            True for _ in self.client.list_blobs(self.bucket, prefix=path.as_posix())
        )

    def unlink(self, path: Any) -> None:
        blob = self.bucket_obj.blob(path.as_posix())
        if blob.exists():
            blob.delete()

    def get_op_output_relative_path(self, context: Slot) -> Any:
        run, *output = context.get_identifier()
        return UPath("storage", run, "files", *output)

    def _uri_for_path(self, path: Any) -> str:
        return f"gs://{self.bucket}/{path.as_posix()}"

    def dump_to_path(self, context: Slot, obj: Any, path: Any) -> None:
        from google.api_core.exceptions import (
            Forbidden,
            ServiceUnavailable,
            TooManyRequests,
        )

        upload = self.bucket_obj.blob(path.as_posix()).upload_from_string
        backoff(
            upload,
            (TooManyRequests, Forbidden, ServiceUnavailable),
            args=[pickle.dumps(obj, protocol=4)],
        )

    def load_from_path(self, context: Slot, path: Any) -> Any:
        return pickle.loads(self.bucket_obj.blob(path.as_posix()).download_as_bytes())


class GCSPickleIOManager(DelegatingIOManager):
    gcs: Dependency[GCSResource]
    gcs_bucket: str
    gcs_prefix: str = "dagster"

    @property
    def _internal_io_manager(self) -> GCSPickles:
        return GCSPickles(self.gcs_bucket, self.gcs.get_client(), self.gcs_prefix)
