"""Reading records by id or in order, without ranking."""

from collections.abc import Collection, Sequence

from wellkept.access.authorization import all_spaces
from wellkept.core.kinds import Status
from wellkept.core.lifetime import OPEN, aged
from wellkept.core.records import Memory, Message
from wellkept.core.scope import TENANT_SPACE, Scope
from wellkept.engine import Engine
from wellkept.retrieve.filters import Filters

PAGE = 500


def memories(
    engine: Engine,
    scope: Scope,
    statuses: Collection[str] | None,
    filters: Filters,
    after: str,
    limit: int | None,
    newest_first: bool = False,
) -> list[Memory]:
    """In order of creation. A status is the one that a reader sees now, whatever has been swept."""
    wanted = set(Status) if statuses is None else {Status(status) for status in statuses}
    stored = wanted | OPEN if Status.EXPIRED in wanted else wanted
    now, size = engine.now(), PAGE if limit else None
    found: list[Memory] = []
    with engine.store.reading(scope.tenant) as tx:
        while (limit is None or len(found) < limit) and (
            page := tx.memories.page(scope.own_spaces, stored, after=after, limit=size, newest_first=newest_first)
        ):
            seen = (
                aged(memory, now, engine.policy) for memory in page if scope.sees(memory) and filters.admits(memory)
            )
            found += [memory for memory in seen if memory.status in wanted]
            after = page[-1].id
    return found[:limit]


def versions(engine: Engine, scope: Scope, memory: Memory) -> list[Memory]:
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        return [
            aged(version, now, engine.policy) for version in tx.memories.in_chains(scope.memory_spaces, [memory.chain])
        ]


def history(
    engine: Engine, scope: Scope, filters: Filters, after: str, limit: int | None, newest_first: bool = False
) -> list[Message]:
    """In the order in which it was stored."""
    now, size = engine.now(), PAGE if limit else None
    found: list[Message] = []
    with engine.store.reading(scope.tenant) as tx:
        while (limit is None or len(found) < limit) and (
            page := tx.messages.page(
                scope.history_spaces, filters.session, after=after, limit=size, newest_first=newest_first
            )
        ):
            said = (message for message in page if message.expires_at > now and not message.is_summary)
            found += filter(filters.admits, said)
            after = page[-1].id
    return found[:limit]


def lookup(engine: Engine, scope: Scope, ids: Sequence[str]) -> list[Memory | Message]:
    """Those of the ids that the user can read in any of their projects and sessions, in the order given."""
    now, spaces = engine.now(), [*all_spaces(scope), TENANT_SPACE]
    found: dict[str, Memory | Message] = {}
    with engine.store.reading(scope.tenant) as tx:
        found |= {id: aged(memory, now, engine.policy) for id, memory in tx.memories.get(spaces, ids).items()}
        found |= {id: message for id, message in tx.messages.get(spaces, ids).items() if message.expires_at > now}
    return [found[id] for id in dict.fromkeys(ids) if id in found]
