"""Loading all the memories that are in force, for the reads that do not rank."""

from wellkept.core.lifetime import aged, in_force
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine


def current_memories(engine: Engine, scope: Scope) -> list[Memory]:
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        stored = tx.memories.everything(scope.memory_spaces)
        return [aged(memory, now, engine.policy) for memory in stored if scope.sees(memory) and in_force(memory, now)]
