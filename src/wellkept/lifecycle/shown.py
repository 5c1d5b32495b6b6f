"""The state in which a person saw a memory. An answer to that is no answer to another."""

from typing import NamedTuple

from wellkept.core.errors import BadInput
from wellkept.core.kinds import Status
from wellkept.core.records import Memory


class Shown(NamedTuple):
    """What is `None` is not checked."""

    status: Status | None = None
    conflicts_with: frozenset[str] | None = None

    def require(self, memory: Memory) -> None:
        if self.status not in (None, memory.status):
            raise BadInput(f"That memory has changed meanwhile: it is {memory.status} now. Your answer was not taken.")
        if self.conflicts_with not in (None, frozenset(memory.conflicts_with)):
            raise BadInput("What that memory disagrees with has changed meanwhile. Your answer was not taken.")


ANY_STATE = Shown()
