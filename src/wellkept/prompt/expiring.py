"""Finding the preferences and sensitive facts that are about to lapse."""

from wellkept.core.lifetime import NOTICE, aged, is_lapsing
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine


def lapsing(engine: Engine, scope: Scope) -> list[Memory]:
    """The user's own, soonest first. Those of a completed project end with it, so a warning would not help."""
    now = engine.now()
    spaces = (scope.personal,) if scope.project and scope.project.completed_at else scope.own_spaces
    with engine.store.reading(scope.tenant) as tx:
        ending = tx.memories.lapsing(spaces, now, now + NOTICE)
    own = (memory for memory in ending if scope.user in (memory.user, memory.owner))
    return [aged(memory, now, engine.policy) for memory in own if is_lapsing(memory, now)]
