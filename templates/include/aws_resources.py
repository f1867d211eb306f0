"""A client of S3, and pickles kept there under the keys that Dagster used."""

import io
import pickle
from typing import Any

from upath import UPath

from include.config import field_values
from include.io_managers import DelegatingIOManager, PathIOManager, Slot
from include.resource_functions import ResourceFunction
from include.resources import Dependency, Resource
from include.schemas import Permissive


class S3Resource(Resource):
    use_unsigned_session: bool = False
    region_name: str | None = None
    endpoint_url: str | None = None
    max_attempts: int = 5
    profile_name: str | None = None
    use_ssl: bool = True
    verify: bool | None = None
    aws_access_key_id: str | None = None
    aws_secret_access_key: str | None = None
    aws_session_token: str | None = None

    def get_client(self) -> Any:
        import boto3
        import botocore
        from botocore.config import Config

        unsigned = (
            {"signature_version": botocore.UNSIGNED}
            if self.use_unsigned_session
            else {}
        )
        config = Config(
            retries={"max_attempts": self.max_attempts, "mode": "standard"}, **unsigned
        )
        fields = set(S3Resource.model_fields) - {
            "use_unsigned_session",
            "max_attempts",
            "profile_name",
        }
        session = boto3.session.Session(profile_name=self.profile_name)
        return session.client("s3", config=config, **self.model_dump(include=fields))

    def get_object_to_set_on_execution_context(self) -> Any:
        return self.get_client()


s3_resource = ResourceFunction(
    lambda setup: S3Resource(
        **field_values(S3Resource, setup.resource_config)
    ).get_client(),
    Permissive(),
)


class S3Pickles(PathIOManager):
    def __init__(
        self, s3_bucket: str, s3_session: Any, s3_prefix: str | None = None
    ) -> None:
        super().__init__(UPath(s3_prefix or "."))
        self.bucket = s3_bucket
        self.s3 = s3_session

    def make_directory(self, path: Any) -> None:
        """A bucket has none."""

    def get_op_output_relative_path(self, context: Slot) -> Any:
        return UPath(
            "storage",
            *(
                part.replace("[", "--").replace("]", "")
                for part in context.get_identifier()
            ),
        )

    def dump_to_path(self, context: Slot, obj: Any, path: Any) -> None:
        self.s3.upload_fileobj(
            io.BytesIO(pickle.dumps(obj, protocol=4)), self.bucket, path.as_posix()
        )

    def load_from_path(self, context: Slot, path: Any) -> Any:
        try:
            return pickle.loads(
                self.s3.get_object(Bucket=self.bucket, Key=path.as_posix())[
                    "Body"
                ].read()
            )
        except self.s3.exceptions.NoSuchKey as error:
            raise FileNotFoundError(f"s3://{self.bucket}/{path.as_posix()}") from error


class S3PickleIOManager(DelegatingIOManager):
    s3_resource: Dependency[S3Resource]
    s3_bucket: str
    s3_prefix: str = "dagster"

    @property
    def _internal_io_manager(self) -> S3Pickles:
        return S3Pickles(self.s3_bucket, self.s3_resource.get_client(), self.s3_prefix)
