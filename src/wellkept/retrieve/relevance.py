"""Which memories are relevant to a request."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from wellkept.core.kinds import Sensitivity
from wellkept.core.records import Memory
from wellkept.index.corpus import Corpus, Mask, best
from wellkept.models.embedder import Embedder
from wellkept.models.query import WEIGHTS, WITH_VECTORS, WORDS_ALONE, Needs, needs_model
from wellkept.models.vectors import Floats
from wellkept.retrieve.evidence import Evidence, gather
from wellkept.retrieve.passages import SHORT, passages
from wellkept.retrieve.query_subjects import about_another, asks_of_another_relation, named_in, subject_of
from wellkept.retrieve.query_words import capitalised, content_words, corrections, look_up
from wellkept.text.sentences import sentences
from wellkept.text.terms import Trait, in_other_script

OTHER_MODEL = "other_model"  # its cosines count, but the topics are read from words alone
SPARE = 20  # nominees beyond the limit
NEAREST_MISSES = 5
NO_SIGN = "it may apply"
MIN_TOPIC_SCORE = 0.002  # the least that a topic adds to a memory's score to be given as a reason


class Floors(NamedTuple):
    """What a memory's chance of being needed must reach."""

    floor: float
    near_best: float  # as a share of the best memory's
    spare_floor: float  # for a task, where a missed rule costs more than a spare line
    spare_up_to: int  # memories in all
    sensitive_floor: float


class Relevant(NamedTuple):
    memory: Memory
    relevance: float
    why: str
    is_marginal: bool = False  # it may apply to a task, but would not do as an answer


class Passage(NamedTuple):
    """A part of a request, as the models read it."""

    text: str
    vector: bytes | None
    needs: Needs

    @property
    def vectors(self) -> list[bytes | None]:
        """All that the index will be asked about."""
        return [self.vector, *(topic.vector for topic in self.needs.topics)]


class Nomination(NamedTuple):
    """The memories that one passage of a request might be relevant to."""

    request: str
    needs: Needs
    evidence: Evidence
    chances: Floats
    row_indexes: dict[str, int]  # by the memories' ids


@cache
def fitted() -> dict[str, Any]:
    return dict(json.loads((WEIGHTS / "relevance.json").read_text(encoding="utf-8")))


def passages_to_embed(corpus: Corpus, query: str, usable: Mask) -> list[str]:
    """The parts of a request that are worth embedding, with slips of the finger mended."""
    return [_with_typos_corrected(corpus, text, usable) for text in passages(corpus, query, usable)]


def read_passages(embedder: Embedder, texts: Sequence[str]) -> list[Passage]:
    found = []
    for text, embedded in zip(texts, embedder.vectors(texts, as_queries=True), strict=True):
        vector = None if embedder.is_default and in_other_script(text) else embedded
        needs = needs_model(WITH_VECTORS if vector and embedder.is_default else WORDS_ALONE).read(text, vector)
        found.append(Passage(text, vector, needs if len(texts) > 1 else as_a_request(needs)))
    return found


def needs_of(embedder: Embedder, query: str) -> Needs:
    """Of a long prompt its end is read, where a question tends to be."""
    return read_passages(embedder, [query if len(query) <= SHORT else sentences(query)[-1][-SHORT:]])[0].needs


def as_a_request(needs: Needs) -> Needs:
    """A short prompt is the user's own, even if it reads like something pasted."""
    return needs._replace(intents={**needs.intents, "material": 0.0})


def nominate(corpus: Corpus, read: Sequence[Passage], usable: Mask, limit: int, embedder: Embedder) -> list[Nomination]:
    """For each passage, the likeliest memories, and enough beyond `limit` for the caller to weigh."""
    nominations = []
    for passage in read if usable.any() else ():
        understood = ~corpus.mask_of(corpus.unembedded) & (passage.vector is not None)
        if embedder.is_default:
            understood &= ~corpus.having(Trait.OTHER_SCRIPT)
        meaning = embedder.on_default_scale(corpus.similarities(passage.vector)) * understood
        evidence = gather(corpus, passage.text, passage.needs, meaning, usable)
        chances = _chances(evidence, WITH_VECTORS if embedder.is_default else OTHER_MODEL)
        if not understood.all():
            chances = np.where(understood, chances, _chances(evidence, WORDS_ALONE))
        chances = np.maximum(chances, evidence.complete * np.float32(fitted()["bar"]["sensitive_floor"] + 0.01))
        request = passage.text if len(read) == 1 else _with_names(passage.text, [other.text for other in read])
        nominees = {corpus.ids[row]: row for row in _nominees(passage.text, evidence, chances, usable, limit)}
        nominations.append(Nomination(request, passage.needs, evidence, chances, nominees))
    return nominations


