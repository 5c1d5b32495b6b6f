"""Ranking the history: read the question, nominate, weigh the signals, explain."""

import json
import math
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wellkept.index.corpus import Corpus, Mask, RowIndexes
from wellkept.models.vectors import Floats
from wellkept.retrieve.matching import Matches, Meaning, first_scores, match, nominate
from wellkept.retrieve.question import Question
from wellkept.retrieve.signals import Signals, signals

MIN_MEANING = 0.1  # a cosine below this is no evidence
FEW_WORDS = 3  # a query this short is a search for its words, not a question
SCORE_MIDDLE, SCORE_SPREAD = 6, 4  # map a sum of weights onto 0 to 1

# A signal is given as a reason when it reaches the value beside it.
_REASONS = {
    "meaning": (0.6, "close in meaning"),
    "speaker": (0.5, "said by the person named"),
    "on_date": (1, "said at the time named"),
    "soon_after_date": (1, "said soon after the time named"),
    "tells_when": (1, "says when"),
    "words_asked": (0.4, "answers a question that matches"),
    "coverage_around": (0.5, "the conversation around it matches"),
}


class Ranked(NamedTuple):
    id: str
    score: float
    why: str


def rank_history(
    corpus: Corpus, query: str, question: Question, meaning: Meaning, usable: Mask, limit: int
) -> list[Ranked]:
    if not usable.any():
        return []
    matches = match(corpus, question, meaning, usable)
    rough = first_scores(matches)
    row_indexes = nominate(corpus, matches, rough, usable, limit)
    if not len(row_indexes):
        return []
    found = signals(corpus, question, matches, rough, row_indexes, usable)
    weights = _weights()["with_meaning" if matches.has_meaning else "words_alone"]
    scores = np.array([weights[name] for name in found]) @ np.array(list(found.values()), dtype=np.float32)
    scores += _exactness(query, matches, row_indexes) * (np.ptp(scores) + 1)
    order = np.argsort(-scores, kind="stable")
    rows = order[_has_evidence(matches, found, row_indexes)[order]][:limit]
    hits = zip(row_indexes[rows].tolist(), scores[rows].tolist(), _whys(matches, found, row_indexes, rows), strict=True)
    return [Ranked(corpus.ids[row_index], _between_0_and_1(score), why) for row_index, score, why in hits]


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(Path(__file__).with_name("history_weights.json").read_text(encoding="utf-8")))


def _exactness(query: str, matches: Matches, row_indexes: RowIndexes) -> Floats:
    """A step above all the rest for each identifier held, and for holding the very words of a short query."""
    steps = np.zeros(len(row_indexes), dtype=np.float32)
    short = len(query.split(maxsplit=FEW_WORDS)) <= FEW_WORDS
    for term in matches.terms:
        word, matching = term.word, len(term.word.row_indexes)
        # In a sentence, "self-care" and "2023" are plain words.
        exact = word.is_identifier and (short or not re.fullmatch(r"[a-z]+(?:-[a-z]+)+|(?:19|20)\d\d", word.text))
        if (exact and (short or matching <= FEW_WORDS)) or (short and matching == 1):
            steps += term.holds[row_indexes] == 1
    if short and matches.terms:
        steps += np.all([term.holds[row_indexes] == 1 for term in matches.terms], axis=0)
    return steps


def _has_evidence(matches: Matches, found: Signals, row_indexes: RowIndexes) -> Mask:
    by_meaning = matches.meaning[row_indexes] >= MIN_MEANING
    if matches.meaning[row_indexes].max() >= 2 * MIN_MEANING:
        by_meaning |= (found["meaning_heard"] >= 0.5) | (found["meaning_said_before"] >= 0.5)
    evidence: Mask = by_meaning | (found["coverage_nearby"] > 0) | found["on_date"] | found["tells_of_date"]
    return evidence


def _between_0_and_1(score: float) -> float:
    above = (score - SCORE_MIDDLE) / SCORE_SPREAD
    return round(0.5 + math.atan(above) / math.pi, 4)


def _whys(matches: Matches, found: Signals, row_indexes: RowIndexes, rows: RowIndexes) -> Iterator[str]:
    # As lists, since reading an array one item at a time is slow.
    holds = [(term.word.text, term.holds[row_indexes[rows]].tolist()) for term in matches.terms]
    reasons = [(reason, (found[name][rows] >= least).tolist()) for name, (least, reason) in _REASONS.items()]
    for hit in range(len(rows)):
        shared = [word for word, held in holds if held[hit] == 1]
        related = [word for word, held in holds if 0 < held[hit] < 1]
        causes = [f"shares the words {', '.join(shared[:6])}"] if shared else []
        causes += [f"has a word related to {', '.join(related[:3])}"] if related else []
        causes += [reason for reason, applies in reasons if applies[hit]]
        yield "; ".join(causes) or "it, or a message next to it, is loosely related"
