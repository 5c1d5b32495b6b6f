"""Telling which of several texts another is a rewording of."""

from collections.abc import Sequence
from difflib import SequenceMatcher

MIN_SIMILARITY = 0.5  # of their words
COMPARED_WORDS = 200


def most_similar(text: str, others: Sequence[str]) -> int | None:
    """The index of the most alike, if it is alike enough."""
    words = text.lower().split()[:COMPARED_WORDS]
    likeness = [SequenceMatcher(None, other.lower().split()[:COMPARED_WORDS], words).ratio() for other in others]
    return likeness.index(max(likeness)) if max(likeness, default=0) >= MIN_SIMILARITY else None
