"""How an operation starts on a local store: the caller is authorized, and the chores that ride on calls are done."""

from collections.abc import Collection
from typing import NamedTuple

from wellkept.access.authorization import Action, authorize
from wellkept.core.errors import Unavailable
from wellkept.core.scope import Caller, Scope
from wellkept.engine import Engine
from wellkept.lifecycle import schedule
from wellkept.write.deferring import store_deferred


class Call(NamedTuple):
    """One authorized call: the store's parts, who is calling, and what they may reach."""

    engine: Engine
    caller: Caller
    scope: Scope

    def requiring(self, action: Action) -> "Call":
        """Authorize the same caller again, for more than the operation declares."""
        return begin(self.engine, self.caller, action)


def begin(engine: Engine, caller: Caller, action: Action, *, chores: bool = True) -> Call:
    """Authorize a call. Its chores are to store what hooks deferred, which was said before it, and retention."""
    scope = authorize(engine, caller, action)
    if chores:
        people = None if action is Action.ADMINISTER else [scope.person]
        must = action in (Action.CREATE, Action.UPDATE, Action.DELETE)
        if store_waiting_messages(engine, caller.tenant, people, must=must):
            scope = authorize(engine, caller, action)  # they may have made a project
        schedule.sweep_if_due(engine, scope)
    return Call(engine, caller, scope)


def store_waiting_messages(engine: Engine, tenant: str, people: Collection[str] | None, *, must: bool) -> bool:
    """Store deferred messages, and return whether any waited. Unless it `must`, it leaves them on a busy store."""
    if engine.run_options.defers or not (waiting := engine.store.deferred.waiting(tenant, people)):
        return False
    try:
        store_deferred(engine, tenant, waiting, wait=must)
    except Unavailable:
        if must:
            raise
    return True
