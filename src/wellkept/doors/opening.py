"""Opening a store, wherever it is."""

from __future__ import annotations

import os
from pathlib import Path

from wellkept.core.config import load_config
from wellkept.core.errors import BadInput
from wellkept.core.private_files import user_path
from wellkept.core.records import Tombstone
from wellkept.core.scope import Caller
from wellkept.core.time import Clock
from wellkept.engine import Engine, Pace
from wellkept.files.git_place import GitPlace
from wellkept.files.markdown_place import MarkdownPlace
from wellkept.handle import Handle
from wellkept.storage.backend import EVERY_TENANT
from wellkept.storage.store import Location, resolve

File = str | os.PathLike[str]


def open(
    store: Location = None,
    *,
    tenant: str = "default",
    user: str = "me",
    project: File | None = None,
    session: str | None = None,
    clock: Clock | None = None,
    role: str = "admin",
    config: File | None = None,
) -> Handle:
    """Open a store: a folder (made if missing) or a URL. The default is `$WELLKEPT_STORE`, else the user's data folder.

    `project` is a name, or a `pathlib.Path` for the project that a folder belongs to.
    """
    handle = connect(store, clock=clock, config=config)
    try:
        return handle.scoped(tenant=tenant, user=user, project=project, session=session, role=role)
    except BaseException:
        handle.close()
        raise


def connect(
    store: Location, *, clock: Clock | None = None, config: File | None = None, pace: Pace | None = None
) -> Handle:
    """A handle that has yet to be scoped."""
    place = resolve(store)
    if isinstance(place, str) and place.startswith(("http://", "https://")):
        from wellkept.doors.http.client import remote

        return remote(place, clock, pace or Pace())
    settings = load_config(place if isinstance(place, Path) else None, config)
    engine = Engine(place, settings, clock, pace or Pace(), os.environ.get("WELLKEPT_REDIS_URL"))
    engine.places += [GitPlace(engine), MarkdownPlace(engine)]
    try:
        if not engine.pace.hurried:
            _finish_erasures(engine)
    except BaseException:
        engine.close()
        raise
    return Handle(engine, Caller(engine.fields.identifier("default", "tenant"), engine.fields.identifier("me", "user")))


def _finish_erasures(engine: Engine) -> None:
    with engine.store.reading(EVERY_TENANT) as tx:
        interrupted = tx.erasures.unfinished()
    if interrupted:
        from wellkept.governance.erasure.proof import finish_interrupted

        finish_interrupted(engine)


def restore(backup: File, store: Location = None, *, tombstones: File | None = None) -> dict[str, int]:
    """Replace a store's records with a backup's, less all that was erased since.

    The erasures come from the store itself and, for when its disk is lost, from an export of `tombstones`.
    """
    from wellkept.governance import backups

    counts = backups.restore(user_path(backup), resolve(store), _read_tombstones(tombstones) if tombstones else [])
    connect(store).close()
    return counts


def _read_tombstones(file: File) -> list[Tombstone]:
    from wellkept.formats.export import header_of, read_jsonl
    from wellkept.formats.sources import open_text

    with open_text(user_path(file)) as lines:
        if header_of(lines.readline()) is None:
            raise BadInput(f"{file} is not a wellkept export.")
        return [each for each in read_jsonl(lines) if isinstance(each, Tombstone)]
