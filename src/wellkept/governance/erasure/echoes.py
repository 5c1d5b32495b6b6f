"""Telling whether another text repeats a memory."""

import re

from wellkept.core.statements import Relation
from wellkept.language.comparison import compare
from wellkept.language.sentences import sentences
from wellkept.language.terms import fold, packed_terms, terms

CLUES = 2


class Echo:
    def __init__(self, text: str) -> None:
        self._text = text
        self._phrase = _phrase(text)
        # Long words are the likeliest to be rare, and to survive a rewording.
        longest = sorted(set(re.findall(r"\w+", text)), key=lambda word: (-len(word), word))
        self.clues = [code for word in longest if (code := packed_terms(word)[:4])][:CLUES]

    def sounds_in(self, text: str) -> bool:
        """Word for word anywhere in it, or as a sentence that says the same."""
        return self._phrase in _phrase(text) or any(map(self.is_all_of, sentences(text)))

    def is_all_of(self, text: str) -> bool:
        return self._phrase == _phrase(text) or compare(self._text, text).relation is Relation.SAME

    def lingers_in(self, quote: str, *, beside: str) -> bool:
        """Whether `quote` has a word of the memory's that the text `beside` it does not need."""
        return bool(set(terms(self._text)) & set(terms(quote)) - set(terms(beside)))


def _phrase(text: str) -> str:
    words = re.findall(
        r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[^\W\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+", fold(text)
    )
    return f" {' '.join(words)} " if words else text
