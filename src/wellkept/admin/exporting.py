"""A portable copy of one user's records, or of everyone's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import IO

from wellkept.access.authorization import held_spaces, projects_left
from wellkept.admin.backups import all_tombstones
from wellkept.core.config import RetentionSettings
from wellkept.core.errors import BadInput, ReadOnly
from wellkept.core.lifetime import aged, is_overdue
from wellkept.core.records import Memory, Message, Project
from wellkept.core.scope import Scope, Space
from wellkept.engine import Engine
from wellkept.formats import export as writers
from wellkept.formats.export import Item, Person, TenantProject
from wellkept.storage.scratch import tracked_draft
from wellkept.storage.store import Transaction
from wellkept.storage.tables.events import Entry


@contextmanager
def export_file(engine: Engine, path: Path) -> Iterator[IO[str]]:
    """A file to export into, which appears at `path` only if the block succeeds."""
    folder = engine.store.backend.folder
    if folder and path.resolve().parent == folder.resolve() and path.name.startswith(("wellkept.db", "config.toml")):
        raise BadInput("That file belongs to the store. Export to another.")
    with tracked_draft(folder, path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def export(engine: Engine, scope: Scope, file: IO[str], format: str, tenants: list[str] | None) -> None:
    """With `tenants`, all their users' records; without, the caller's own. What has outlived retention is left out."""
    if format not in ("jsonl", "markdown", "csv", "tombstones"):
        raise BadInput("format must be one of: jsonl, markdown, csv, tombstones.")
    tenants = [scope.tenant] if tenants and scope.confined else tenants
    now = engine.now()
    stored = _everyones(engine, tenants) if tenants else _own(engine, scope)
    items = _not_overdue(stored, now, engine.policy)
    if format == "tombstones":
        wanted = tenants or [scope.tenant]
        writers.write_jsonl(file, (item for item in all_tombstones(engine.store) if item.tenant in wanted), user=None)
    elif format == "jsonl":
        writers.write_jsonl(file, items, user=None if tenants else scope.user)
    else:
        memories = (aged(item, now, engine.policy) for item in items if isinstance(item, Memory))
        (writers.write_csv if format == "csv" else writers.write_markdown)(file, memories)
    # A read-only store cannot keep the event, and getting the records out of one matters more.
    with suppress(ReadOnly), engine.store.writing(scope.tenant, ()) as tx:
        tx.events.append(scope.person, [Entry(now, "exported", None, format)])


def _not_overdue(items: Iterator[Item], now: datetime, policy: RetentionSettings) -> Iterator[Item]:
    projects: dict[tuple[str, str | None], Project] = {}  # each comes before its records
    for item in items:
        if isinstance(item, TenantProject):
            projects[item.tenant, item.project.id] = item.project
        if not (
            isinstance(item, Memory | Message)
            and is_overdue(item, projects.get((item.tenant, item.project_id)), now, policy)
        ):
            yield item


def _own(engine: Engine, scope: Scope) -> Iterator[Item]:
    """With a project, that one and the personal records; with none, all the user's projects, past ones too."""
    with engine.store.reading(scope.tenant, snapshot=True) as tx:
        spaces = scope.own_spaces if scope.project else held_spaces(tx, scope)
        yield from _person(engine, tx, scope.person)
        yield from (tombstone for tombstone in tx.erasures.tombstones() if tombstone.person == scope.person)
        for project in [scope.project] if scope.project else (*scope.projects, *projects_left(tx, scope)):
            if project.owner != scope.user:
                project = replace(project.without_folders(), shared_with={}, accepted_by=())
            yield TenantProject(scope.tenant, project)
        yield from (memory for memory in tx.memories.everything(spaces) if scope.user in (memory.user, memory.owner))
        yield from _messages_and_files(tx, spaces)


def _everyones(engine: Engine, tenants: list[str]) -> Iterator[Item]:
    for tenant in tenants:
        with engine.store.reading(tenant, snapshot=True) as tx:
            for person in sorted(tx.events.heads()):
                yield from _person(engine, tx, person)
            yield from tx.erasures.tombstones()
            yield from (TenantProject(tenant, project) for project in tx.projects.all())
            yield from tx.memories.everything(tx.spaces())
            yield from _messages_and_files(tx, tx.spaces())


def _messages_and_files(tx: Transaction, spaces: Sequence[Space]) -> Iterator[Item]:
    yield from (message for message in tx.messages.everything(spaces) if not message.is_file_passage)
    yield from map(tx.files.with_content, tx.files.versions(spaces))


def _person(engine: Engine, tx: Transaction, person: str) -> Iterator[Item]:
    yield Person(tx.tenant, person, tuple(sorted({engine.key_of(person), *tx.people.adopted_keys(person)})))
    yield from tx.events.of(person)
