"""What a reader yields. Nothing in an entry has been scrubbed yet."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wellkept.core.kinds import MemoryScope

NOTES = "notes"  # the origin of a Markdown file's entries
FILE_ID = "file_id"  # in their metadata


@dataclass(frozen=True)
class MessageEntry:
    """For the history: one of `observe_many`'s dicts, whose text may be of any length."""

    where: str  # such as "chat.jsonl, line 7"
    message: dict[str, Any]
    document: bool = False  # to be searched by the passage
    file: str | None = None  # its name stands in for a session
    may_recur: bool = False  # in another session's file, where its ref, or else its time, is the same


@dataclass(frozen=True)
class Problem:
    """A part of a file that could not be read. The rest goes on."""

    where: str
    reason: str


@dataclass(frozen=True)
class MemoryEntry:
    """A memory from another tool. Its dates are as the file spelled them."""

    where: str
    text: object
    origin: str  # the tool
    at: object = None
    ref: object = None
    expires: object = None
    metadata: dict[str, Any] = field(default_factory=dict)
    bare: str = ""  # the text without its headings, which is how an earlier release stored it


class NotesFile(NamedTuple):
    """A Markdown file, as it is known from one import to the next."""

    name: str  # in its repository, if it has one
    id: str
    layer: MemoryScope | None  # whose instructions it holds; `None` for other notes


@dataclass(frozen=True)
class FileEntries:
    """All that a Markdown file says now. What it said before, and says no longer, goes out of use."""

    file: NotesFile
    entries: list[MemoryEntry]


@dataclass(frozen=True)
class Importer:
    """Chooses among the users and projects of a file that has several."""

    user: str
    project: str | None
    is_upload: bool = False  # then where the file lies says nothing about it


@dataclass(frozen=True)
class Format:
    """What the entries that follow were read as."""

    name: str


@dataclass(frozen=True)
class Note:
    text: str


Entry = MessageEntry | MemoryEntry | FileEntries | Problem | Format | Note
