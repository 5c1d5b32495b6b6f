"""What a reader yields. Nothing in an entry has been scrubbed yet."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Said:
    """For the history: one of `observe_many`'s dicts, whose text may be of any length."""

    where: str  # such as "chat.jsonl, line 7"
    message: dict[str, Any]
    document: bool = False  # to be searched by the passage
    file: str | None = None  # its name stands in for a session


@dataclass(frozen=True)
class Problem:
    """A part of a file that could not be read. The rest goes on."""

    where: str
    reason: str


Entry = Said | Problem
