"""The store on a server: PostgreSQL with pgvector, in a schema of its own.

No setting or lock outlasts a transaction, since a pooler may give each one another connection.
"""

import hashlib
import itertools
import logging
import os
import re
import struct
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from typing import Any

import numpy as np
import psycopg
from psycopg import errors, sql
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Format, TransactionStatus
from psycopg.types import TypeInfo
from psycopg_pool import ConnectionPool, PoolTimeout

from wellkept.core.errors import OUTCOME_UNKNOWN, BadInput, Busy, ReadOnly, Unavailable
from wellkept.core.forking import abandon, after_fork, notice_fork
from wellkept.core.results import Check
from wellkept.storage.backend import EVERY_TENANT, Purge, Row, Vector
from wellkept.storage.migrations import TENANT_TABLES, VERSION, steps_after

TYPES = {"id": 'TEXT COLLATE "C"', "bytes": "BYTEA", "vector": "halfvec"}
POOL_SIZE = 10
FETCH = 5000
# Whatever the server's default is: a writer that has waited for a lock must see what its holder wrote.
BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
NOTES = [
    "PostgreSQL keeps deleted rows as dead tuples until VACUUM, and their bytes until the space is reused "
    "or VACUUM FULL rewrites the table. wellkept cannot read the server's files.",
    "WAL archives, replicas that lag, server logs and backups lie with the operator.",
]
# A connection that has named no tenant sees no row.
_POLICY = """
ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;
ALTER TABLE {table} FORCE ROW LEVEL SECURITY;
DROP POLICY IF EXISTS own_tenant ON {table};
CREATE POLICY own_tenant ON {table}
    USING ((SELECT current_setting('wellkept.tenant', true)) IN ('=' || tenant, 'all'));
"""
_CAUSES = {
    "password": "the password was refused or is missing",
    "does not exist": "the database or the role does not exist",
    "read-only": "no host accepts writes",
    "too many": "it has no connection to spare",
    "ssl": "TLS could not be set up",
}

# The pool's warnings repeat libpq's messages, which may quote parts of the URL.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)

Raw = psycopg.Connection[Row]


class PostgresConnection:
    _cursors = itertools.count()

    def __init__(self, raw: Raw) -> None:
        self._raw = raw

    def rows(self, sql: str, arguments: Sequence[Any] = ()) -> list[Row]:
        cursor = self._raw.execute(_translated(sql), arguments, binary=True)
        return cursor.fetchall() if cursor.pgresult and cursor.pgresult.nfields else []

    def stream(self, sql: str, arguments: Sequence[Any] = ()) -> Iterator[Row]:
        # The cursor ends with the transaction, so an iterator that is abandoned leaves nothing behind.
        name = f"c{next(self._cursors)}"
        self._raw.execute(_translated(f"DECLARE {name} CURSOR FOR {sql}"), arguments, prepare=False)
        while True:
            batch = self._raw.execute(f"FETCH {FETCH} FROM {name}".encode(), binary=True, prepare=False).fetchall()
            yield from batch
            if len(batch) < FETCH:
                return

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        listed = list(rows)
        if len(listed) == 1:
            self.rows(sql, listed[0])
        elif listed:
            self._raw.cursor().executemany(_translated(sql), listed)


