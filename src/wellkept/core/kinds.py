"""The closed vocabularies. Each member compares equal to its string."""

from enum import StrEnum
from typing import TypeVar

from wellkept.core.errors import BadInput


class Decision(StrEnum):
    ACCEPT = "accept"
    CONFIRM = "confirm"
    TEMPORARY = "temporary"
    REJECT = "reject"


class Change(StrEnum):
    CREATED = "created"
    REINFORCED = "reinforced"
    SUPERSEDED = "superseded"
    CONFLICTED = "conflicted"
    COMPLETED = "completed"  # it ended a task or a deadline


class Source(StrEnum):
    USER = "user"
    AGENT = "agent"
    INFERENCE = "inference"
    TOOL = "tool"
    IMPORT = "import"
    RECORD = "record"


class Role(StrEnum):
    """Who produced a message."""

    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    SYSTEM = "system"


class MemoryType(StrEnum):
    WORKING = "working"
    SESSION = "session"
    TASK = "task"
    PROJECT = "project"
    PREFERENCE = "preference"
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    SKILL = "skill"


class Kind(StrEnum):
    """What a statement does. It sorts a handoff and orders a context."""

    FACT = "fact"
    RULE = "rule"
    DECISION = "decision"
    DEADLINE = "deadline"
    TODO = "todo"


class MemoryScope(StrEnum):
    PERSONAL = "personal"
    PROJECT = "project"
    TENANT = "tenant"


SPOKEN = (Role.USER, Role.ASSISTANT)  # what a tool or a system prompt said is never adopted or quoted


class Status(StrEnum):
    PENDING = "pending"
    CURRENT = "current"
    CONFLICTED = "conflicted"
    SUPERSEDED = "superseded"
    INVALIDATED = "invalidated"
    EXPIRED = "expired"
    ARCHIVED = "archived"
    DELETING = "deleting"


class Freshness(StrEnum):
    FRESH = "fresh"
    AGING = "aging"
    STALE = "stale"
    EXPIRED = "expired"


class Sensitivity(StrEnum):
    NORMAL = "normal"
    SENSITIVE = "sensitive"


class Mark(StrEnum):
    """How freely a message may be repeated, from the most to the least. `prompt/visibility.py` applies it."""

    ORDINARY = "ordinary"
    UNREADABLE = "unreadable"  # in a language that the reader does not know
    SENSITIVE = "sensitive"
    UNREAD = "unread"  # the reader has yet to see it, or the turn that it follows
    RETRACTED = "retracted"  # what it stated was taken back, rejected or erased
    WITHHELD = "withheld"  # off the record, or private


def strictest(*marks: Mark) -> Mark:
    return max(marks, key=list(Mark).index)


class Learner(StrEnum):
    """What turned words into a memory."""

    CALLER = "caller"  # it was asked to be kept
    READER = "reader"
    MODEL = "model"  # a language model distilled it from a session


class Access(StrEnum):
    """What a handle, a token or a grant may do."""

    READER = "reader"
    WRITER = "writer"
    ADMIN = "admin"


SHORT_TERM = frozenset({MemoryType.WORKING, MemoryType.SESSION})
TEMPORARY = SHORT_TERM | {MemoryType.TASK}

Member = TypeVar("Member", bound=StrEnum)


def member(vocabulary: type[Member], value: object, name: str) -> Member:
    """The member that `value` spells, in any letter case."""
    try:
        return vocabulary(str(value).strip().lower())
    except ValueError:
        raise BadInput(f"{name} must be one of: {', '.join(vocabulary)}.") from None
