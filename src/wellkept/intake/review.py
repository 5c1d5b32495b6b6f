"""A person's word on a memory: confirm, reject, pin, complete."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from wellkept.core.errors import BadInput
from wellkept.core.kinds import SHORT_TERM, TEMPORARY, Freshness, MemoryScope, MemoryType, Status
from wellkept.core.lifetime import OPEN, WAITING, aged, has_lapsed, in_force
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.core.statements import Relation
from wellkept.engine import Engine
from wellkept.governance.access import Action, no_such, require_writable, visible_memory
from wellkept.governance.ledger import Ledger, open_ledger
from wellkept.storage.tables.shelf import Derived

CONFIRMED_CONFIDENCE = 0.95


def waiting(engine: Engine, scope: Scope) -> list[Memory]:
    """Conflicts, then pending memories, then stale ones. A completed project does not nag."""
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        memories = [aged(each, now, engine.policy) for each in tx.memories.page(scope.own_spaces, OPEN)]
    resting = scope.project.id if scope.project and scope.project.completed_at else "none"
    due = [
        each
        for each in memories
        if scope.sees(each)
        and (each.status in WAITING or (each.freshness is Freshness.STALE and each.project_id != resting))
    ]
    return sorted(due, key=lambda each: (each.status is not Status.CONFLICTED, each.status is not Status.PENDING))


def confirm(engine: Engine, scope: Scope, id: str) -> Memory:
    seen = _to_change(engine, scope, id)
    derived = None if in_force(seen, engine.now()) else engine.derive([seen.text])[0]
    with _changing(engine, scope, id) as (ledger, memory):
        if memory.status in (Status.SUPERSEDED, Status.INVALIDATED) or memory.valid_until:
            raise BadInput(f"That memory is {memory.status}. State it again, or correct the current version.")
        if memory.deadline and memory.deadline <= ledger.now:
            raise BadInput("That memory's own end date has passed. State it again with a new one.")
        if derived and not in_force(memory, ledger.now):
            memory = _admit(engine, ledger, memory, derived)
        else:
            for challenger in ledger.challengers(memory):
                ledger.drop(challenger, "The memory that it disputed was confirmed.")
                ledger.audit("dismissed", challenger.id)
            memory = replace(memory, conflicts_with=())
        ledger.audit("confirmed", memory.id)
        confidence = max(memory.confidence, CONFIRMED_CONFIDENCE)
        vouched = {"confirmed": True, "validated_at": ledger.now, "confidence": confidence}
        return ledger.shown(ledger.update(memory, status=Status.CURRENT, **vouched))


def _admit(engine: Engine, ledger: Ledger, memory: Memory, derived: Derived) -> Memory:
    """The person's choice outweighs whatever stands against it now. Returns the memory that is to stand."""
    from wellkept.intake.settle import Settler

    related = Settler(engine, ledger, [(memory, derived)]).related(memory, derived)
    standing = [each for each in related if each.memory.status is Status.CURRENT]
    if twin := next((each.memory for each in standing if each.comparison.relation is Relation.SAME), None):
        ledger.drop(memory, "It was known already.")
        return ledger.load([twin.id])[0]
    opposed = [each.memory.id for each in standing if each.comparison.relation is not Relation.COMPATIBLE]
    losers = [each for each in ledger.load({*memory.conflicts_with, *opposed}) if each.status is Status.CURRENT]
    rivals = {each.id: each for loser in losers for each in ledger.challengers(loser) if each.id != memory.id}
    for rival in rivals.values():
        ledger.update(rival, conflicts_with=(memory.id,))
    memory = replace(memory, conflicts_with=tuple(rivals), reason="A person confirmed it.")
    if not losers:
        return memory
    ledger.join_chains([memory.chain] if memory.version > 1 else [], into=losers[0].chain)
    return ledger.supersede(ledger.load(each.id for each in losers), memory)


def reject(engine: Engine, scope: Scope, id: str) -> Memory:
    _to_change(engine, scope, id)
    with _changing(engine, scope, id) as (ledger, memory):
        if memory.status is Status.INVALIDATED:
            return ledger.shown(memory)
        if memory.status is Status.SUPERSEDED:
            raise BadInput("That memory is superseded already. Reject the current version, or forget them all.")
        ledger.audit("dismissed" if memory.status in WAITING else "invalidated", memory.id)
        return ledger.shown(ledger.drop(memory, "A person rejected it."))


def pin(engine: Engine, scope: Scope, id: str, pinned: bool) -> Memory:
    _to_change(engine, scope, id)
    with _changing(engine, scope, id) as (ledger, memory):
        if memory.status not in OPEN or has_lapsed(memory, ledger.now):
            raise BadInput(f"That memory is {ledger.shown(memory).status}, so it cannot be pinned or unpinned.")
        ledger.audit("pinned" if pinned else "unpinned", memory.id)
        # A pin holds off expiry, so an unpinned memory gets its whole lifetime from now.
        validated_at = ledger.now if memory.pinned and not pinned else memory.validated_at
        return ledger.shown(ledger.update(memory, pinned=pinned, validated_at=validated_at))


def complete_task(engine: Engine, scope: Scope, id: str) -> Memory:
    """Any session may end a task, since a handoff passes open ones on."""
    with engine.store.reading(scope.tenant) as tx:
        tasks = {each.id: each for each in tx.memories.current_of_types(scope.own_spaces, [MemoryType.TASK])}
    scope = replace(scope, session=tasks[id].session) if isinstance(id, str) and id in tasks else scope
    _to_change(engine, scope, id)
    with _changing(engine, scope, id) as (ledger, memory):
        if memory.type not in TEMPORARY:
            raise BadInput(f"That is a {memory.type} memory, not a task. Reject or forget it instead.")
        return ledger.shown(_end(ledger, memory, "The task was completed."))


def end_session(engine: Engine, scope: Scope) -> int:
    """End the session's working and session memories; its open tasks remain for a handoff."""
    with open_ledger(engine, scope, engine.now()) as ledger:
        own = [each for each in ledger.tx.memories.current_of_types(scope.own_spaces, SHORT_TERM) if scope.sees(each)]
        return len([_end(ledger, each, "Its session ended.") for each in own])


def _end(ledger: Ledger, memory: Memory, reason: str) -> Memory:
    ledger.audit("completed", memory.id)
    ledger.unlink(memory)
    ended = {"expires_at": ledger.now, "deadline": ledger.now, "conflicts_with": ()}
    status = Status.EXPIRED if memory.status is Status.CURRENT else Status.INVALIDATED
    return ledger.update(memory, status=status, reason=reason, **ended)


def _to_change(engine: Engine, scope: Scope, id: str) -> Memory:
    with engine.store.reading(scope.tenant) as tx:
        memory = visible_memory(tx, scope, id)
    if memory.scope is MemoryScope.TENANT:
        raise BadInput("The tenant's facts are not reviewed; they can only be added and erased.")
    if memory.project_id:
        require_writable(engine, scope, Action.UPDATE)
    return memory


@contextmanager
def _changing(engine: Engine, scope: Scope, id: str) -> Iterator[tuple[Ledger, Memory]]:
    """The memory as it is under the lock."""
    with open_ledger(engine, scope, engine.now()) as ledger:
        found = ledger.load([id])
        if not found:
            raise no_such("memory")
        yield ledger, found[0]
