"""The operations' routes, as the server and the client both see them."""

import typing
from functools import cached_property
from typing import Any

from wellkept.handle import OPERATIONS
from wellkept.handle.operation import Operation

PREFIX = "/v1"
CHECK_MESSAGES = f"{PREFIX}/messages/check"
IMPORT_STREAM = f"{PREFIX}/import/stream"
HEADERS = ("tenant", "user", "role", "project", "session", "folder", "repository", "marks")  # each as Wellkept-NAME


class Route:
    """Arguments go in the path where it names them; the rest in the query of a GET, or else in a JSON body."""

    def __init__(self, operation: Operation[..., Any], declared: str) -> None:
        self.operation, self.name, self.cursor = operation, operation.name, operation.cursor
        self.method, path = declared.split()
        self.path = PREFIX + path
        self.writes = operation.writes and self.method != "GET"

    @cached_property
    def hints(self) -> dict[str, Any]:
        return typing.get_type_hints(self.operation.body)

    @property
    def envelope(self) -> str | None:
        """The key under which the result is sent, unless it is an object itself."""
        result = self.hints["return"]
        if typing.get_origin(result) is list:
            return "items"
        return None if hasattr(result, "__dataclass_fields__") or typing.get_origin(result) is dict else "value"


ROUTES = {name: Route(operation, operation.route) for name, operation in OPERATIONS.items() if operation.route}
