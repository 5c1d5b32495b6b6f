"""Doing again, on a backup's rows, the erasures and revocations that came after it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from wellkept.access.grants import narrowed
from wellkept.core.records import Memory, Message, Tombstone
from wellkept.core.scope import Space, person_id
from wellkept.core.time import EPOCH
from wellkept.engine import Engine
from wellkept.erase.delete import delete_selection
from wellkept.erase.select import Selection, all_of_project, one_file, whole_user
from wellkept.ledger import Ledger
from wellkept.lifecycle.retention import history_mark
from wellkept.storage.store import Transaction

Times = Mapping[str, Mapping[str, datetime]]  # of tombstones, by their kind and id


def replay(engine: Engine, ledger: Ledger, tombstones: Sequence[Tombstone]) -> int:
    """Erase and revoke again what the tombstones name. Returns how many records that took.

    What came after the backup is what it holds no tombstone of. Dates cannot tell that, since a clock may be wrong.
    """
    tx, spaces = ledger.tx, ledger.spaces
    held = {(tombstone.kind, tombstone.id): tombstone.at for tombstone in tx.erasures.tombstones()}
    new = [mark for mark in tombstones if (mark.kind, mark.id) not in held or mark.at > held[mark.kind, mark.id]]
    when: defaultdict[str, dict[str, datetime]] = defaultdict(dict)
    for tombstone in sorted(new, key=lambda tombstone: tombstone.at):
        when[tombstone.kind][tombstone.id] = tombstone.at

    # Grants come first, so that no project is handed on to someone who had lost it.
    for project in narrowed(tx.tenant, tx.projects.all(), new):
        tx.projects.save(engine.fields.project(project))
    for id in when["token"]:
        tx.tokens.revoke(id)
    selections = [_named(tx, spaces, when["record"], when["quote"]), *_projects(tx, when), *_people(tx, spaces, when)]
    tx.erasures.add_tombstones(new)
    for selection in selections:
        delete_selection(engine, ledger, selection)
    erased = len({id for selection in selections for id in selection.ids()})
    if when["erasure"]:
        tx.replies.blank(None)
        erased += _drop_swept(ledger, when)
    return erased


def _named(tx: Transaction, spaces: Sequence[Space], ids: Collection[str], quotes: Collection[str]) -> Selection:
    selection = Selection(
        memories=tx.memories.get(spaces, ids),
        messages=tx.messages.get(spaces, ids),
        requoted=tx.memories.get(spaces, quotes),
    )
    for version in tx.files.versions(spaces):
        if version.id in ids:
            selection.files[version.id] = version
            if version == tx.files.versions(spaces, version.file)[-1]:
                selection.messages |= one_file(tx, [version]).messages
    return selection


def _projects(tx: Transaction, when: Times) -> Iterator[Selection]:
    for project in tx.projects.all():
        if erased_at := when["project"].get(project.id):
            selection = all_of_project(tx, project)
            if project.created_at <= erased_at or _was_erased(selection, when):
                yield selection


def _people(tx: Transaction, spaces: Sequence[Space], when: Times) -> Iterator[Selection]:
    for user in _users(tx):
        if erased_at := when["person"].get(person_id(tx.tenant, user)):
            theirs = whole_user(tx, spaces, user, ())
            records: list[Memory | Message] = [*theirs.memories.values(), *theirs.messages.values()]
            if all(record.created_at <= erased_at for record in records) or _was_erased(theirs, when):
                yield theirs


def _was_erased(selection: Selection, when: Times) -> bool:
    """Tells records that only seem newer than their erasure from a namesake's, in another store's backup."""
    return any(id in when["record"] for id in selection.ids())


def _drop_swept(ledger: Ledger, when: Times) -> int:
    """Delete what retention had deleted. A later erasure could not see it, and may have meant it.

    It gets no tombstones of its own, so a restore under a wrong clock can be done again.
    """
    tx = ledger.tx
    # Format 1 left no mark of the history that it swept.
    unmarked = min(max(when["erasure"].values()), ledger.now)
    memories = tx.memories.get(ledger.spaces, when["swept"])
    ledger.withhold_unread_sources(memories.values())
    tx.memories.delete(memories.values())
    dropped = len(memories)
    marks = tx.erasures.latest_times(map(history_mark, ledger.spaces))
    for space in ledger.spaces:
        messages = tx.messages.expired(space, max(unmarked, marks.get(history_mark(space), EPOCH)), 2**31)
        tx.messages.delete(messages)
        dropped += len(messages)
    return dropped


def _users(tx: Transaction) -> set[str]:
    """Everyone whose name is stored outside their records."""
    members = {user for project in tx.projects.all() for user in (project.owner, *project.shared_with)}
    return members | {token.user for token in tx.tokens.all()}