def apply_floors(
    nominations: Iterable[Nomination], memories: Mapping[str, Memory]
) -> tuple[list[Relevant], dict[str, str]]:
    """Return the relevant candidates, each with its best score, and why the nearest others are left out."""
    floors = Floors(**fitted()["bar"])
    judged = sorted(
        (verdict for nomination in nominations for verdict in _apply_floors(nomination, memories, floors)),
        key=lambda verdict: (verdict[1], not verdict[0].is_marginal, verdict[0].relevance),
    )
    best_first = list({match.memory.id: (match, passes) for match, passes in judged}.values())
    best_first.sort(key=lambda verdict: (verdict[0].is_marginal, -verdict[0].relevance))
    passed = [match for match, passes in best_first if passes]
    kept = [match for rank, match in enumerate(passed) if rank < floors.spare_up_to or not match.is_marginal]
    left_out = {match.memory.id: "others are likelier to apply" for match in passed[len(kept) :]}
    left_out |= {match.memory.id: match.why for match, passes in best_first if not passes}
    return kept, dict(list(left_out.items())[:NEAREST_MISSES])


def _chances(evidence: Evidence, variant: str) -> Floats:
    weights = fitted()[variant]
    scores = np.array([weights[name] for name in evidence.signals]) @ np.array(list(evidence.signals.values()))
    return np.asarray(1 / (1 + np.exp(-scores)), dtype=np.float32)


def _nominees(text: str, evidence: Evidence, chances: Floats, usable: Mask, limit: int) -> set[int]:
    """The best, and the best for each name, whom many memories about someone else could crowd out."""
    names = capitalised(text)
    named = [matching for word, matching in evidence.related.items() if word.lower() in names or len(word) == 1][:4]
    likely = usable & (chances >= fitted()["bar"]["spare_floor"])
    pools = [likely, *(likely & matching for matching in named)]
    nominees = {row_index for pool in pools for row_index in best(chances, pool, limit + SPARE).tolist()}
    return nominees | set(best(chances, usable, NEAREST_MISSES).tolist())


def _with_names(text: str, others: list[str]) -> str:
    """A passage that names nobody is about those whom the rest of the prompt names."""
    return text if named_in(text, ()).labelled else " ".join([text, *others])


def _with_typos_corrected(corpus: Corpus, text: str, usable: Mask) -> str:
    words = look_up(corpus, content_words(text), usable)
    # A name that is one letter off is someone else's.
    names = capitalised(text)
    mended = corrections(corpus, [word for word in words if word.text not in names], usable)
    for slip, word in mended.items():
        text = re.sub(rf"\b{slip}\b", word.text, text, flags=re.IGNORECASE)
    return text


def _apply_floors(
    nomination: Nomination, loaded: Mapping[str, Memory], floors: Floors
) -> Iterator[tuple[Relevant, bool]]:
    """Each nominee, and whether it passes. One that is about someone else does not, nor one far behind the best."""
    request, needs, evidence, chances, row_indexes = nomination
    memories = {row_index: loaded[id] for id, row_index in row_indexes.items() if id in loaded}
    named = named_in(request, [memory.text for memory in memories.values()])
    is_lookup = needs.intents["lookup"] > 0.5
    kept = {}
    for row_index, memory in memories.items():
        if about_another(memory.text, named) or (is_lookup and asks_of_another_relation(request, memory.text)):
            yield Relevant(memory, float(chances[row_index]), "it is about someone else"), False
        else:
            kept[row_index] = memory
    subjects = {row_index: subject_of(memory.text, named) for row_index, memory in kept.items()}
    order = sorted(kept, key=lambda row_index: chances[row_index])
    leaders = {subjects[row_index]: row_index for row_index in order if subjects[row_index]}
    share = evidence.signals["words"]
    for row_index, memory in kept.items():
        # When a request names several subjects, each has its own best.
        leader = leaders.get(subjects[row_index], order[-1]) if len(leaders) > 1 else order[-1]
        chance = float(chances[row_index])
        is_near = chance >= floors.near_best * chances[leader] or share[row_index] >= max(share[leader], 0.6)
        # A request that is only an identifier asks for what holds it.
        is_near &= not (evidence.complete[leader] and evidence.signals["identifier"][leader] and not share[row_index])
        if memory.sensitivity is not Sensitivity.NORMAL and not (is_near and chance >= floors.sensitive_floor):
            yield Relevant(memory, chance, "it is sensitive, and the request does not plainly call for it"), False
        elif chance >= floors.floor and is_near:
            yield Relevant(memory, chance, _why(evidence, row_index)), True
        elif chance >= floors.spare_floor and needs.intents["work"] > 0.5 and _why(evidence, row_index) != NO_SIGN:
            yield Relevant(memory, chance, _why(evidence, row_index), is_marginal=True), True
        else:
            cause = "others match far better" if chance >= floors.floor else "it is too unlikely to be needed"
            yield Relevant(memory, chance, f"{cause} ({chance:.2f})"), False


def _why(evidence: Evidence, row_index: int) -> str:
    shared = [word.text for word in evidence.words if row_index in word.row_indexes]
    related = [word for word, matching in evidence.related.items() if matching[row_index] and word not in shared]
    meaning = evidence.signals["meaning"][row_index]
    causes = {
        f"shares the words {', '.join(shared[:6])}": shared,
        f"has a word related to {', '.join(related[:3])}": related,
        "on a topic that the request needs": any(
            need[row_index] >= MIN_TOPIC_SCORE for need in evidence.topics.values()
        ),
        f"close in meaning ({meaning:.2f})": meaning >= 0.2,
    }
    return "; ".join(cause for cause, holds in causes.items() if holds) or NO_SIGN
