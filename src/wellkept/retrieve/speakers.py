"""The speakers of the history whom a query names."""

import re
from collections.abc import Mapping

from wellkept.index.corpus import Corpus, Mask
from wellkept.retrieve.query import READ
from wellkept.retrieve.query_words import is_light
from wellkept.text.terms import normalize

_WORD = re.compile(r"([^\W\d_]+)(?:['’]s\b)?")


def named_speakers(corpus: Corpus, query: str, usable: Mask) -> dict[str, list[str]]:
    """The query's words that name speakers, in full or as Mel names Melanie. None, if it has no other words."""
    by_start: dict[str, list[tuple[str, str]]] = {}
    for label in filter(None, corpus.speaker.codes):
        for part in _WORD.findall(normalize(label)):
            by_start.setdefault(part[:3], []).append((part, label))
    named, words = {}, dict.fromkeys(_WORD.findall(query[:READ]) if by_start else ())
    for word in words:
        key, capital = normalize(word), word[0].isupper()
        if not (alike := by_start.get(key[:3])) or (
            is_light(key) and (not capital or len(key) < 3 or query.startswith(word))
        ):
            continue
        labels = [label for part, label in alike if part == key]
        if capital and not labels:
            labels = [
                label for part, label in alike if part.startswith(key) or (len(part) > 2 and key.startswith(part))
            ]
        if labels := [label for label in labels if (usable & corpus.speaker.among([label])).any()]:
            named[word] = labels
    return {} if all(word in named or is_light(normalize(word)) for word in words) else named


def as_said(query: str, named: Mapping[str, object]) -> str:
    """With "I" and "my" for the speakers, as they would have put it. Their names are in what others say to them."""
    head = _WORD.sub(lambda word: ("I" if word[0] == word[1] else "my") if word[1] in named else word[0], query[:READ])
    return head + query[READ:]
