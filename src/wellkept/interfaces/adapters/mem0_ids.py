"""Records' ids as UUIDs, from which a record is found again with no user given.

A UUID holds the record's own id, whether it is a message, and short digests of its user and project.
"""

from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

from wellkept.core.ids import as_number, digest, from_number
from wellkept.core.records import Memory, Message
from wellkept.handle import Handle

_USER_DIGITS, _PROJECT_DIGITS = 6, 5


class Address(NamedTuple):
    mem: Handle
    id: str  # of a message, or of a memory's chain


def public_id(record: Memory | Message, id: str | None = None) -> str:
    """The same for every version of a memory, unless `id` names one. They sort as they were made."""
    is_message = isinstance(record, Message)
    number = as_number(id or (record.chain if isinstance(record, Memory) else record.id))
    digits = f"{number << 1 | is_message:019x}{_user_tag(record.user)}{_project_tag(record.project)}"
    return str(UUID(f"{digits[:12]}4{digits[12:15]}8{digits[15:]}"))  # the version and the variant


class Locator:
    """Remembers the users' names, since listing them scans the store."""

    def __init__(self, mem: Handle) -> None:
        self._mem = mem
        self._users: dict[str, set[str]] = {}

    def note(self, user: str) -> None:
        self._users.setdefault(_user_tag(user), set()).add(user)

    def clear(self) -> None:
        self._users = {}

    def addresses(self, id: object) -> Iterator[Address]:
        """Where the record may be, the likeliest first."""
        try:
            spelled = UUID(str(id)).hex
        except ValueError:
            return
        digits = spelled[:12] + spelled[13:16] + spelled[17:]
        number, is_message = divmod(int(digits[:19], 16), 2)
        for user in self._users_tagged(digits[19:-_PROJECT_DIGITS]):
            mem = self._mem.scoped(user=user, project=None)
            for project in (None, *(project.name for project in mem.projects())):
                if _project_tag(project) == digits[-_PROJECT_DIGITS:]:
                    yield Address(mem.scoped(project=project), from_number("h" if is_message else "m", number))

    def _users_tagged(self, tag: str) -> Iterator[str]:
        known = set(self._users.get(tag, ()))
        yield from known
        for user in self._mem.users():
            self.note(user)
        yield from self._users.get(tag, set()) - known


def _user_tag(user: str) -> str:
    return digest(user)[:_USER_DIGITS]


def _project_tag(project: str | None) -> str:
    return digest(project or "")[:_PROJECT_DIGITS]