class PostgresBackend:
    folder = None
    scans_vectors = True

    def __init__(self, url: str, *, lock_timeout: float) -> None:
        self._lock_timeout = lock_timeout
        try:
            given: dict[str, Any] = conninfo_to_dict(url)
        except psycopg.Error:
            raise BadInput("The PostgreSQL URL cannot be read. Percent-encode marks in its password.") from None
        defaults = {"target_session_attrs": "read-write", "connect_timeout": 5, "application_name": "wellkept"}
        options: dict[str, Any] = defaults | given | {"autocommit": True, "client_encoding": "utf8"}
        with _explained(), psycopg.connect(**options, prepare_threshold=None) as first:
            self._search_path, self._vector_type = _prepare(first)
        self._options = options
        self._closed = False
        self._pool = self._new_pool()
        after_fork(self._leave_parents_pool)

    def reading(self, tenant: str, *, snapshot: bool = False) -> AbstractContextManager[PostgresConnection]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ" if snapshot else BEGIN, tenant)

    def writing(
        self, tenant: str, locks: Collection[str], *, best_effort: bool = False
    ) -> AbstractContextManager[PostgresConnection]:
        begin = f"{BEGIN}; SET LOCAL lock_timeout = {20 if best_effort else int(self._lock_timeout * 1000)}"
        if best_effort:
            begin += "; SET LOCAL synchronous_commit = off"
        locking = f"; LOCK {', '.join(TENANT_TABLES)} IN EXCLUSIVE MODE" if tenant == EVERY_TENANT else ""
        # Taken in one order, so that two writers never wait for each other.
        for key in sorted(_lock_key(tenant, lock) for lock in locks):
            locking += f"; SELECT pg_advisory_xact_lock({key})"
        return self._transaction(begin, tenant, locking)

    def purge(self, erased: Collection[str] | None) -> Purge:
        return Purge([Check("PostgreSQL", True, "the deletion is committed; the server's files were not read")], NOTES)

    def examine(self) -> list[Check]:
        with self.reading(EVERY_TENANT) as connection:
            ((bypasses, invalid),) = connection.rows(
                "SELECT rolsuper OR rolbypassrls, (SELECT count(*) FROM pg_index i JOIN pg_class c ON c.oid = "
                "i.indrelid WHERE c.relnamespace = 'wellkept'::regnamespace AND NOT i.indisvalid) "
                "FROM pg_roles WHERE rolname = current_user"
            )
        security = "not in force, since this role bypasses it; use an ordinary role" if bypasses else "in force"
        return [
            Check("database", not invalid, f"{invalid} indexes are invalid" if invalid else "every index is valid"),
            Check("row-level security", True, security),
        ]

    def close(self) -> None:
        notice_fork()
        self._closed = True
        self._pool.close()

    def _new_pool(self) -> ConnectionPool[Raw]:
        """It has no thread and no connection until it is opened."""
        return ConnectionPool(
            kwargs=self._options,
            min_size=1,
            max_size=POOL_SIZE,
            configure=self._configure,
            reconnect_timeout=2,
            open=False,
        )

    def _leave_parents_pool(self) -> None:
        """Two processes on one socket would read each other's rows."""
        if not self._closed:
            abandon(self._pool)
            self._pool = self._new_pool()

    @contextmanager
    def _transaction(self, begin: str, tenant: str, locking: str = "") -> Iterator[PostgresConnection]:
        notice_fork()
        if self._closed:
            raise Unavailable("The store has been closed.")
        setting = sql.quote("all" if tenant == EVERY_TENANT else f"={tenant}")
        settings = f"{self._search_path}; SET LOCAL jit = off; SET LOCAL cursor_tuple_fraction = 1"
        with _explained():
            self._pool.open()  # does nothing if it is open
            raw = self._begun(f"{begin}; {settings}; SET LOCAL wellkept.tenant = {setting}{locking}".encode())
            try:
                yield PostgresConnection(raw)
                _commit(raw)
            finally:
                self._release(raw)

    def _begun(self, begin: bytes) -> Raw:
        """Pooled connections die with a restart. Nothing has been done yet, so another can be tried."""
        for _ in range(POOL_SIZE + 1):
            raw = self._pool.getconn(timeout=min(max(self._lock_timeout, 2), 10))
            try:
                raw.execute(begin, prepare=False)
            except BaseException as error:
                broken = raw.broken
                self._release(raw)
                if not (broken and isinstance(error, psycopg.Error)):
                    raise
            else:
                return raw
        raise PoolTimeout

    def _release(self, raw: Raw) -> None:
        if raw.info.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
            with suppress(psycopg.Error):
                raw.rollback()
        self._pool.putconn(raw)

    def _configure(self, raw: Raw) -> None:
        # A pooler greets with a process id of its own making. Behind one, a prepared statement may be gone.
        if raw.execute("SELECT pg_backend_pid()", prepare=False).fetchone() != (raw.info.backend_pid,):
            raw.prepare_threshold = None
        raw.adapters.register_loader(self._vector_type, _VectorLoader)
        raw.adapters.register_dumper(Vector, type("VectorDumper", (_VectorDumper,), {"oid": self._vector_type}))


class _VectorDumper(Dumper):
    """pgvector's binary `halfvec`: two 16-bit header fields, then 16-bit floats, which hold a byte exactly."""

    format = Format.BINARY

    def dump(self, obj: bytes) -> bytes:
        return struct.pack(">HH", len(obj), 0) + np.frombuffer(obj, dtype=np.int8).astype(">f2").tobytes()


