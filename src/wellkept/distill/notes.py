"""Choosing the memories that the model is shown with a session, so that it repeats none and can update them."""

from collections.abc import Sequence

import numpy as np

from wellkept.core.kinds import SHORT_TERM, MemoryType, Role, Sensitivity, Status
from wellkept.core.lifetime import OPEN, in_force
from wellkept.core.records import Memory, Message
from wellkept.core.scope import Scope
from wellkept.distill.request import is_draft, shortened, tokens_in
from wellkept.engine import Engine
from wellkept.index.corpus import best
from wellkept.text.terms import term_code, terms

TOKENS = 700  # of related memories, besides the session's own drafts
NOTE_TOKENS = 14  # that a note costs beyond its text
NOMINEES, EMBEDDED = 60, 24
BY_WORDS = 0.4  # what sharing the most words adds to a cosine


def notes_for(engine: Engine, scope: Scope, turns: Sequence[Message]) -> list[Memory]:
    """What the reader made of these turns, then the nearest current memories. Never a sensitive one."""
    ids, spaces, now = {turn.id for turn in turns}, scope.own_spaces, engine.now()
    vectors = engine.embedder.vectors([turn.text for turn in turns if turn.role is Role.USER][:EMBEDDED])
    codes = {term_code(term) for turn in turns for term in terms(shortened([turn]))}
    with engine.store.reading(scope.tenant) as tx:
        drafts = [one for one in tx.memories.linked_to(spaces, ids) if one.status in OPEN and is_draft(one, ids)]
        with engine.index.corpus(scope.tenant, tx.memories, spaces, vectors) as corpus:
            usable = corpus.state.among([Status.CURRENT])
            words = corpus.bm25(codes, usable)
            meaning = np.maximum.reduce([0 * words, *map(corpus.similarities, vectors)])
            scores = meaning + BY_WORDS * words / words.max(initial=1e-9)
            nearest = [corpus.ids[row] for row in best(scores, usable, NOMINEES)]
        stored = tx.memories.get(spaces, nearest)
    notes, room = {draft.id: draft for draft in sorted(drafts, key=lambda one: one.id) if _may_be_sent(draft)}, TOKENS
    for memory in (stored[id] for id in nearest if id in stored and id not in notes):
        if _may_be_sent(memory) and in_force(memory, now) and (cost := tokens_in(memory.text) + NOTE_TOKENS) <= room:
            notes[memory.id], room = memory, room - cost
    return list(notes.values())


def _may_be_sent(memory: Memory) -> bool:
    return memory.sensitivity is Sensitivity.NORMAL and memory.type not in {*SHORT_TERM, MemoryType.SKILL}
