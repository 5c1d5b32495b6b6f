"""Telling whether another text repeats a memory."""

import re

from wellkept.text.scripts import UNSPACED
from wellkept.text.sentences import sentences
from wellkept.text.terms import normalize, packed_terms, terms

CLUES = 2
SPARE_TERMS = 3  # as in "Got it, so you live in Porto now."


class RepeatMatcher:
    """By words alone, since an erasure loads no model. Rewordings that the judge merged are linked to the memory."""

    def __init__(self, text: str) -> None:
        self._phrase = _phrase(text)
        self._terms = set(terms(text))
        # Long words are the likeliest to be rare, and to survive a rewording.
        longest = sorted(set(re.findall(r"\w+", text)), key=lambda word: (-len(word), word))
        self.clues = [code for word in longest if (code := packed_terms(word)[:4])][:CLUES]

    def occurs_in(self, text: str) -> bool:
        """Whether the text has it word for word, or has a sentence of its words and few others."""
        spare = SPARE_TERMS if len(self._terms) > 1 else 0
        return self._phrase in _phrase(text) or any(self._is_said_by(sentence, spare) for sentence in sentences(text))

    def is_all_of(self, text: str) -> bool:
        return self._phrase == _phrase(text) or self._is_said_by(text, 0)

    def _is_said_by(self, sentence: str, spare: int) -> bool:
        own = set(terms(sentence))
        return bool(self._terms) and self._terms <= own and len(own - self._terms) <= spare


def reveals(text: str, quote: str, *, beside: str) -> bool:
    """Whether `quote` has a word of `text` that the memory `beside` it does not need."""
    return bool(set(terms(text)) & set(terms(quote)) - set(terms(beside)))


def _phrase(text: str) -> str:
    words = re.findall(rf"[{UNSPACED}]|[^\W{UNSPACED}]+", normalize(text))
    return f" {' '.join(words)} " if words else text
