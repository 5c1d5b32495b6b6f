"""The store: a backend, seen one tenant and one transaction at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from wellkept.core.errors import BadInput, needing_extra
from wellkept.core.scope import Space
from wellkept.storage.backend import EVERY_TENANT, Backend, Connection
from wellkept.storage.deferred import DeferredQueue, FolderQueue, TableQueue
from wellkept.storage.migrations import RECORD_UPGRADES
from wellkept.storage.sqlite.backend import SqliteBackend
from wellkept.storage.tables.clocks import Clock
from wellkept.storage.tables.decisions import Decisions
from wellkept.storage.tables.distillations import Distillations
from wellkept.storage.tables.erasures import Erasures
from wellkept.storage.tables.events import Events
from wellkept.storage.tables.exchanges import Exchanges
from wellkept.storage.tables.files import Files
from wellkept.storage.tables.judgements import Overrides, Unread
from wellkept.storage.tables.memories import Memories
from wellkept.storage.tables.messages import Messages
from wellkept.storage.tables.people import People
from wellkept.storage.tables.projects import Projects
from wellkept.storage.tables.receipts import Receipts
from wellkept.storage.tables.replies import Replies
from wellkept.storage.tables.tokens import Tokens

if TYPE_CHECKING:
    from wellkept.storage.redis import RedisMemories


class Transaction:
    def __init__(self, connection: Connection, tenant: str, redis: "RedisMemories | None") -> None:
        self.tenant = tenant
        if redis is None:
            self.memories = Memories(connection, tenant)
        else:
            from wellkept.storage.split_memories import SplitMemories

            self.memories = SplitMemories(connection, tenant, redis)
        self.messages = Messages(connection, tenant)
        self.exchanges = Exchanges(connection, tenant)
        self.distillations = Distillations(connection, tenant)
        self.projects = Projects(connection, tenant)
        self.events = Events(connection, tenant)
        self.people = People(connection, tenant)
        self.erasures = Erasures(connection, tenant)
        self.files = Files(connection, tenant)
        self.tokens = Tokens(connection, tenant)
        self.replies = Replies(connection, tenant)
        self.clock = Clock(connection, tenant)
        self.unread = Unread(connection, tenant)
        self.overrides = Overrides(connection, tenant)
        self.decisions = Decisions(connection, tenant)
        self.receipts = Receipts(connection, tenant)

    def spaces(self) -> list[Space]:
        """Every space of the tenant that has held a record."""
        return sorted({*self.memories.spaces(), *self.messages.spaces(), *self.files.spaces()})

    def spaces_of(self, project_id: str) -> list[Space]:
        """The project's shared space, and what each member, past or present, keeps to themselves in it."""
        return [space for space in self.spaces() if space.project == project_id]


class Store:
    def __init__(self, backend: Backend, redis_url: str | None = None) -> None:
        """Takes over the backend, and closes it."""
        self.backend = backend
        self.deferred: DeferredQueue = (
            FolderQueue(backend.folder / "deferred") if backend.folder else TableQueue(backend)
        )
        self.redis: RedisMemories | None = None
        try:
            with backend.reading(EVERY_TENANT) as connection:
                # Made at random with the store; it keys the digests of messages.
                self.secret = str(connection.rows("SELECT value FROM settings WHERE name = 'secret'")[0][0])
            if redis_url:
                with needing_extra("postgres"):
                    from wellkept.storage import redis
                self.redis = redis.RedisMemories(redis_url, self.secret)
        except BaseException:
            backend.close()
            raise

    def close(self) -> None:
        self.backend.close()
        if self.redis:
            self.redis.close()

    @contextmanager
    def reading(self, tenant: str, *, snapshot: bool = False) -> Iterator[Transaction]:
        with self.backend.reading(tenant, snapshot=snapshot) as connection:
            yield Transaction(connection, tenant, self.redis)

    @contextmanager
    def writing(self, tenant: str, spaces: Iterable[Space], *, best_effort: bool = False) -> Iterator[Transaction]:
        """Holds the spaces' write locks: one for all of a person's, one for each that is shared."""
        locks = {space.person or space.id for space in spaces}
        with self.backend.writing(tenant, locks, best_effort=best_effort) as connection:
            tx = Transaction(connection, tenant, self.redis)
            yield tx
            tx.memories.flush()

    def tenants_with_unlinked_memories(self) -> list[str]:
        with self.backend.reading(EVERY_TENANT) as connection:
            return [tenant for (tenant,) in connection.rows("SELECT DISTINCT tenant FROM memories WHERE links IS NULL")]

    def upgrade_records(self, tenant: str) -> None:
        """Do for imported records what the migration to format 3 does for stored ones."""
        with self.backend.writing(tenant, ()) as connection:
            for statement in RECORD_UPGRADES:
                connection.rows(f"{statement} AND tenant = ?", [tenant])

    def tenants(self) -> list[str]:
        with self.backend.reading(EVERY_TENANT) as connection:
            sql = "SELECT tenant FROM people UNION SELECT tenant FROM tombstones ORDER BY tenant"
            return [tenant for (tenant,) in connection.rows(sql)]


def open_backend(location: Path | str, *, lock_timeout: float) -> Backend:
    if isinstance(location, Path):
        return SqliteBackend.in_folder(location, lock_timeout=lock_timeout)
    if location.startswith(("postgresql://", "postgres://")):
        with needing_extra("postgres"):
            from wellkept.storage.postgres import PostgresBackend

        return PostgresBackend(location, lock_timeout=lock_timeout)
    raise BadInput("A store's URL must begin with postgresql://, http:// or https://.")
