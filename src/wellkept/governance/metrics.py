"""The quality measures that a live store can tell of itself."""

from collections import Counter

from wellkept.core.kinds import Status
from wellkept.core.lifetime import ONCE_TRUE, aged
from wellkept.core.results import Metrics
from wellkept.core.scope import Scope
from wellkept.engine import Engine


def share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def live_metrics(engine: Engine, scope: Scope) -> Metrics:
    """Recall and relevance need labels, so only `wellkept eval` has them."""
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        stored = list(tx.memories.everything(scope.own_spaces))
        messages = tx.messages.count(scope.history_spaces)
        events = Counter(tx.events.counts(scope.person))
        tallies = Counter(tx.people.tallies(scope.person)) + engine.unsaved_tallies(scope)
    memories = [aged(each, now, engine.policy) for each in stored]
    current = [each for each in memories if each.status is Status.CURRENT]
    # A memory is known to be false when a person rejected it after it had been admitted.
    rejected = events["invalidated"]
    admitted = sum(each.status in ONCE_TRUE for each in stored) + rejected
    counts = Counter(f"status.{each.status}" for each in memories)
    counts.update(f"{name}.{getattr(each, name)}" for each in current for name in ("type", "freshness", "source"))
    return Metrics(
        memory_precision=share(admitted - rejected, admitted),
        memory_recall=None,
        retrieval_relevance=None,
        stale_memory_rate=share(tallies["stale_hits"], tallies["hits"]),
        false_memory_rate=share(rejected, admitted),
        contradiction_rate=share(sum(each.disputed for each in current), len(current)),
        unauthorized_retrieval_rate=share(tallies["foreign_hits"], tallies["hits"]),
        deletion_completion_rate=share(events["erasure-verified"], events["erased"]),
        retrieval_latency_ms=share(tallies["recall_micros"] / 1000, tallies["recalls"]),
        counts={
            "messages": messages,
            "recalls": tallies["recalls"],
            "refusals": events["denied"],
            **dict(sorted(counts.items())),
        },
    )
