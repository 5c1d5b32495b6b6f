"""The named signals by which nominated messages are ranked. Each has a value for each nominee."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept.index.corpus import Corpus, Mask, RowIndexes, idf
from wellkept.index.threads import NONE
from wellkept.models.vectors import Floats, cosines, dots, pack
from wellkept.retrieve.matching import RELATED_WORD, Matches, unit_rows
from wellkept.retrieve.question import Question
from wellkept.text.terms import Trait

Signals = dict[str, NDArray[Any]]
REACH = 4  # messages on either side
_DISTANCE = np.abs(np.arange(-REACH, REACH + 1))[:, None]
_FADING = (0.8 ** np.maximum(_DISTANCE - 1, 0)).astype(np.float32)
_FORMS = ("ends_asking", "asks", "first_person", "time", "past", "number", "name", "title", "liking", "cause")
_FORM_BITS = np.array([[Trait[name.upper()].value] for name in _FORMS], dtype=np.int32)
_BEFORE, _AFTER, _NEAR = slice(0, REACH), slice(REACH + 1, None), slice(REACH - 2, REACH + 3)
_JUST_BEFORE, _JUST_AFTER = slice(REACH - 2, REACH), slice(REACH + 1, REACH + 3)


def signals(
    corpus: Corpus, question: Question, matches: Matches, rough: Floats, row_indexes: RowIndexes, usable: Mask
) -> Signals:
    windows = corpus.threads().windows(row_indexes, REACH, usable)
    found = {
        **_words(corpus, matches, windows, usable),
        **_meaning(corpus, matches, rough, windows),
        **_neighbours(corpus, matches, windows),
        **_metadata_signals(corpus, question, matches, row_indexes),
        **_form(corpus, windows),
    }
    # When no stretch of talk has all the question's words, they are a poor guide, and other signals count for more.
    vague = 1 - found["coverage_around"].max()
    return found | {f"{name}_if_vague": vague * found[name] for name in ("meaning", "length")}


def _words(corpus: Corpus, matches: Matches, windows: RowIndexes, usable: Mask) -> Signals:
    """How much of the question's words, by rarity, the message holds, or its surroundings, or its session."""
    row_indexes, present = windows[REACH], windows != NONE
    sessions, count = corpus.session.values, len(corpus.session.codes)
    in_use = int(np.count_nonzero(np.bincount(sessions if usable.all() else sessions[usable])))
    terms = matches.terms
    held = (
        np.array([term.holds.take(windows) for term in terms], dtype=np.float32).reshape(-1, *windows.shape) * present
    )
    loosely, held = np.abs(held[:, _NEAR]), np.maximum(held, 0)
    in_session = np.zeros((len(terms), count), dtype=np.float32)
    for found, term in zip(in_session, terms, strict=True):
        found[sessions.take(term.related)], found[sessions.take(term.word.row_indexes)] = RELATED_WORD, 1
    holders = np.count_nonzero(in_session, axis=1)
    weights = np.array([term.weight for term in terms], dtype=np.float32)
    # Coverage is of the words that some message has.
    asked, known = _shares(weights), _shares(weights * (holders > 0))
    by_session = _shares(np.array([idf(number, in_use) if number else 0 for number in holders.tolist()], np.float32))
    return {
        "words": np.sqrt(matches.words[row_indexes]),
        "related_words": asked @ (loosely[:, 2] * (loosely[:, 2] < 1)),
        "related_nearby": asked @ loosely.max(axis=1),
        "raises_words": known @ (held[:, REACH] * (1 - held[:, _BEFORE].max(axis=1))),
        "coverage_nearby": np.sqrt(known @ held[:, _NEAR].max(axis=1)),
        "coverage_around": known @ held.max(axis=1),
        "coverage_session": by_session @ in_session.take(sessions.take(row_indexes), axis=1),
    }


def _shares(weights: Floats) -> Floats:
    return weights / (float(weights.sum()) + 1e-9)


