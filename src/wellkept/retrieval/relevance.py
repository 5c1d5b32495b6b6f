"""Which memories bear on a request."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from wellkept.core.records import Memory
from wellkept.index.corpus import Corpus, Mask, best
from wellkept.language.embedder import Embedder
from wellkept.language.terms import term_code, terms


class Relevant(NamedTuple):
    memory: Memory
    relevance: float
    why: str


def relevant(
    corpus: Corpus,
    query: str,
    usable: Mask,
    limit: int,
    embedder: Embedder,
    load: Callable[[Iterable[str]], dict[str, Memory]],
) -> list[Relevant]:
    """Those above the floor, and enough beyond `limit` for the caller to weigh. `load` fetches by id."""
    words = corpus.bm25(map(term_code, terms(query)), usable)
    meaning = corpus.similarities(embedder.vectors([query])[0])
    scores = meaning + 0.3 * words / max(float(words.max(initial=0)), 1e-9)
    floor = max(0.25, 0.8 * float(scores[usable].max(initial=0)))
    places = {corpus.ids[place]: place for place in best(scores, usable & (scores >= floor), limit + 20)}
    return [Relevant(memory, float(scores[places[id]]), "close in meaning") for id, memory in load(places).items()]
