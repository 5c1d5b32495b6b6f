"""What is true of the user now, by topic."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wellkept.core.kinds import Kind, MemoryType, Status
from wellkept.core.lifetime import aged, in_force
from wellkept.core.records import CATEGORIES, Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.retrieve.backlog import embed_pending
from wellkept.retrieve.similarity import cached_vectors
from wellkept.text.terms import term_code, terms

TOPICS = Path(__file__).with_name("profile_topics.txt")
OTHER = "other"
LEAST_ALIKE, BY_WORDS = 0.2, 0.05
_LASTING = (MemoryType.PREFERENCE, MemoryType.SEMANTIC, MemoryType.PROJECT)


def profile(engine: Engine, scope: Scope) -> dict[str, list[Memory]]:
    """Personal facts and preferences, the most important first. A caller's own category comes before a topic."""
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        stored = tx.memories.page([scope.personal], [Status.CURRENT])
    facts = [
        aged(memory, now, engine.policy)
        for memory in stored
        if memory.type in _LASTING and memory.kind is not Kind.DEADLINE and in_force(memory, now)
    ]
    topics = _topics_of(engine, scope) if facts else {}
    by_topic: dict[str, list[Memory]] = {}
    for memory in sorted(facts, key=lambda memory: -memory.importance):
        by_topic.setdefault(_category(memory) or topics.get(memory.id, OTHER), []).append(memory)
    return dict(sorted(by_topic.items(), key=lambda pair: (pair[0] == OTHER, pair[0] != "identity", pair[0])))


def _category(memory: Memory) -> str | None:
    named = memory.metadata.get(CATEGORIES)
    return named[0] if isinstance(named, list) and named and isinstance(named[0], str) else None


def _topics_of(engine: Engine, scope: Scope) -> dict[str, str]:
    """For each personal memory's id, the topic of the two examples that are nearest, if they are near."""
    lines = (line.split(" | ") for line in TOPICS.read_text("utf-8").splitlines() if not line.startswith("#"))
    examples: dict[str, Sequence[str]] = {topic: texts for topic, *texts in lines}
    vectors = {topic: cached_vectors(engine, scope, texts) for topic, texts in examples.items()}
    spaces, every = (scope.personal,), [vector for listed in vectors.values() for vector in listed]
    with engine.store.reading(scope.tenant) as tx:
        unembedded = set(tx.memories.unembedded(spaces, engine.embedder.code))
    embed_pending(engine, scope.tenant, "memories", spaces, unembedded)
    with (
        engine.store.reading(scope.tenant) as tx,
        engine.index.corpus(scope.tenant, tx.memories, spaces, every) as corpus,
    ):
        scores = []
        for topic, texts in examples.items():
            meaning = np.sort([corpus.similarities(vector) for vector in vectors[topic]], axis=0)[-2:].mean(axis=0)
            words = corpus.bm25({term_code(term) for text in texts for term in terms(text)}, corpus.mask_of_all())
            scores.append(np.where(meaning == 0, words, meaning + BY_WORDS * np.tanh(words)))
        names = list(examples)
        return {
            id: names[int(row.argmax())]
            for id, row in zip(corpus.ids, np.array(scores).T, strict=True)
            if row.max() >= LEAST_ALIKE
        }
