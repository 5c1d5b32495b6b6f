"""The user's profile as a resource. It differs by who asks, which the SDK allows only through a provider."""

from collections.abc import Callable, Sequence
from typing import Any

from anyio import to_thread
from mcp.server.context import ServerRequestContext
from mcp.server.extension import ResourceProvider
from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_REQUEST, ReadResourceRequestParams, ReadResourceResult, Resource, TextResourceContents

import wellkept
from wellkept.core.errors import WellkeptError
from wellkept.core.kinds import Sensitivity
from wellkept.handle import Handle
from wellkept.prompt.block import SEPARATOR, as_entry, attribution
from wellkept.prompt.fence import fence

URI, MIME_TYPE = "wellkept://profile", "text/plain"


class Profile(ResourceProvider):
    identifier = "dev.wellkept/profile"

    def __init__(self, handle_for: Callable[[Context], Handle]) -> None:
        self._handle_for = handle_for

    async def list_resources(self, ctx: ServerRequestContext[Any, Any]) -> Sequence[Resource]:
        description = "What is true of the user now, by topic, without what is sensitive."
        return [Resource(uri=URI, name="profile", description=description, mime_type=MIME_TYPE)]

    async def read_resource(
        self, ctx: ServerRequestContext[Any, Any], params: ReadResourceRequestParams
    ) -> ReadResourceResult | None:
        if str(params.uri) != URI:
            return None
        text = await to_thread.run_sync(self._text, Context(request_context=ctx))
        return ReadResourceResult(contents=[TextResourceContents(uri=URI, mime_type=MIME_TYPE, text=text)])

    def _text(self, ctx: Context) -> str:
        try:
            topics = self._handle_for(ctx).profile()
        except WellkeptError as error:
            raise MCPError(code=INVALID_REQUEST, message=wellkept.scrub(str(error))) from None
        entries = [
            as_entry(f"{topic}: {memory.text}{attribution(memory)}")
            for topic, memories in topics.items()
            for memory in memories
            if memory.sensitivity is Sensitivity.NORMAL
        ]
        return fence(SEPARATOR.join(entries)) if entries else "Nothing is known about the user yet."