def _meaning(corpus: Corpus, matches: Matches, rough: Floats, windows: RowIndexes) -> Signals:
    row_indexes = windows[REACH]
    meaning, sessions = matches.meaning[row_indexes], corpus.session.values[row_indexes]
    session_best = np.zeros(len(corpus.session.codes), dtype=np.float32)
    np.maximum.at(session_best, sessions, rough[row_indexes])
    found = {
        "meaning": meaning / max(float(meaning.max()), 0.2),
        "cosine": meaning,
        "session_best": session_best[sessions] - session_best.max(),
    }
    vectors, previous = corpus.vectors_at(row_indexes), corpus.vectors_at(windows[REACH - 1])
    if vectors is None or previous is None or matches.usual is None:
        return found | dict.fromkeys(("typical", "like_the_best", "echoes"), np.zeros(len(row_indexes)))
    leaders = unit_rows(vectors[np.argsort(-rough[row_indexes])[:5]]).mean(axis=0)
    usual, best = pack(np.array([matches.usual, leaders - matches.usual]))
    own_scales = corpus.scales.values.take(row_indexes)
    echoes = dots(vectors, previous) * own_scales * corpus.scales.values.take(windows[REACH - 1])
    return found | {
        "typical": cosines(vectors, usual, own_scales),
        "like_the_best": cosines(vectors, best, own_scales),
        "echoes": echoes * (windows[REACH - 1] != NONE),
    }


def _neighbours(corpus: Corpus, matches: Matches, windows: RowIndexes) -> Signals:
    """By voice and not by position, since people send several messages in a row."""
    present = windows != NONE
    speakers, roles = corpus.speaker.values.take(windows), corpus.state.values.take(windows)
    same = (speakers == speakers[REACH]) & (roles == roles[REACH])
    other = present & ~same
    asks = other & (corpus.traits.values.take(windows) & Trait.ASKS.value > 0)
    meaning = np.maximum(matches.meaning.take(windows), 0) * present
    faded = np.array([matches.words.take(windows) * present, meaning / max(meaning.max(), 0.2)]) * _FADING
    parts = {
        "asked": (asks, _JUST_BEFORE),
        "heard": (other, _JUST_BEFORE),
        "said_before": (same, _BEFORE),
        "in_reply": (other, _JUST_AFTER),
        "said_after": (same, _AFTER),
    }
    best = {part: (faded[:, where] * voices[where]).max(axis=1) for part, (voices, where) in parts.items()}
    found = {f"{name}_{part}": best[part][at] for at, name in enumerate(("words", "meaning")) for part in parts}
    return found | {"answers": asks[REACH - 1], "draws_question": asks[REACH + 1]}


def _metadata_signals(corpus: Corpus, question: Question, matches: Matches, row_indexes: RowIndexes) -> Signals:
    traits = corpus.traits.values[row_indexes]
    tells_time = traits & Trait.TIME.value > 0
    return {
        "speaker": matches.speaker[row_indexes],
        "on_date": matches.on_date[row_indexes],
        "soon_after_date": matches.soon_after[row_indexes],
        "tells_when": tells_time & question.asks_when,
        "tells_of_date": tells_time & (matches.on_date | matches.soon_after)[row_indexes],
        "answer_form": traits & question.form > 0,
    }


def _form(corpus: Corpus, windows: RowIndexes) -> Signals:
    traits = corpus.traits.values[windows[REACH]]
    lengths = np.log1p(np.minimum(corpus.lengths.values[windows], 60) * (windows != NONE), dtype=np.float32)
    return {
        "length": lengths[REACH],
        "opens_session": (windows[_BEFORE] == NONE).mean(axis=0),
        "closes_session": (windows[_AFTER] == NONE).mean(axis=0),
        "length_after": lengths[REACH + 1],
        **dict(zip(_FORMS, traits & _FORM_BITS > 0, strict=True)),
    }
