"""Other memory tools' JSON: mem0, the MCP reference memory server, and `{facts, updatedAt}`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from wellkept.core.errors import BadInput
from wellkept.formats.entries import Entry, Format, MemoryEntry, Note, Problem

MEM0_PAGE = 20
GRAPH = "MCP memory server"


def is_mem0_record(value: Any) -> bool:
    return isinstance(value, dict) and "memory" in value


def mem0(records: Sequence[tuple[str, Any]], user: str) -> Iterator[Entry]:
    """Several users' memories are never poured into one."""
    yield Format("mem0")
    if len(records) == MEM0_PAGE:
        yield Note(f"The file has exactly {MEM0_PAGE} memories, where mem0's get_all stops unless it is given top_k.")
    users = {
        str(record["user_id"]) for _, record in records if is_mem0_record(record) and record.get("user_id") is not None
    }
    user = user if user in users else next((one for one in sorted(users) if _is_spelling(one, user)), user)
    if len(users) > 1:
        others = ", ".join(sorted(users - {user})[:10])
        if user not in users:
            raise BadInput(f"It holds the memories of several users ({others}). Name the user to import from.")
        yield Note(f"Only the memories of {user} were read. To import from another user, name them: {others}.")
    for where, record in records:
        if not is_mem0_record(record):
            yield Problem(where, "It has no memory.")
        elif len(users) <= 1 or str(record.get("user_id")) in (user, "None"):
            ids = {key: record[key] for key in ("agent_id", "run_id") if record.get(key)}
            metadata = (record["metadata"] if isinstance(record.get("metadata"), dict) else {}) | ids
            at = record.get("updated_at") or record.get("created_at")
            yield MemoryEntry(
                where, record["memory"], "mem0", at, record.get("id"), _end_of(record.get("expiration_date")), metadata
            )


def _is_spelling(one: str, other: str) -> bool:
    return unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other)


def _end_of(day: Any) -> Any:
    """mem0 keeps a memory through its expiration day."""
    return f"{day}T23:59:59Z" if isinstance(day, str) and len(day) == len("2026-03-15") and day[4] == "-" else day


def facts(value: dict[str, Any], where: str) -> Iterator[Entry]:
    yield Format("facts")
    if not isinstance(value["facts"], list):
        raise TypeError
    for number, fact in enumerate(value["facts"], 1):
        if not isinstance(fact, str) or fact.strip():
            yield MemoryEntry(f"{where}, fact {number}", fact, "facts", value.get("updatedAt"))


def graph_item(item: dict[str, Any], where: str) -> Iterator[Entry]:
    """An observation is given its entity's name, without which it makes no sense."""
    yield Format(GRAPH)
    if "relationType" in item:
        yield MemoryEntry(where, " ".join(_spaced(item[key]) for key in ("from", "relationType", "to")) + ".", GRAPH)
        return
    name, kind = _spaced(item["name"]), item.get("entityType")
    for observation in item.get("observations") or [f"is a {_spaced(kind or 'known entity')}."]:
        is_named = re.match(rf"(?i){re.escape(name)}(?![a-z0-9])", observation)
        text = observation if is_named else _said_of(name, observation)
        yield MemoryEntry(where, text, GRAPH, metadata={"entity": name, "entity_type": kind})


def whole_graph(graph: dict[str, Any], where: str) -> Iterator[Entry]:
    """What the server's `read_graph` returns."""
    for item in (*graph["entities"], *graph.get("relations", ())):
        yield from graph_item(item, where)


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _said_of(name: str, observation: str) -> str:
    verb = observation.split(" ", 1)[0].lower()
    reads_on = verb in {"is", "was", "has", "had", "can"} or verb in _VERBS
    return f"{name} {verb}{observation[len(verb) :]}" if reads_on else f"{name}: {observation}"


_VERBS = frozenset(
    [
        "likes",
        "dislikes",
        "loves",
        "hates",
        "prefers",
        "lives",
        "works",
        "speaks",
        "uses",
        "owns",
        "leads",
        "manages",
        "needs",
        "wants",
        "requires",
    ]
)
