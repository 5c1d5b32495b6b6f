"""What speaks for each memory, for one passage of a request. `training/relevance` weighs these signals."""

import re
from typing import NamedTuple

import numpy as np

from wellkept.index.corpus import Corpus, Mask, idf
from wellkept.models.query import Needs, Topic
from wellkept.models.vectors import Floats
from wellkept.retrieve.associations import associations
from wellkept.retrieve.query_words import Word, capitalised, content_words, is_light, look_up
from wellkept.retrieve.synonyms import synonyms
from wellkept.text.terms import Trait, is_unspaced

RELATED_WORD = 0.9  # of the word itself
ENOUGH_WORDS = 4  # a longer request is not held against a memory
MAX_ASSOCIATED = 12  # words of a request
ASSOCIATED = 0.4  # the strength from which an associate may stand for a word
_MINE = re.compile(r"\bmy (\w+)")


class Evidence(NamedTuple):
    """The arrays have an entry for each memory."""

    words: list[Word]
    related: dict[str, Mask]  # for a word, the memories that hold it or a related one
    topics: dict[str, Floats]  # how much each topic that is needed speaks for a memory
    complete: Mask  # it holds every word
    signals: dict[str, Floats]


def gather(corpus: Corpus, text: str, needs: Needs, meaning: Floats, usable: Mask) -> Evidence:
    """`meaning` holds the cosines, on the default embedder's scale."""
    words = look_up(corpus, content_words(text), usable)
    related = {word.text: _holding(corpus, [word.code, *synonyms().of.get(word.code, ())], usable) for word in words}
    leading = {word.text: word.code for word in words[:MAX_ASSOCIATED]}
    associated = dict(zip(leading, associations(corpus, list(leading.values())), strict=True))
    topics = {topic.name: topic.strength * _about(corpus, topic) for topic in needs.topics}
    share, complete = _share(words, related, usable)
    none = np.zeros(len(corpus), dtype=np.float32)
    need = np.sqrt(sum(topics.values(), none))
    covers = {word: related[word] | (associated.get(word, none) > ASSOCIATED) for word in related}
    mine = related.keys() & set(_MINE.findall(text.lower()))
    first_person = corpus.having(Trait.FIRST_PERSON)
    plain = {"meaning": meaning, "need": need, "words": share, "bias": none + 1}
    signals = {
        **plain,
        "close_meaning": (meaning - 0.45).clip(0),
        "strong_need": need**2,
        "need_and_meaning": need * meaning,
        "most_words": (share - 0.5).clip(0),
        "behind_in_meaning": (meaning * usable).max() - meaning,
        "behind_in_need": (need * usable).max() - need,
        "associated_word": np.maximum.reduce([none, *(associated[word] * ~related[word] for word in associated)]),
        "identifier": _identifiers(words, none.copy()),
        "own_thing": sum((related[thing] & first_person for thing in mine), none),
        "impersonal_if_mine": ~first_person * np.float32(bool(mine) * _asks(needs)),
        "liking_if_advice": corpus.having(Trait.LIKING) * np.float32(needs.intents["advice"]),
        "first_person_if_work": first_person * np.float32(needs.intents["work"]),
        **{
            f"{name}_if_lookup": penalty * np.float32(_asks(needs))
            for name, penalty in _penalties(text, covers, none).items()
        },
    }
    intents = {"work": needs.intents["work"], "advice": needs.intents["advice"], "lookup": _asks(needs)}
    intents |= {"other": needs.intents["other"], "material": needs.intents["material"]}
    signals |= {
        f"{name}_if_{intent}": plain[name] * np.float32(intents[intent]) for intent in intents for name in plain
    }
    return Evidence(words, related, topics, complete, signals)


def _asks(needs: Needs) -> float:
    return needs.intents["lookup"] + needs.intents["past"]


def _about(corpus: Corpus, topic: Topic) -> Floats:
    """How plainly each memory is about the topic, from 0 to 1."""
    row_indexes, which = corpus.postings.find(topic.codes)
    by_words = np.bincount(row_indexes, topic.code_weights[which], len(corpus)) / np.sqrt(corpus.lengths.values.clip(1))
    scores = by_words + topic.vector_weight * corpus.similarities(topic.vector)
    return np.asarray(scores.clip(0, 1) ** 2, dtype=np.float32)


def _holding(corpus: Corpus, codes: list[int], usable: Mask) -> Mask:
    mask = np.zeros(len(corpus), dtype=bool)
    mask[corpus.postings.occurrences(codes)] = True
    return mask & usable


def _share(words: list[Word], related: dict[str, Mask], usable: Mask) -> tuple[Floats, Mask]:
    """How much of the request each memory holds, rare words counting for more; and which hold every word."""
    total = int(np.count_nonzero(usable))
    held, count = np.zeros(len(usable), dtype=np.float32), np.zeros(len(usable), dtype=np.int16)
    whole = 0.0
    for word in words:
        weight = 0.3 + 0.7 * idf(max(len(word.row_indexes), 1), total) / idf(1, total)
        if is_unspaced(word.text):
            # Most pairs of characters straddle two words, so one that nothing holds says little.
            weight *= (0.5 if len(word.text) == 1 else 1) * (1 if len(word.row_indexes) else 0.3)
        held += related[word.text] * np.float32(RELATED_WORD * weight)
        held[word.row_indexes] += (1 - RELATED_WORD) * weight
        count[word.row_indexes] += 1
        whole += weight
    if len(words) > 1 and all(is_light(word.text) for word in words):
        whole *= 2
    share = held / np.maximum(held, min(whole, ENOUGH_WORDS) or 1)
    return share.astype(np.float32), count == max(len(words), 1)


def _identifiers(words: list[Word], scores: Floats) -> Floats:
    for word in words:
        if word.is_identifier and len(word.row_indexes) and not re.fullmatch(r"[a-z]+(?:-[a-z]+)+", word.text):
            scores[word.row_indexes] += len(word.row_indexes) ** -0.5
    return scores.clip(0, 1)


def _penalties(question: str, covers: dict[str, Mask], none: Floats) -> dict[str, Floats]:
    """The ways in which a memory can be near a question, and yet not answer it."""
    names = capitalised(question)
    named = sum((holds for word, holds in covers.items() if word.lower() in names), none) > 0
    others = [holds for word, holds in covers.items() if word.lower() not in names]
    return {
        "name_alone": none + (named & (sum(others, none) == 0) & bool(others)),
        "missing_words": sum((~holds for holds in covers.values()), none) / max(len(covers), 1),
    }
