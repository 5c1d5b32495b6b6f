"""The memories that a statement might repeat or contradict. Similarity only nominates them."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from wellkept.core.kinds import TEMPORARY, MemoryScope, MemoryType
from wellkept.core.lifetime import OPEN, has_lapsed
from wellkept.core.records import Memory
from wellkept.core.scope import Scope, Space
from wellkept.core.time import to_micros
from wellkept.engine import Engine
from wellkept.index.corpus import Corpus, best
from wellkept.language.terms import packed_terms
from wellkept.storage.store import Transaction
from wellkept.storage.tables.shelf import NEVER, Derived, IndexRow

NOMINEES = 8  # by meaning, and as many by words
LEAST_SIMILARITY = 0.25

Nominees = dict[str, float | None]  # ids, each with its cosine if both have vectors


class Neighbours:
    """For one write transaction, which must not have written yet."""

    def __init__(
        self,
        engine: Engine,
        tx: Transaction,
        scope: Scope,
        now: datetime,
        drafts: Sequence[tuple[Memory, Derived]],
    ) -> None:
        self._tx, self._scope, self._now = tx, scope, now
        self._stored: dict[str, Nominees] = {}
        # The shared index may not see uncommitted rows, so this batch's own have an index to themselves.
        self._added = {MemoryScope.PERSONAL: Corpus(), MemoryScope.PROJECT: Corpus()}
        for layer in {draft.scope for draft, _ in drafts}:
            with engine.index.corpus(scope.tenant, tx.memories, self._spaces(layer)) as corpus:
                for draft, derived in drafts:
                    if draft.scope is layer:
                        self._stored[draft.id] = self._nominate(corpus, derived)

    def note(self, memory: Memory, derived: Derived) -> None:
        row = IndexRow(memory.id, memory.status, 0, NEVER, None, None, derived.terms, 0, derived.vector)
        self._added[memory.scope].put([row])

    def of(self, draft: Memory, derived: Derived) -> list[tuple[Memory, float | None]]:
        """Open memories of the draft's own layer, as they are now in the transaction."""
        nominees = self._stored[draft.id] | self._nominate(self._added[draft.scope], derived)
        found = self._tx.memories.get(self._spaces(draft.scope), nominees)
        return [
            (memory, similarity)
            for id, similarity in nominees.items()
            if (memory := found.get(id)) and id != draft.id and self._can_meet(draft, memory)
        ]

    def _can_meet(self, draft: Memory, memory: Memory) -> bool:
        """A passing remark never touches a lasting memory, and skills change only by name."""
        return (
            memory.status in OPEN
            and not has_lapsed(memory, self._now)
            and self._scope.sees(memory)
            and (memory.type in TEMPORARY) == (draft.type in TEMPORARY)
            and (draft.type not in TEMPORARY or memory.session == draft.session)
            and (
                MemoryType.SKILL not in (memory.type, draft.type)
                or packed_terms(memory.text) == packed_terms(draft.text)
            )
        )

    def _spaces(self, layer: MemoryScope) -> tuple[Space, ...]:
        return self._scope.project_spaces if layer is MemoryScope.PROJECT else (self._scope.personal,)

    def _nominate(self, corpus: Corpus, derived: Derived) -> Nominees:
        if not len(corpus):
            return {}
        usable = corpus.state.among(OPEN) & (corpus.until.values > to_micros(self._now))
        meaning = corpus.similarities(derived.vector)
        words = corpus.bm25(np.frombuffer(derived.terms, dtype="<u4").tolist(), usable)
        places = [
            *best(meaning, usable & (meaning > LEAST_SIMILARITY), NOMINEES),
            *best(words, words > 0, NOMINEES),
        ]
        return {corpus.ids[place]: float(meaning[place]) or None for place in places}
