"""The store: a backend, seen one tenant and one transaction at a time."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wellkept.core.errors import BadInput
from wellkept.core.scope import Space
from wellkept.storage.backend import EVERY_TENANT, Backend, Connection
from wellkept.storage.tables.erasures import Erasures
from wellkept.storage.tables.events import Events
from wellkept.storage.tables.memories import Memories
from wellkept.storage.tables.messages import Messages
from wellkept.storage.tables.people import People
from wellkept.storage.tables.projects import Projects

Location = str | os.PathLike[str] | None


class Transaction:
    def __init__(self, connection: Connection, tenant: str) -> None:
        self.tenant = tenant
        self.memories = Memories(connection, tenant)
        self.messages = Messages(connection, tenant)
        self.projects = Projects(connection, tenant)
        self.events = Events(connection, tenant)
        self.people = People(connection, tenant)
        self.erasures = Erasures(connection, tenant)

    def spaces(self) -> list[Space]:
        """Every space of the tenant that has held a record."""
        return sorted({*self.memories.spaces(), *self.messages.spaces()})


class Store:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    @contextmanager
    def reading(self, tenant: str, *, snapshot: bool = False) -> Iterator[Transaction]:
        with self.backend.reading(tenant, snapshot=snapshot) as connection:
            yield Transaction(connection, tenant)

    @contextmanager
    def writing(self, tenant: str, spaces: Iterable[Space], *, casual: bool = False) -> Iterator[Transaction]:
        """Holds the spaces' write locks: one for all of a person's, one for each that is shared."""
        locks = {space.person or space.id for space in spaces}
        with self.backend.writing(tenant, locks, casual=casual) as connection:
            yield Transaction(connection, tenant)

    def secret(self) -> str:
        """Made at random with the store; it keys the digests of messages."""
        with self.backend.reading(EVERY_TENANT) as connection:
            return str(connection.rows("SELECT value FROM settings WHERE name = 'secret'")[0][0])

    def tenants(self) -> list[str]:
        with self.backend.reading(EVERY_TENANT) as connection:
            sql = "SELECT tenant FROM people UNION SELECT tenant FROM tombstones ORDER BY tenant"
            return [tenant for (tenant,) in connection.rows(sql)]


def resolve(location: Location) -> Path | str:
    """The store's folder, or its URL."""
    if location is not None and not isinstance(location, str | os.PathLike):
        raise BadInput("The store must be a folder or a URL.")
    named = os.fspath(location) if location is not None else os.environ.get("WELLKEPT_STORE")
    if location is not None and (not named or "\0" in named):
        raise BadInput("The store must be a folder or a URL.")
    if not named:
        from platformdirs import user_data_path

        return user_data_path("wellkept", appauthor=False)
    return named if "://" in named else Path(named).expanduser().absolute()


def open_backend(place: Path | str, *, patience: float) -> Backend:
    if isinstance(place, Path):
        from wellkept.storage.sqlite.backend import SqliteBackend

        return SqliteBackend.in_folder(place, patience=patience)
    raise BadInput("A store's URL must begin with postgresql://, http:// or https://.")
