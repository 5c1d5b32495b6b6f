"""The mark of each session's exchange in progress, which its replies get even if its prompt is not in the history."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from wellkept.core.ids import digest
from wellkept.core.kinds import Mark
from wellkept.core.scope import Space
from wellkept.core.time import to_micros
from wellkept.storage.tables.base import Table

_ONE = "WHERE tenant = ? AND space = ? AND session = ?"


class Exchange(NamedTuple):
    """A prompt, with the replies and tool calls that follow it."""

    mark: Mark = Mark.ORDINARY
    covers_next: bool = False  # the prompt only announced that something confidential is coming


class Exchanges(Table):
    """An ordinary exchange has no row. A session's name is kept as a digest."""

    def current(self, space: Space, session: str | None) -> Exchange:
        rows = self._db.rows(f"SELECT mark, covers_next FROM exchanges {_ONE}", self._key(space, session))
        return Exchange(Mark(rows[0][0]), bool(rows[0][1])) if rows else Exchange()

    def save(self, space: Space, session: str | None, exchange: Exchange, now: datetime) -> None:
        self._db.rows(f"DELETE FROM exchanges {_ONE}", self._key(space, session))
        if exchange != Exchange():
            self._db.rows(
                "INSERT INTO exchanges (tenant, space, session, mark, covers_next, at) VALUES (?, ?, ?, ?, ?, ?)",
                [*self._key(space, session), exchange.mark.value, int(exchange.covers_next), to_micros(now)],
            )

    def reopen(self, spaces: Collection[Space]) -> None:
        """Leave the exchanges that were marked as retracted to be marked afresh."""
        sql = "UPDATE exchanges SET mark = 'unread' WHERE tenant = ? AND mark = 'retracted' AND space IN"
        self._rows_among(sql, (space.id for space in spaces))

    def expire(self, before: datetime) -> None:
        self._db.rows("DELETE FROM exchanges WHERE tenant = ? AND at < ?", [self._tenant, to_micros(before)])

    def _key(self, space: Space, session: str | None) -> list[str]:
        return [self._tenant, space.id, digest(space.id, session or "")]
