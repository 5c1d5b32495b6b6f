"""The receipts of erasures, less whatever could name what was erased."""

import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from wellkept.core.codec import from_json, to_json
from wellkept.core.results import NEAR_NAMES, Check, Receipt
from wellkept.core.time import to_micros
from wellkept.storage.backend import Row
from wellkept.storage.tables.base import Table

NOT_CLEAN = "it was not clean when this receipt was made"


class Receipts(Table):
    def save(self, person: str, receipt: Receipt, expires_at: datetime) -> None:
        # A failure's detail may hold a file's name, and what remains is named in the user's words.
        checks = [check if check.ok else Check(check.place, False, NOT_CLEAN) for check in receipt.checks]
        kept = Receipt(
            receipt.id,
            False,
            receipt.counts,
            checks,
            receipt.notes,
            unquoted=receipt.unquoted,
            at=receipt.at,
            selector=receipt.selector,
        )
        self.put([(person, receipt.id, to_micros(expires_at), json.dumps(to_json(kept)))])

    def of(self, person: str, now: datetime) -> list[Receipt]:
        """Oldest first. One is verified once its job has ended, which may be after its own checks were made."""
        rows = self._db.rows(
            "SELECT r.body, e.id FROM receipts r LEFT JOIN erasures e ON e.tenant = r.tenant AND e.id = r.id "
            "WHERE r.tenant = ? AND r.person = ? AND r.expires_at > ? ORDER BY r.id",
            [self._tenant, person, to_micros(now)],
        )
        receipts = ((from_json(Receipt, json.loads(body)), job) for body, job in rows)
        return [
            replace(receipt, verified=job is None and all(check.place != NEAR_NAMES for check in receipt.checks))
            for receipt, job in receipts
        ]

    def rows(self) -> list[Row]:
        """The tenant's, for another store to `put`."""
        return self._db.rows("SELECT person, id, expires_at, body FROM receipts WHERE tenant = ?", [self._tenant])

    def put(self, rows: Iterable[Row]) -> None:
        self._db.run_many(
            "INSERT INTO receipts (tenant, person, id, expires_at, body) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (tenant, person, id) DO UPDATE SET body = excluded.body",
            [(self._tenant, *row) for row in rows],
        )

    def expire(self, now: datetime) -> None:
        self._db.rows("DELETE FROM receipts WHERE tenant = ? AND expires_at <= ?", [self._tenant, to_micros(now)])
