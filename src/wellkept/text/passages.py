"""Cutting a message into passages, which are the unit of indexing, ranking and quoting."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wellkept.text.sentences import sentence_spans

USUAL, LONGEST = 300, 400  # characters; only a single word makes a passage longer
SHORTEST = 100
# Never inside a word, nor inside "Client A": the passages together must have the terms of the whole text.
_GAP = re.compile(r"\s+(?!A\b)(?=\S)|[、，,;]")


def passage_ends(text: str) -> list[int]:
    """Where each passage ends and the next begins. They are whole sentences, unless one is too long."""
    if len(text) <= LONGEST:
        return [len(text)]
    ends = [0]
    for cut, following in pairwise([*_cuts(text), len(text)]):
        is_full = following - ends[-1] > (USUAL if cut - ends[-1] >= SHORTEST else LONGEST)
        if is_full and len(text) - ends[-1] > LONGEST:
            ends.append(cut)
    return [*ends[1:], len(text)]


def cut_passages(text: str) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *passage_ends(text)])]


def _cuts(text: str) -> Iterator[int]:
    for number, (start, end) in enumerate(sentence_spans(text)):
        if number:
            yield start
        if end - start > LONGEST:
            yield from (gap.end() for gap in _GAP.finditer(text, start, end - 1))
