"""What is kept about a person beside their records: counters, and the keys of stores they came from."""

from collections.abc import Iterable, Mapping

from wellkept.storage.tables.base import Table


class People(Table):
    def names(self) -> list[str]:
        sql = 'SELECT "user" FROM memories WHERE tenant = ? UNION SELECT "user" FROM messages WHERE tenant = ?'
        return sorted(name for (name,) in self._db.rows(sql, [self._tenant] * 2))

    def has(self, person: str) -> bool:
        """Whether they have done anything, or were given a share or a token."""
        sql = (
            "SELECT 1 FROM people WHERE tenant = ? AND id = ? "
            "UNION SELECT 1 FROM grants WHERE tenant = ? AND person = ? "
            "UNION SELECT 1 FROM tokens WHERE tenant = ? AND person = ?"
        )
        return bool(self._db.rows(sql, [self._tenant, person] * 3))

    def has_anyone(self) -> bool:
        return bool(self._db.rows("SELECT 1 FROM people WHERE tenant = ? LIMIT 1", [self._tenant]))

    def adopted_keys(self, person: str) -> list[str]:
        rows = self._db.rows("SELECT adopted_keys FROM people WHERE tenant = ? AND id = ?", [self._tenant, person])
        return [key for (keys,) in rows for key in keys.split()]

    def adopt_keys(self, person: str, keys: Iterable[str]) -> None:
        self._db.rows(
            "INSERT INTO people (tenant, id, events, last_hash, adopted_keys) VALUES (?, ?, 0, '', ?) "
            "ON CONFLICT (tenant, id) DO UPDATE SET adopted_keys = excluded.adopted_keys",
            [self._tenant, person, " ".join(sorted({*self.adopted_keys(person), *keys}))],
        )

    def remove_traces(self, person: str) -> None:
        """Their audit log stays: it holds no words."""
        for table in ("tallies", "tokens", "replies", "decisions", "receipts", "distillations"):
            self._db.rows(f"DELETE FROM {table} WHERE tenant = ? AND person = ?", [self._tenant, person])
        self._db.rows("DELETE FROM exchanges WHERE tenant = ? AND space LIKE ?", [self._tenant, f"{person}.%"])

    def counters(self, person: str) -> dict[str, int]:
        sql = "SELECT name, value FROM tallies WHERE tenant = ? AND person = ?"
        return dict(self._db.rows(sql, [self._tenant, person]))

    def add_counters(self, person: str, more: Mapping[str, int]) -> None:
        self._db.run_many(
            "INSERT INTO tallies (tenant, person, name, value) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (tenant, person, name) DO UPDATE SET value = tallies.value + excluded.value",
            [(self._tenant, person, name, value) for name, value in sorted(more.items())],
        )
