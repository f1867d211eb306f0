"""A client of Slack."""

from typing import Any

from include.resources import Resource


class SlackResource(Resource):
    token: str

    def get_client(self) -> Any:
        from slack_sdk import WebClient

        return WebClient(self.token)
