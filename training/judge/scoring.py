"""Calibrate the thresholds, and score the exported models as the product runs them."""

import json
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import corpus
from markup import EARLIER_TURNS, STATEMENTS

from wellkept.models.encoder import models, reader, relater, statements
from wellkept.models.protocol import Pair, Relation, Stance, Turn, Utterance

AT = datetime(2030, 1, 7, 12, tzinfo=UTC)
RELATION_OF = {
    "same": Relation.SAME,
    "replaces": Relation.REPLACES,
    "clashes": Relation.CLASHES,
    "both": Relation.COMPATIBLE,
}
# These are policy, and are not fitted: a flag counts at even odds, privacy sooner, and what removes a memory later.
STARTING = models.Thresholds(
    keep=0.7, keep_personal=0.6, keep_short=0.8, keep_answer=0.7, hedged=0.5, passing=0.7, retract=0.7, personal=0.6,
    sensitive=0.4, corrects=0.25, change=0.2, link=0.4, same=0.8, replaces=0.8, opposed=0.35,
    opposed_far=0.7, corrected=0.3,
)  # fmt: skip
# What each fitted threshold may cost on the calibration part.
MOST_JUNK, MOST_CHAT_JUNK, MOST_MERGED, MOST_LOST = 0.01, 0.115, 0.003, 0.01
GRID = [step / 100 for step in range(80, 99)]


def share(hits) -> float | None:
    listed = list(hits)
    return round(mean(listed), 3) if listed else None


class Messages:
    """Labelled messages with the reader's spans, which do not depend on the thresholds."""

    def __init__(self, weights: Path, conversations):
        self.turns = [turns[-1] for turns in conversations]
        self.utterances = [
            Utterance(
                turns[-1].text,
                AT,
                None,
                tuple(Turn(turn.text, turn.role == "user") for turn in turns[-2::-1][:EARLIER_TURNS]),
            )
            for turns in conversations
        ]
        scored = reader.score_messages(models.model(weights, "reader"), self.utterances)
        self.spans = [scores.spans() if scores else [] for scores in scored]

    def judged(self, least):
        found = zip(self.turns, self.utterances, self.spans, strict=True)
        return [(turn, statements.found_in(utterance, spans, least)) for turn, utterance, spans in found]

    def figures(self, least) -> dict:
        judged = [(expected(turn), {candidate.stance for candidate in found}) for turn, found in self.judged(least)]
        figures = {
            "messages": len(judged),
            "kept": share(Stance.ASSERTED in stances for wanted, stances in judged if wanted == "keep"),
            "asked": share(stances == {Stance.HEDGED} for wanted, stances in judged if wanted == "ask"),
            "junk": share(Stance.ASSERTED in stances for wanted, stances in judged if wanted == "nothing"),
            "needless": share(Stance.HEDGED in stances for wanted, stances in judged if wanted == "nothing"),
        }
        return {name: figure for name, figure in figures.items() if figure is not None}


def expected(turn) -> str:
    lasting = [span for span in turn.spans if span.tag in (*STATEMENTS, "noted") and span.tag not in ("now", "guess")]
    if not lasting or any(span.tag == "it" and not span.quote for span in turn.spans):
        return "nothing"
    return "ask" if all("maybe" in span.flags for span in lasting) else "keep"


class Pairs:
    def __init__(self, weights: Path, groups):
        labelled = [pair for group in groups for pair in group]
        self.labels = [RELATION_OF[pair.label] for pair in labelled]
        self.pairs = [Pair(pair.first, pair.then) for pair in labelled]
        self.scores = relater.score_pairs(models.model(weights, "relater"), self.pairs)

    def figures(self, least) -> dict:
        found = (
            relater.comparison_of(pair, scores, least).relation
            for pair, scores in zip(self.pairs, self.scores, strict=True)
        )
        judged = list(zip(self.labels, found, strict=True))
        opposed = (Relation.REPLACES, Relation.CLASHES)
        return {
            "pairs": len(judged),
            "right": share(label is relation for label, relation in judged),
            "noticed": share(relation in opposed for label, relation in judged if label in opposed),
            "superseded wrongly": share(
                (label, relation) == (Relation.COMPATIBLE, Relation.REPLACES) for label, relation in judged
            ),
            "merged wrongly": share(relation is Relation.SAME and label is not relation for label, relation in judged),
        }


def parts(weights: Path, public: Path | None, part: str) -> dict:
    own = {
        name: corpus.up_to_each_user_turn(corpus.conversations(part, pattern))
        for name, pattern in (("all", "*"), ("coding", "coding-*"))
    }
    return {
        "messages": Messages(weights, own["all"]),
        "coding prompts": Messages(weights, own["coding"]),
        "public requests": Messages(weights, corpus.public_requests(public, part)),
        "public chat": Messages(weights, corpus.chat_turns(public, part)),
        "pairs": Pairs(weights, corpus.pair_groups(part)),
    }


def calibrate(weights: Path, public: Path | None) -> None:
    """Set each fitted threshold as low as its cost allows, and write them all beside the weights."""
    sets, least = parts(weights, public, corpus.CALIBRATE), STARTING
    for name, on, figure, most in (
        ("keep_personal", "public chat", "junk", MOST_CHAT_JUNK),
        ("keep", "public requests", "junk", MOST_JUNK),
        ("same", "pairs", "merged wrongly", MOST_MERGED),
        ("replaces", "pairs", "superseded wrongly", MOST_LOST),
    ):
        if figure in sets[on].figures(least):
            costs = ((value, sets[on].figures(least._replace(**{name: value}))[figure]) for value in GRID)
            least = least._replace(**{name: next((value for value, cost in costs if cost <= most), GRID[-1])})
    (weights / "thresholds.json").write_text(json.dumps(least._asdict(), indent=1) + "\n", encoding="utf-8")


def score(weights: Path, public: Path | None, part: str = corpus.HELD_OUT) -> dict:
    least = models.thresholds(weights)
    return {name: examples.figures(least) for name, examples in parts(weights, public, part).items()}
