"""Listing the people, clients and tools that memories are about, and the memories about one of them."""

from wellkept.core.directory import Directory, about
from wellkept.core.lifetime import aged
from wellkept.core.records import Memory
from wellkept.core.results import Subject
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.retrieve.current import current_memories


def subjects(engine: Engine, scope: Scope) -> list[Subject]:
    return Directory(current_memories(engine, scope, linked_only=True)).subjects()


def memories_about(engine: Engine, scope: Scope, name: str, *, any_state: bool) -> list[Memory]:
    memories = _in_any_state(engine, scope) if any_state else current_memories(engine, scope, linked_only=False)
    return about(memories, name)


def _in_any_state(engine: Engine, scope: Scope) -> list[Memory]:
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        stored = tx.memories.everything(scope.memory_spaces)
        return [aged(memory, now, engine.policy) for memory in stored if scope.sees(memory)]
