"""The parts of one message that are quoted."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise

from wellkept.retrieve.query import Query
from wellkept.text.passages import LONGEST, passage_ends
from wellkept.text.sentences import sentence_spans
from wellkept.text.terms import stem, term_code, terms

Span = tuple[int, int]
GAP = " … "
MIN_PULL = 0.6  # of the most telling sentence's, for another to be part of the rule


def joined(text: str, spans: Iterable[Span]) -> str:
    """Neighbouring parts run on, and dots stand for what is left out."""
    words, position = "", 0
    for start, end in sorted(spans):
        words += (GAP if text[position:start].strip() else text[position:start]) + text[max(start, position) : end]
        position = max(position, end)
    return (words + GAP * bool(text[position:].strip())).strip()


def narrowed(text: str, span: Span, query: Query, *, to_rule: bool) -> Span:
    """A passage as it is, or with `to_rule` less the sentences at its ends that say nothing on the request's topics."""
    start, end = span[0], min(span[1], len(text))
    if end - start <= LONGEST and not to_rule:
        return start, end
    pulls = dict.fromkeys(map(term_code, map(stem, query.words)), 0.1)
    if end - start > LONGEST:  # it is from an older format and has yet to be cut, or is one endless word
        pieces = [(start + first, start + last) for first, last in pairwise([0, *passage_ends(text[start:end])])]
        start, end = max(pieces, key=lambda piece: _pull(text[slice(*piece)], pulls))
        return start, min(end, start + 2 * LONGEST)
    for topic in query.needs.topics:
        for code, weight in zip(topic.codes.tolist(), (topic.strength * topic.code_weights).tolist(), strict=True):
            pulls[code] = pulls.get(code, 0) + weight
    found = {
        (start + first, start + last): _pull(text[start + first : start + last], pulls)
        for first, last in sentence_spans(text[start:end])
    }
    telling = [sentence for sentence, pull in found.items() if pull >= MIN_PULL * max(found.values())]
    return (telling[0][0], telling[-1][1]) if telling else (start, end)


def _pull(text: str, pulls: Mapping[int, float]) -> float:
    held = set(terms(text))
    return sum(pulls.get(term_code(term), 0) for term in held) / math.sqrt(len(held) + 1)
