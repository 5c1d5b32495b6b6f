"""The one ranker, of memories and of the history's passages: match, nominate, compute features, weigh."""

import json
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from wellkept.core.kinds import Role
from wellkept.index.corpus import Corpus, Mask, RowIndexes, best
from wellkept.index.threads import NONE
from wellkept.models.embedder import Embedder
from wellkept.models.query import Needs, standing_model
from wellkept.models.vectors import Floats
from wellkept.retrieve.features import FEW, REACH, Features
from wellkept.retrieve.matching import match
from wellkept.retrieve.query import Query
from wellkept.retrieve.related_words import EXACT, SYNONYM

Table = Literal["memories", "messages"]
WEIGHTS = Path(__file__).with_name("weights.json")
SPARE = {"memories": 40, "messages": 80}  # nominees beyond the limit
SEEDS = 20  # the best passages, whose neighbours and sessions are nominated too
# A feature has a weight for any query, and one more for each of these kinds, which counts by the kind's probability.
KINDS = {
    "question": ("lookup", "past", "recap", "upcoming", "overview", "profile"),
    "work": ("work",),
    "advice": ("advice",),
    "other": ("other",),
    "material": ("material",),
}
# A feature is given as a reason when it reaches the value beside it.
_REASONS = {
    "need": (0.045, "on a topic that the request needs"),
    "meaning": (0.25, "close in meaning"),
    "standing": (0.5, "it reads like something meant to last"),
    "speaker": (0.5, "said by the person named"),
    "date": (0.5, "said at the time named, or soon after"),
    "answers": (0.5, "answers a question that matches"),
    "words_nearby": (0.6, "the conversation around it matches"),
}
NO_SIGN = "it is loosely related"


class Ranking(NamedTuple):
    table: Table
    features: Features
    scores: Floats  # for each nominee, the log of the odds that it is needed

    def reasons(self, chosen: RowIndexes) -> list[str]:
        """In words, for those of the nominees."""
        features, names = self.features, _weights(self.table)[0]
        # As lists, since reading an array one item at a time is slow.
        words, held = features.matches.words, features.held.take(chosen, axis=1).T.tolist()
        others = [
            (reason, (getattr(features, name).take(chosen) >= least).tolist())
            for name, (least, reason) in _REASONS.items()
            if name in names
        ]
        found = []
        for hit, strengths in enumerate(held):
            shared = [word for word, strength in zip(words, strengths, strict=True) if strength == EXACT]
            related = [word for word, strength in zip(words, strengths, strict=True) if strength == SYNONYM]
            causes = [f"shares the words {', '.join(shared[:6])}"] if shared else []
            causes += [f"has a word related to {', '.join(related[:3])}"] if related else []
            found.append("; ".join(causes + [reason for reason, applies in others if applies[hit]]) or NO_SIGN)
        return found


def rank(table: Table, corpus: Corpus, query: Query, usable: Mask, limit: int, embedder: Embedder) -> Ranking:
    """Some passage must be usable."""
    features = nominate(table, corpus, query, usable, limit, embedder)
    names, weights = _weights(table)
    values = np.array([getattr(features, name) for name in names], dtype=np.float32)
    return Ranking(table, features, weights @ kinds_of(query.needs) @ values)


def nominate(table: Table, corpus: Corpus, query: Query, usable: Mask, limit: int, embedder: Embedder) -> Features:
    """The best by a rough score and every holder of a rare word; of the history, also what was said near the best."""
    matches, count = match(corpus, query, usable, embedder), limit + SPARE[table]
    rough = matches.meaning + 0.6 * matches.bm25 + 0.15 * matches.speaker + 0.3 * matches.date
    is_nominee = (matches.held[matches.frequencies <= FEW] == EXACT).any(axis=0)
    standing = np.zeros(len(corpus), dtype=np.float32)
    if table == "memories":
        promise = rough + matches.need + 0.3 * (matches.held == SYNONYM).any(axis=0)
    else:
        by_user = corpus.state.among([Role.USER])
        promise = rough + np.float32(0.1) * by_user
        if embedder.is_default and not query.is_search:
            standing = standing_model().chances(corpus.similarities(standing_model().vector)) * by_user
            promise += standing * (0.3 + 2 * matches.need)
        seeds, threads, sessions = best(rough, usable, SEEDS), corpus.threads(), corpus.session.values
        beside = threads.windows(seeds, REACH, usable)
        is_nominee[beside[beside != NONE]] = True
        by_session = np.full(len(corpus.session.codes), rough[seeds[-1]] / 2)
        np.maximum.at(by_session, sessions[seeds], rough[seeds] / 2)
        by_exchange = np.zeros(len(corpus), dtype=np.float32)
        by_exchange[threads.exchange.values[seeds]] = 0.15
        promise += by_session.take(sessions) + by_exchange.take(threads.exchange.values)
    is_nominee[best(promise, usable, count)] = True
    return Features(corpus, query, matches, rough, standing, np.flatnonzero(is_nominee), usable)


def kinds_of(needs: Needs) -> Floats:
    return np.array([1, *(needs.chance(*intents) for intents in KINDS.values())], dtype=np.float32)


def chances(scores: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-scores.clip(-30, 30))), dtype=np.float32)


@cache
def _weights(table: Table) -> tuple[list[str], Floats]:
    weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))[table]
    return list(weights), np.array(list(weights.values()), dtype=np.float32)
