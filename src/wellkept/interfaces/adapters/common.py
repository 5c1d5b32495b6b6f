"""What several adapters need."""

import json
import operator
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from datetime import date, datetime, time
from enum import Enum
from typing import Any
from uuid import UUID

from wellkept.core.errors import BadInput, Unavailable
from wellkept.core.forking import after_fork
from wellkept.core.records import File
from wellkept.core.results import NEAR_NAMES, Receipt
from wellkept.handle import Handle

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    **{name: getattr(operator, name) for name in ("eq", "ne", "gt", "lt")},
    "gte": operator.ge,
    "lte": operator.le,
    "in": lambda value, wanted: value in wanted,
    "nin": lambda value, wanted: value not in wanted,
    "contains": operator.contains,
    "icontains": lambda value, wanted: isinstance(value, str) and str(wanted).casefold() in value.casefold(),
}


class ForkSafeLock:
    """A lock for an adapter's steps that read and then write."""

    def __init__(self) -> None:
        self._renew()
        after_fork(self._renew)

    def _renew(self) -> None:
        self.lock = threading.Lock()


def satisfies(value: object, conditions: Mapping[str, Any]) -> bool:
    """Whether a value passes a filter such as `{"gte": 3}` or `{"$gte": 3}`. One of another type does not."""
    if unknown := [name for name in conditions if name.removeprefix("$") not in _OPERATORS]:
        raise BadInput(f"A filter cannot use {unknown[0]}. It can use: {', '.join(_OPERATORS)}.")
    try:
        return all(_compare(name.removeprefix("$"), value, wanted) for name, wanted in conditions.items())
    except TypeError:
        return False


def _compare(name: str, value: Any, wanted: Any) -> bool:
    """Times are compared as times, since their strings may have different offsets."""
    with suppress(TypeError, ValueError):
        moments = datetime.fromisoformat(value), datetime.fromisoformat(wanted)
        if all(moment.tzinfo for moment in moments):
            return _OPERATORS[name](*moments)
    return _OPERATORS[name](value, wanted)


def field_at(value: Any, key: str) -> Any:
    """A key with dots leads into nested values, unless the value has that very key."""
    if not isinstance(value, Mapping):
        return None
    first, dot, rest = key.partition(".")
    return field_at(value.get(first), rest) if dot and key not in value else value.get(key)


def require_verified(receipt: Receipt) -> None:
    """Other frameworks have no receipt to return, so a doubtful erasure is an error. Their ids are never misspelled."""
    if failed := [check for check in receipt.checks if not check.ok and check.place != NEAR_NAMES]:
        doubts = " ".join(f"{check.place}: {check.detail}" for check in failed)
        raise Unavailable(f"It was erased, but that could not be verified. {doubts}")


def save_document(mem: Handle, folder: str, name: str, value: object) -> File:
    """Keep JSON as a file, which passes no gate and does not expire."""
    # The file is scrubbed again as text. A space keeps a string's last word apart from the quote that ends it.
    padded = map_strings(mem.scrub(value), lambda text: f"{text} ")
    content = json.dumps(padded, ensure_ascii=False, indent=1).encode()
    file = mem.upload_file(folder, name, content)
    with suppress(json.JSONDecodeError):
        if _shape(read_document(mem, file.id)) == _shape(padded):
            return file
    _withdraw(mem, file)
    raise BadInput("The value was not kept: what looks like a secret reaches from one of its parts into another.")


def read_document(mem: Handle, id: str) -> Any:
    return map_strings(json.loads(mem.read_file(id)), lambda text: text.removesuffix(" "))


def as_json(value: Any) -> Any:
    """Times become ISO 8601 strings, UUIDs strings, dataclasses dicts, and enumerations their values."""
    if isinstance(value, Enum):
        return as_json(value.value)
    if is_dataclass(value) and not isinstance(value, type):
        return as_json(asdict(value))
    if isinstance(value, Mapping):
        return {str(as_json(key)): as_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(part) for part in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value) if isinstance(value, UUID) else value


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _shape(value: Any) -> list[Any] | None:
    """The nesting alone, since keys and values may be redacted."""
    parts = value.values() if isinstance(value, dict) else value
    return [_shape(part) for part in parts] if isinstance(value, dict | list) else None


def _withdraw(mem: Handle, file: File) -> None:
    if earlier := mem.file_history(file.id, limit=2)[1:]:
        mem.revert_file(file.id, earlier[0].hash)
    else:
        mem.forget(file.id)
