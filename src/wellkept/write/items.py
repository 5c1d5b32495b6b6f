"""Requests once they are checked and scrubbed, as the later steps of the write flow take them."""

from dataclasses import replace
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from wellkept.core.kinds import Learner, Mark, MemoryScope, MemoryType, Role, Source
from wellkept.core.records import Memory, Message
from wellkept.models.protocol import Candidate, Reading
from wellkept.write.requests import DistilledStatement


class Judging(Enum):
    """What the judge is asked about a text."""

    NOTHING = auto()
    READ = auto()  # find the statements in it
    READ_LATER = auto()
    APPRAISE = auto()  # describe it as one statement
    VERBATIM = auto()  # it is one statement, and is only screened
    SCREEN_RECORD = auto()  # it is an exported memory, and is only screened


class Origin(NamedTuple):
    """Where a statement came from, and what its caller asked for."""

    source: Source
    at: datetime
    session: str | None
    speaker: str | None = None
    ref: str | None = None
    type: MemoryType | None = None
    scope: MemoryScope | None = None
    expires: datetime | None = None
    clears_end_date: bool = False  # it has none, whatever its words or an earlier version say
    sensitive: bool = False
    pinned: bool = False
    replaces: str | None = None
    reason: str | None = None
    metadata: dict[str, Any] | None = None
    quote: str | None = None  # the user's words that an agent says it rests on
    quoted: tuple[str, ...] = ()  # the ids of the messages that have them, once that is checked
    from_message: str | None = None  # the id of the message that the caller took it from
    learned_by: Learner = Learner.CALLER
    distilled: DistilledStatement | None = None


class Piece(NamedTuple):
    """A record that is stored as it is: a message, a part of a long one, or an exported record."""

    record: Memory | Message
    identity: tuple[str, ...] | None = None  # what makes it the same message when it comes again
    former_identity: tuple[str, ...] | None = None  # what did in an earlier release
    is_new: bool = True
    stored_as: str | None = None  # if it is not new, and was not erased


class Item(NamedTuple):
    """A request that has been checked and scrubbed."""

    text: str  # whole, and without wellkept's own injected text
    judging: Judging
    origin: Origin
    pieces: tuple[Piece, ...] = ()
    redactions: int = 0
    labels: tuple[str, ...] = ()
    is_document: bool = False
    is_instruction: bool = False
    is_exported: bool = False
    is_stored: bool = False  # its message is in the history already, and only waits to be read
    earlier: tuple[Message, ...] = ()  # the turns before it, the latest first
    has_private_part: bool = False  # which the scrubber has removed
    reading: Reading | None = None  # of a user's message, once the judge has read it
    candidates: tuple[Candidate, ...] = ()  # those of the reading that its mark allows

    @property
    def message(self) -> Message | None:
        """Its first piece, if it is a message."""
        return next((piece.record for piece in self.pieces[:1] if isinstance(piece.record, Message)), None)

    def with_mark(self, mark: Mark) -> "Item":
        messages = ((piece, piece.record) for piece in self.pieces if isinstance(piece.record, Message))
        return self._replace(pieces=tuple(piece._replace(record=replace(one, mark=mark)) for piece, one in messages))

    @property
    def is_new(self) -> bool:
        return not self.pieces or any(piece.is_new for piece in self.pieces)

    def is_by_the_same_speaker(self, turn: Message) -> bool:
        return turn.role is Role.USER and turn.speaker == self.origin.speaker

    @property
    def own_turn_before(self) -> str | None:
        """The id of what its speaker said last."""
        return next((turn.id for turn in self.earlier if self.is_by_the_same_speaker(turn)), None)
