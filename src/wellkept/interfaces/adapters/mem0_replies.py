"""Memories in mem0's shapes, and its filters on them."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from wellkept.core.kinds import Change, Status
from wellkept.core.records import CATEGORIES, Memory, Message
from wellkept.core.results import Outcome
from wellkept.interfaces.adapters.common import field_at, satisfies
from wellkept.interfaces.adapters.mem0_entities import MARK, NAMES, PROJECT_KEY, RESERVED
from wellkept.interfaces.adapters.mem0_ids import public_id
from wellkept.text.splitting import shorten

Reply = dict[str, Any]

ADMITTED = (Status.CURRENT, Status.EXPIRED)
QUOTED_BYTES = 2000
_PROMOTED = ("agent_id", "run_id", "actor_id", "role", "expiration_date", CATEGORIES)
_EVENTS = {Change.CREATED: "ADD", Change.SUPERSEDED: "UPDATE", Change.COMPLETED: "DELETE"}


def item(memory: Memory, first: Memory) -> Reply:
    """`first` is its earliest version."""
    return _described(memory, memory.attributed, min(first.stated_at, memory.stated_at), memory.stated_at)


def quotation(message: Message, excerpt: str = "") -> Reply:
    """Its text says what it is too, since most programs hand a model nothing else."""
    words = shorten(excerpt or message.text, QUOTED_BYTES)
    text = (
        f'Quotation from {message.at.astimezone(UTC):%Y-%m-%d %H:%M} UTC, {message.speaker or message.role}: "{words}"'
    )
    said_by = {"role": str(message.role), "actor_id": message.speaker}
    return _described(message, text, message.at, message.at) | said_by | {"quotation": True}


def explanation(score: float, why: str, threshold: float | None) -> Reply:
    return {"score_details": {"final_score": score, "threshold": threshold, "why": why}}


def _described(record: Memory | Message, text: str, created: datetime, updated: datetime) -> Reply:
    own = {key: value for key, value in record.metadata.items() if key not in (*_PROMOTED, PROJECT_KEY, MARK)}
    return {
        "id": public_id(record),
        "memory": text,
        "hash": hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
        "metadata": own or None,
        "created_at": created.isoformat(),
        "updated_at": updated.isoformat(),
        **({} if record.user.startswith(RESERVED) else {"user_id": record.user}),
        **{key: record.metadata[key] for key in _PROMOTED if record.metadata.get(key) is not None},
    }


def nothing_kept(reason: str) -> Reply:
    return {"id": None, "memory": "", "event": "NONE", "reason": reason}


def event(outcome: Outcome) -> Reply:
    memory = outcome.memory
    if memory is None:
        return nothing_kept(outcome.reason)
    reply = {"id": public_id(memory), "memory": memory.attributed}
    if memory.status in ADMITTED and outcome.change in _EVENTS:
        return reply | {"event": _EVENTS[outcome.change]}
    return reply | {"event": "NONE", "reason": outcome.reason}


def speaker(metadata: Mapping[str, Any]) -> Reply:
    return {"actor_id": metadata.get("actor_id"), "role": metadata.get("role")}


def changes(versions: Sequence[Memory]) -> list[Reply]:
    return [
        {
            "id": public_id(version, version.id),
            "memory_id": public_id(version),
            "old_memory": before.text if before else None,
            "new_memory": version.attributed,
            "event": "UPDATE" if version.version > 1 else "ADD",
            "created_at": versions[0].stated_at.isoformat(),
            "updated_at": version.stated_at.isoformat(),
            "is_deleted": False,
            **speaker(version.metadata),
        }
        for before, version in zip([None, *versions], versions, strict=False)
    ]


def passes(reply: Reply, filters: Mapping[str, Any]) -> bool:
    return all(_holds(reply, key, wanted) for key, wanted in filters.items())


def _holds(reply: Reply, key: str, wanted: Any) -> bool:
    if key in ("AND", "OR", "NOT"):
        results = [passes(reply, condition) for condition in wanted]
        return {"AND": all(results), "OR": any(results), "NOT": not any(results)}[key]
    value = field_at(reply | (reply["metadata"] or {}), key)
    if wanted == "*":
        return value is not None
    if not isinstance(wanted, Mapping):
        wanted = {"in" if isinstance(wanted, list) else "eq": wanted}
    if key in NAMES and isinstance(wanted.get("eq"), int):  # ids are kept as strings
        wanted = {"eq": str(wanted["eq"])}
    if not (value and isinstance(value, list)):
        return satisfies(value, wanted)
    # As in mem0's default database, a list passes if one of its items does.
    as_a_whole = wanted.keys() <= {"eq", "contains"} and satisfies(value, wanted)
    return as_a_whole or any(satisfies(item, wanted) for item in value)
