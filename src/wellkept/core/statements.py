"""What the reading steps of the write flow hand to the deciding steps."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from wellkept.core.kinds import Kind, MemoryType


@dataclass(frozen=True, slots=True)
class Utterance:
    """Scrubbed words, when they were said (in the user's time zone) and by whom."""

    text: str
    at: datetime
    speaker: str | None = None


class Stance(StrEnum):
    """How a statement is put forward."""

    ASSERTED = "asserted"
    HEDGED = "hedged"  # "I think the client wants shorter emails."
    GUESSED = "guessed"  # "The user probably dislikes long documents."
    PASSING = "passing"  # "I am currently working on a proposal."


@dataclass(frozen=True, slots=True)
class Candidate:
    """A statement that might become a memory."""

    text: str  # reads well alone
    evidence: str  # the words that it came from, verbatim
    stance: Stance
    type: MemoryType
    kind: Kind
    confidence: float
    importance: float
    sensitive: bool = False
    personal: bool = False  # about the user themselves, naming no client or project
    deadline: datetime | None = None  # when it stops being true by its own words


class Relation(StrEnum):
    """What a later statement does to an earlier one, by their words alone."""

    SAME = "same"
    REPLACES = "replaces"
    CLASHES = "clashes"
    COMPATIBLE = "compatible"


@dataclass(frozen=True, slots=True)
class Comparison:
    relation: Relation
    reason: str  # for a person; quotes neither statement, so that it can outlive either
