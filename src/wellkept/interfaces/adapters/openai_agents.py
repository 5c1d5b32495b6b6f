"""Tools and a session for the OpenAI Agents SDK."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

from agents import SessionSettings, Tool, TResponseInputItem, function_tool

from wellkept.core.errors import NotFound
from wellkept.core.records import Message
from wellkept.handle import Handle
from wellkept.interfaces.adapters.common import require_verified
from wellkept.interfaces.adapters.openai_items import FILE_PREFIX, KEY, Json, as_item, as_message
from wellkept.interfaces.adapters.tools import Tools

_RESTART = {"text": "(The conversation was compacted here.)", "role": "system", "metadata": {KEY: {"restart": True}}}


def memory_tools(mem: Handle) -> list[Tool]:
    """`remember`, `recall` and `search_history`, for an agent's `tools`."""
    tools = Tools(mem)
    return [function_tool(tools.remember), function_tool(tools.recall), function_tool(tools.search_history)]


class WellkeptSession:
    """A conversation, kept as history. What the user says in it may become memories."""

    def __init__(self, session_id: str, mem: Handle, session_settings: SessionSettings | None = None) -> None:
        self.session_id = session_id
        self.session_settings = session_settings
        self._mem = mem.scoped(session=session_id)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The latest `limit` items, oldest first."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        items = await asyncio.to_thread(self._items)
        return items if limit is None or limit < 0 else items[max(len(items) - limit, 0) :]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        await asyncio.to_thread(self._add, items)

    async def pop_item(self) -> TResponseInputItem | None:
        """Erase the latest item, with what was learned from it alone, and return it."""
        return await asyncio.to_thread(self._pop)

    async def clear_session(self) -> None:
        """Erase every item. The lasting memories that were learned from them stay."""
        await asyncio.to_thread(self._clear)

    async def _atomic_replace_items(self, items: list[TResponseInputItem]) -> bool:
        """The SDK's compaction calls this in place of `clear_session` and `add_items`.

        The earlier items stay in the history, and the user's messages that come again are not learned from again:
        they might undo what was said since in another session.
        """
        if type(self).add_items is not WellkeptSession.add_items:  # a subclass may transform what it stores
            return False
        await asyncio.to_thread(self._add, items, restart=True)
        return True

    def _pieces(self) -> list[list[Message]]:
        """The messages of each item since the last compaction. Those of a long one all name the file that holds it."""
        by_item: dict[str, list[Message]] = {}
        for message in self._mem.history(session=self.session_id):
            if (record := message.metadata.get(KEY)) is None:
                continue
            if record.get("restart"):
                by_item.clear()
            else:
                by_item.setdefault(record.get("file", message.id), []).append(message)
        return list(by_item.values())

    def _items(self) -> list[Any]:
        """A result whose call was erased is left out, since a model's API refuses it."""
        kept = [(first.metadata[KEY], item) for first, *_ in self._pieces() if (item := as_item(self._mem, first))]
        calls = _calls([item for _, item in kept])
        return [item for record, item in kept if not record.get("answers") or item.get("call_id") in calls]

    def _add(self, items: Sequence[Any], *, restart: bool = False) -> None:
        calls = _calls(items)
        messages = [as_message(self._mem, self.session_id, item, is_copy=restart) for item in items]
        for item, message in zip(items, messages, strict=True):
            message["metadata"][KEY]["answers"] = _is_result(item) and item["call_id"] in calls
        self._mem.observe_many([_RESTART, *messages] if restart else messages, split=True)

    def _pop(self) -> TResponseInputItem | None:
        for pieces in reversed(self._pieces()):
            item = as_item(self._mem, pieces[0])
            self._erase(*(piece.id for piece in pieces), pieces[0].metadata[KEY].get("file"))
            if item is not None:
                return cast(TResponseInputItem, item)
        return None

    def _clear(self) -> None:
        require_verified(self._mem.forget(session=self.session_id, this_project_only=True, keep_memories=True))
        # A write that was cut off may have left files that no message names.
        self._erase(*(file.id for file in self._mem.files(self.session_id) if file.name.startswith(FILE_PREFIX)))

    def _erase(self, *ids: str | None) -> None:
        for id in filter(None, ids):
            with suppress(NotFound):
                require_verified(self._mem.forget(id))


def _is_result(item: Json) -> bool:
    return "call_id" in item and str(item.get("type")).endswith("_output")


def _calls(items: Sequence[Json]) -> set[str]:
    return {item["call_id"] for item in items if "call_id" in item and not _is_result(item)}
