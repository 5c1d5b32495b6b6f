"""Ranking the history."""

from datetime import datetime
from typing import NamedTuple

from wellkept.index.corpus import Corpus, Mask, best
from wellkept.language.embedder import Embedder
from wellkept.language.terms import term_code, terms


class Ranked(NamedTuple):
    id: str
    score: float
    why: str


def rank_history(
    corpus: Corpus, query: str, now: datetime, usable: Mask, limit: int, embedder: Embedder
) -> list[Ranked]:
    words = corpus.bm25(map(term_code, terms(query)), usable)
    meaning = corpus.similarities(embedder.vectors([query])[0])
    scores = words / max(float(words.max(initial=0)), 1e-9) + meaning
    return [
        Ranked(corpus.ids[place], float(scores[place]), "shares words" if words[place] else "close in meaning")
        for place in best(scores, usable & (scores > 0), limit)
    ]