class _VectorLoader(Loader):
    format = Format.BINARY
    # The byte that each pattern of 16 bits stands for; a look-up is faster than converting.
    _bytes = np.zeros(2**16, dtype=np.int8)
    _bytes[np.arange(-128, 128).astype(">f2").view(np.uint16)] = np.arange(-128, 128)

    def load(self, data: Buffer) -> bytes:
        return self._bytes.take(np.frombuffer(data, dtype=np.uint16, offset=4)).tobytes()


@lru_cache(maxsize=512)
def _translated(statement: str) -> bytes:
    return re.sub(r"instr\(([\w.]+), \?\)", r"position(? in \1)", statement).replace("?", "%s").encode()


def _lock_key(*names: str) -> int:
    return int.from_bytes(hashlib.sha256(ascii(("wellkept", *map(str, names))).encode()).digest()[:7])


def _commit(raw: Raw) -> None:
    try:
        raw.commit()
    except psycopg.OperationalError:
        raise Unavailable(f"PostgreSQL went away during a commit. {OUTCOME_UNKNOWN}") from None


def _prepare(raw: Raw) -> tuple[str, int]:
    """Bring the schema up to date. Returns the statement that finds it, and the type of a vector."""
    raw.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
    if steps_after(_version(raw), TYPES):
        with raw.transaction():
            # It comes first, so that whoever waited then sees the tables that the other made.
            raw.execute("SELECT pg_advisory_xact_lock(%s)", [_lock_key("migrations")])
            _migrate(raw)
    search_path = _search_path(raw)
    with raw.transaction():
        raw.execute(search_path.encode())
        if (vector := TypeInfo.fetch(raw, "halfvec")) is None:
            raise Unavailable("wellkept needs pgvector 0.7 or newer.")
    return search_path, vector.oid


def _migrate(raw: Raw) -> None:
    if not (steps := steps_after(_version(raw), TYPES)):
        return
    try:
        raw.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (errors.InsufficientPrivilege, errors.FeatureNotSupported, errors.UndefinedFile):
        raise Unavailable("Install pgvector, and have a superuser run CREATE EXTENSION vector here.") from None
    if raw.execute("SELECT to_regnamespace('wellkept')").fetchone() == (None,):
        raw.execute("CREATE SCHEMA wellkept")
    raw.execute("SET LOCAL wellkept.tenant = 'all'")  # or row-level security would hide every row from a step
    for script in (_search_path(raw), *steps, *(_POLICY.format(table=table) for table in TENANT_TABLES)):
        raw.execute(script.encode())
    raw.execute("INSERT INTO settings VALUES ('secret', %s) ON CONFLICT DO NOTHING", [os.urandom(32).hex()])
    raw.execute(
        "INSERT INTO settings VALUES ('version', %s) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        [str(VERSION)],
    )


def _version(raw: Raw) -> int:
    if not raw.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'wellkept' AND tablename = 'settings'").fetchone():
        return 0
    return int(raw.execute("SELECT value FROM wellkept.settings WHERE name = 'version'").fetchall()[0][0])


def _search_path(raw: Raw) -> str:
    found = raw.execute("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'").fetchall()
    return f"SET LOCAL search_path = {', '.join(['wellkept', *(schema for (schema,) in found)])}"


@contextmanager
def _explained() -> Iterator[None]:
    """In our own words and without the cause: the driver's may quote the URL or a row."""
    try:
        yield
    except (errors.LockNotAvailable, errors.DeadlockDetected):
        raise Busy from None
    except (errors.ReadOnlySqlTransaction, errors.InsufficientPrivilege) as error:
        raise ReadOnly(f"PostgreSQL refused: {type(error).__name__}. Nothing was written.") from None
    except psycopg.Error as error:
        if error.sqlstate and not isinstance(error, psycopg.OperationalError):
            raise Unavailable(f"PostgreSQL refused: {type(error).__name__}. Nothing was written.") from None
        cause = next((words for clue, words in _CAUSES.items() if clue in str(error).lower()), "it does not answer")
        raise Unavailable(
            f"PostgreSQL cannot be used: {'its disk is full' if error.sqlstate == '53100' else cause}."
        ) from None
