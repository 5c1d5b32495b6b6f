"""The server's tokens, by their hashes."""

from collections.abc import Sequence

from wellkept.core.kinds import Access
from wellkept.core.records import Token
from wellkept.core.scope import person_id
from wellkept.core.time import from_micros, to_micros
from wellkept.storage.tables.base import Table, scrubbed


class Tokens(Table):
    def add(self, token: Token, hash: str) -> None:
        self._db.rows(
            'INSERT INTO tokens (tenant, hash, id, person, "user", access, created_at, expires_at) '
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                *(self._tenant, hash, token.id, person_id(self._tenant, token.user), scrubbed(token.user)),
                *(token.role.value, to_micros(token.created_at), to_micros(token.expires_at)),
            ],
        )

    def with_hash(self, hash: str) -> Token | None:
        return next(iter(self._select("AND hash = ?", [hash])), None)

    def all(self) -> list[Token]:
        return self._select("ORDER BY id", [])

    def revoke(self, id: str) -> bool:
        return bool(self._db.rows("DELETE FROM tokens WHERE tenant = ? AND id = ? RETURNING id", [self._tenant, id]))

    def _select(self, tail: str, values: Sequence[str]) -> list[Token]:
        sql = f'SELECT id, "user", access, created_at, expires_at FROM tokens WHERE tenant = ? {tail}'
        return [
            Token(
                id=id,
                tenant=self._tenant,
                user=user,
                role=Access(role),
                created_at=from_micros(created),
                expires_at=from_micros(expires),
            )
            for id, user, role, created, expires in self._db.rows(sql, [self._tenant, *values])
        ]
