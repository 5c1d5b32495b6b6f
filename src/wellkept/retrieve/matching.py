"""How every message matches a question by itself, and which of them deserve a closer look."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wellkept.index.corpus import Corpus, Mask, RowIndexes, best, idf
from wellkept.index.threads import NONE
from wellkept.models.embedder import Embedder
from wellkept.models.vectors import Bytes, Floats, pack, scales, unpack
from wellkept.retrieve.associations import associations
from wellkept.retrieve.query_words import Word, content_words, corrections, look_up
from wellkept.retrieve.question import Question
from wellkept.retrieve.synonyms import synonyms
from wellkept.text.terms import Trait, in_other_script, stem, term_code

DAY = 86_400_000_000  # microseconds
SEEDS = 90  # messages that are looked at closely, with their neighbours
SAMPLE = 128  # messages from which the mean vector is taken
CENTRING = 0.5
RELATED_WORD = 0.6  # of the word itself
_ENDINGS = ("i", "e", "er", "or", "ist", "ship", "al", "ion", "at", "hood")


class Term(NamedTuple):
    word: Word
    weight: float
    related: RowIndexes  # the messages that hold another form of the word, a synonym or an instance
    holds: Floats  # for each message: 1 for the word, less for a related one, and below 0 for a mere associate


@dataclass
class Matches:
    """The arrays have an entry for each message."""

    terms: list[Term]
    words: Floats  # BM25, as a share of the best
    meaning: Floats
    usual: Floats | None  # the scope's mean vector
    has_meaning: bool
    speaker: Floats
    on_date: Mask
    soon_after: Mask  # "yesterday I ..." is said after the day that it tells of


class Meaning(NamedTuple):
    vector: bytes | None
    embedder: Embedder


def embed_question(embedder: Embedder, question: Question) -> Meaning:
    readable = not (embedder.is_default and in_other_script(question.topic))
    return Meaning(embedder.vectors([question.as_said], as_queries=True)[0] if readable else None, embedder)


def match(corpus: Corpus, question: Question, asked: Meaning, usable: Mask) -> Matches:
    terms, words = _by_words(corpus, question.topic, usable)
    vector = asked.vector
    usual = None if vector is None else _mean_vector(corpus, usable)
    if vector is not None and usual is not None and asked.embedder.is_default:
        # What the question shares with all the talk in this scope does not tell one message from another.
        [vector] = pack(unit_rows(unpack(vector)[None]) - CENTRING * usual)
    meaning = asked.embedder.on_default_scale(corpus.similarities(vector)) * usable
    if asked.embedder.is_default:  # it says nothing of texts in other scripts
        meaning *= ~corpus.having(Trait.OTHER_SCRIPT)
    speaker = np.zeros(len(corpus), dtype=np.float32)
    for order, name in enumerate(question.speakers):
        speaker[corpus.speaker.among([name])] = 0.6 if order else 1
    at = corpus.at.values
    on_date, soon_after = np.zeros((2, len(corpus)), dtype=bool)
    for first, last in question.spans:
        on_date |= (at >= first) & (at <= last)
        soon_after |= (at > last) & (at <= last + min(8 * DAY + (last - first) // 2, 31 * DAY))
    return Matches(terms, words, meaning, usual, vector is not None, speaker, on_date, soon_after & ~on_date)


def first_scores(matches: Matches) -> Floats:
    timely = matches.on_date | matches.soon_after
    scores: Floats = 0.5 * matches.words + matches.meaning + 0.15 * matches.speaker + np.float32(0.3) * timely
    return scores


def nominate(corpus: Corpus, matches: Matches, scores: Floats, usable: Mask, limit: int) -> RowIndexes:
    """The best by a rough score, every holder of a rare word, and the messages next to the best."""
    some = (matches.words > 0) | (matches.meaning > 0) | matches.on_date | matches.soon_after
    seeds = best(scores, usable & some, SEEDS + limit)
    rare = [term.word.row_indexes for term in matches.terms if len(term.word.row_indexes) <= 3]
    beside = corpus.threads().windows(seeds[: SEEDS // 3], 2, usable).ravel()
    return distinct(np.concatenate([seeds, beside[beside != NONE], *rare]))


def distinct(row_indexes: RowIndexes) -> RowIndexes:
    ordered = np.sort(row_indexes)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def unit_rows(vectors: Bytes) -> Floats:
    return vectors * scales(vectors)[:, None]


def _by_words(corpus: Corpus, topic: str, usable: Mask) -> tuple[list[Term], Floats]:
    found = look_up(corpus, content_words(topic), usable)
    mended = corrections(corpus, found, usable)
    total, mean_length = int(np.count_nonzero(usable)), corpus.mean_length(usable)
    words = [mended.get(word.text, word) for word in found]
    held = associations(corpus, [word.code for word in words])
    held *= -1
    terms, scores = [], np.zeros(len(corpus), dtype=np.float32)
    for word, holds in zip(words, held, strict=True):
        related, _ = corpus.postings_for(_related_codes(word), usable)
        if len(related):
            scores[related] += RELATED_WORD * idf(min(len(related) + len(word.row_indexes), total), total)
        weight = idf(len(word.row_indexes) or len(related) or min(3, total), total)
        scores[word.row_indexes] += weight * corpus.saturation(word.row_indexes, word.counts, mean_length)
        holds[related], holds[word.row_indexes] = RELATED_WORD, 1
        terms.append(Term(word, weight, related, holds))
    return terms, scores / max(float(scores.max()), 1e-9)


def _related_codes(word: Word) -> list[int]:
    """The stemmer leaves "injury" and "injured", or "mentor" and "mentorship", apart."""
    root = stem(word.text)
    forms = [root + ending for ending in _ENDINGS] + [root.removesuffix(ending) for ending in _ENDINGS]
    others = [term_code(form) for form in forms if form != root and min(len(form), len(root)) > 4]
    return others + synonyms().of.get(word.code, [])


def _mean_vector(corpus: Corpus, usable: Mask) -> Floats | None:
    """Return the mean vector, shrunk for a small corpus, whose mean is mostly the very message that is sought."""
    row_indexes = np.flatnonzero(usable)
    chosen = row_indexes[:: len(row_indexes) // SAMPLE + 1]
    sample = corpus.vectors_at(chosen)
    if sample is None:
        return None
    mean: Floats = corpus.scales.values[chosen] @ sample.astype(np.float32) / np.float32(len(sample) + 20)
    return mean
