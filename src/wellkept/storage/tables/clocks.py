"""What retention remembers of the time, so that it notices when the system clock leaps."""

from datetime import datetime
from typing import NamedTuple

from wellkept.core.ids import made_at
from wellkept.core.time import from_micros
from wellkept.storage.tables.base import Table, micros_or_none, moment_or_none


class ClockState(NamedTuple):
    believed: datetime  # nothing that expires later than this is swept
    leapt_to: datetime | None = None  # what the clock first said after a leap that is not believed yet
    swept_at: datetime | None = None  # by the clock, when there was last nothing left to do


class Clock(Table):
    def read(self) -> ClockState | None:
        rows = self._db.rows("SELECT believed, leapt_to, swept_at FROM clocks WHERE tenant = ?", [self._tenant])
        return ClockState(from_micros(rows[0][0]), *map(moment_or_none, rows[0][1:])) if rows else None

    def save(self, clock_state: ClockState) -> None:
        self._db.rows(
            "INSERT INTO clocks (tenant, believed, leapt_to, swept_at) VALUES (?, ?, ?, ?) ON CONFLICT (tenant) DO "
            "UPDATE SET believed = excluded.believed, leapt_to = excluded.leapt_to, swept_at = excluded.swept_at",
            [self._tenant, *map(micros_or_none, clock_state)],
        )

    def last_stored(self) -> datetime | None:
        """The system's time when the newest record was made, whatever clock dated the record itself."""
        newest = (
            self._db.rows(f"SELECT max(id) FROM {table} WHERE tenant = ?", [self._tenant])[0][0]
            for table in ("memories", "messages")
        )
        return max(map(made_at, filter(None, newest)), default=None)
