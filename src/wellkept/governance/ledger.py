"""The changes of state that a memory can undergo, each with its audit event."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from wellkept.core.kinds import Status
from wellkept.core.lifetime import OPEN, WAITING, aged, has_lapsed, in_force, with_expiry
from wellkept.core.records import Memory, Tombstone
from wellkept.core.scope import Scope, Space
from wellkept.engine import Engine
from wellkept.storage.store import Transaction
from wellkept.storage.tables.events import Entry
from wellkept.storage.tables.shelf import Derived


class Ledger:
    """One write transaction on a scope's memories."""

    def __init__(self, engine: Engine, tx: Transaction, scope: Scope, now: datetime, spaces: Sequence[Space]) -> None:
        self.tx, self.scope, self.now, self.spaces = tx, scope, now, spaces
        self.entries: list[Entry] = []
        self._policy = engine.policy

    def audit(self, action: str, record: str | None = None, code: str | None = None) -> None:
        self.entries.append(Entry(self.now, action, record, code))

    def shown(self, memory: Memory) -> Memory:
        return aged(memory, self.now, self._policy)

    def load(self, ids: Iterable[str]) -> list[Memory]:
        return list(self.tx.memories.get(self.spaces, ids).values())

    def add(self, memory: Memory, derived: Derived) -> Memory:
        if memory.status in OPEN or memory.expires_at is None:
            memory = with_expiry(memory, self.scope.project, self._policy)
        self.tx.memories.add([(memory, derived)])
        return memory

    def update(self, memory: Memory, **changes: Any) -> Memory:
        """Save changes of state. Unless they set the end date themselves, it follows from them."""
        changed = replace(memory, updated_at=self.now, **changes)
        if "expires_at" not in changes and (changed.status in OPEN or changed.expires_at is None):
            project = next((each for each in self.scope.projects if each.id == memory.project_id), None)
            changed = with_expiry(changed, project, self._policy)
        self.tx.memories.save_state([changed])
        return changed

    def discard(self, memories: Sequence[Memory]) -> None:
        """Delete without an erasure. The tombstones let a restore tell what a later erasure could not see."""
        if memories:
            self.tx.memories.delete(memories)
            self.bury("swept", (each.id for each in memories))

    def bury(self, kind: str, ids: Iterable[str]) -> None:
        tenant, person = self.scope.tenant, self.scope.person
        self.tx.erasures.bury(Tombstone(tenant=tenant, person=person, kind=kind, id=id, at=self.now) for id in ids)

    def supersede(self, standing: Sequence[Memory], successor: Memory) -> Memory:
        """Close the standing memories, and return `successor` (not yet saved) as their next version."""
        first = standing[0]
        for memory in standing:
            ends = max(successor.stated_at, memory.stated_at)
            self.update(memory, status=Status.SUPERSEDED, valid_until=ends, conflicts_with=())
            self.audit("superseded", memory.id, successor.id)
        self.join_chains([each.chain for each in standing[1:]], into=first.chain)
        latest = max(each.version for each in self.tx.memories.in_chains(self.spaces, [first.chain]))
        pinned = successor.pinned or any(each.pinned for each in standing)
        return replace(successor, chain=first.chain, version=latest + 1, supersedes=first.id, pinned=pinned)

    def join_chains(self, chains: Sequence[str], *, into: str) -> None:
        """Make one history of several, numbered in the order in which its versions were stated."""
        if not chains:
            return
        versions = self.tx.memories.in_chains(self.spaces, {*chains, into})
        versions.sort(key=lambda each: (each.status is Status.CURRENT, each.stated_at))
        self.tx.memories.save_state(replace(each, chain=into, version=n) for n, each in enumerate(versions, 1))

    def challengers(self, standing: Memory) -> list[Memory]:
        return [each for each in self.load(standing.conflicts_with) if each.status is Status.CONFLICTED]

    def dispute(self, standing: Iterable[Memory], challenger: Memory) -> None:
        for memory in standing:
            self.tx.memories.save_state([replace(memory, conflicts_with=(*memory.conflicts_with, challenger.id))])

    def drop(self, memory: Memory, reason: str) -> Memory:
        """Invalidate a memory, and free whatever it was in conflict with."""
        self.unlink(memory)
        # A dropped challenger keeps its link, so that erasing the standing memory finds it.
        links = memory.conflicts_with if memory.status in WAITING else ()
        ended = {"valid_until": self.now, "expires_at": self.now, "conflicts_with": links}
        return self.update(memory, status=Status.INVALIDATED, reason=reason, **ended)

    def unlink(self, leaving: Memory) -> None:
        """A standing memory is disputed no longer; a challenger with nothing to challenge is merely pending."""
        for other in self.load(leaving.conflicts_with):
            links = tuple(id for id in other.conflicts_with if id != leaving.id)
            status = Status.PENDING if other.status is Status.CONFLICTED and not links else other.status
            self.tx.memories.save_state([replace(other, conflicts_with=links, status=status)])

    def parts_of(self, memory: Memory) -> list[Memory]:
        """The memories that `memory` merges, if it is a merge."""
        return self.load(id for id in memory.supports if id.startswith("m"))

    def unmerge(self, merged: Memory) -> list[Memory]:
        """Put a merge's parts back in its place."""
        parts = self.restore_parts(merged)
        self.drop(merged, "Its parts stand on their own again.")
        self.audit("unmerged", merged.id)
        return parts

    def restore_parts(self, merged: Memory) -> list[Memory]:
        resting = [each for each in self.parts_of(merged) if each.status is Status.ARCHIVED]
        if not in_force(merged, self.now):
            return []
        return [
            self.update(
                part,
                status=Status.CURRENT,
                valid_until=None,
                validated_at=max(part.validated_at, merged.validated_at),
            )
            for part in resting
            if not has_lapsed(part, self.now)
        ]


@contextmanager
def open_ledger(engine: Engine, scope: Scope, now: datetime, spaces: Sequence[Space] | None = None) -> Iterator[Ledger]:
    """Under the spaces' write locks. The changes and their events commit together."""
    spaces = scope.own_spaces if spaces is None else spaces
    with engine.store.writing(scope.tenant, spaces) as tx:
        ledger = Ledger(engine, tx, scope, now, spaces)
        yield ledger
        if ledger.entries:
            tx.events.append(scope.person, ledger.entries)
