"""Scoring a caller's own texts against a query."""

from collections.abc import Sequence

from wellkept.core.ids import digest
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.text.terms import terms

BY_WORDS = 0.25  # of the score; the rest is the cosine
CACHED_VECTORS = 20_000


def similarity(engine: Engine, scope: Scope, query: str, texts: Sequence[str]) -> list[float]:
    """From 0 to 1. A text's score does not depend on the other texts."""
    wanted = set(terms(query))
    shares = [len(wanted.intersection(terms(text))) / max(len(wanted), 1) for text in texts]
    asked, *vectors = cached_vectors(engine, scope, [query, *texts])
    return [
        share if asked is None or vector is None else BY_WORDS * share + (1 - BY_WORDS) * _cosine(asked, vector)
        for share, vector in zip(shares, vectors, strict=True)
    ]


def _cosine(one: bytes, other: bytes) -> float:
    from wellkept.models.vectors import cosines, unpack

    return min(max(float(cosines(unpack(one)[None], other)[0]), 0), 1)


def cached_vectors(engine: Engine, scope: Scope, texts: Sequence[str]) -> list[bytes | None]:
    """Callers rank the same texts again and again, so their vectors are kept until the next erasure."""
    cache = engine.text_vectors
    keys = {text: digest(scope.person, text) for text in texts}
    found = {text: cache.get(key) for text, key in keys.items()}
    missing = [text for text, vector in found.items() if vector is None]
    found.update(zip(missing, engine.embedder.vectors(missing), strict=True))
    if len(cache) > CACHED_VECTORS:
        cache.clear()
    cache.update({keys[text]: vector for text in missing if (vector := found[text])})
    return [found[text] for text in texts]
