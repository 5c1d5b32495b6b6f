"""Listing the people, clients and tools that memories are about, and the memories about one of them."""

from dataclasses import replace

from wellkept.core.directory import Directory, about, memories_by_subject
from wellkept.core.kinds import Status
from wellkept.core.lifetime import WAITING, aged, in_force
from wellkept.core.records import Memory
from wellkept.core.results import Subject
from wellkept.core.scope import Scope
from wellkept.engine import Engine


def subjects(engine: Engine, scope: Scope) -> list[Subject]:
    """Each one's count is that of the memories that `memories_about` lists."""
    current, others = _current_and_others(engine, scope)
    directory = Directory(current, _once_true(others))
    listed = directory.subjects()
    found = memories_by_subject(directory, (subject.name for subject in listed))
    counted = (replace(subject, count=len(found[subject.name])) for subject in listed)
    return sorted(counted, key=lambda subject: (-subject.count, subject.name))


def memories_about(engine: Engine, scope: Scope, name: str, *, any_state: bool) -> list[Memory]:
    current, others = _current_and_others(engine, scope)
    found = about(current, name, _once_true(others))
    if any_state:
        ids = {memory.id for memory in others}
        found += [memory for memory in about([*current, *others], name) if memory.id in ids]
    return sorted(found, key=lambda memory: memory.id)


def _current_and_others(engine: Engine, scope: Scope) -> tuple[list[Memory], list[Memory]]:
    now = engine.now()
    current: list[Memory] = []
    others: list[Memory] = []
    with engine.store.reading(scope.tenant) as tx:
        for memory in filter(scope.sees, tx.memories.everything(scope.memory_spaces)):
            (current if in_force(memory, now) else others).append(aged(memory, now, engine.policy))
    return current, others


def _once_true(others: list[Memory]) -> list[Memory]:
    return [memory for memory in others if memory.status not in (Status.INVALIDATED, *WAITING)]
