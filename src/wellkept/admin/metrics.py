"""The quality measures that a live store can tell of itself."""

from collections import Counter

from wellkept.core.kinds import Status
from wellkept.core.lifetime import WAS_CURRENT, aged
from wellkept.core.results import Metrics, share
from wellkept.core.scope import Scope
from wellkept.engine import Engine


def live_metrics(engine: Engine, scope: Scope) -> Metrics:
    """Recall and relevance need labels, so only `wellkept eval` has them."""
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        stored = list(tx.memories.everything(scope.own_spaces))
        messages = tx.messages.count(scope.history_spaces)
        events = Counter(tx.events.counts(scope.person))
        marked = list(tx.events.of(scope.person, actions=["invalidated"]))
        undone = Counter(event.record for event in tx.events.of(scope.person, actions=["undone"], code="invalidated"))
        counters = Counter(tx.people.counters(scope.person)) + engine.unsaved_counters(scope)
    memories = [aged(memory, now, engine.policy) for memory in stored]
    current = [memory for memory in memories if memory.status is Status.CURRENT]
    # A memory is known to be false when a person rejected it after it had been admitted.
    # Its event names its project, since the memory may be gone by now.
    ids, places = {memory.id for memory in stored}, {space.project or "personal" for space in scope.own_spaces}
    here = (e.record for e in marked if e.record in ids or e.code in places or (scope.all_projects and not e.code))
    rejected = (Counter(here) - undone).total()
    admitted = sum(memory.status in WAS_CURRENT for memory in stored) + rejected
    counts = Counter(f"status.{memory.status}" for memory in memories)
    counts.update(f"{name}.{getattr(memory, name)}" for memory in current for name in ("type", "freshness", "source"))
    return Metrics(
        memory_precision=share(admitted - rejected, admitted),
        memory_recall=None,
        retrieval_relevance=None,
        stale_memory_rate=share(counters["stale_hits"], counters["hits"]),
        false_memory_rate=share(rejected, admitted),
        contradiction_rate=share(sum(memory.disputed for memory in current), len(current)),
        unauthorized_retrieval_rate=share(counters["foreign_hits"], counters["hits"]),
        deletion_completion_rate=share(events["erasure-verified"], events["erased"]),
        retrieval_latency_ms=share(counters["recall_micros"] / 1000, counters["recalls"]),
        counts={
            "messages": messages,
            "recalls": counters["recalls"],
            "refusals": events["denied"],
            **dict(sorted(counts.items())),
        },
    )
