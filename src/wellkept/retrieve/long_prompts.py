"""The few parts of a long prompt that are worth the embedder's time."""

import math
import re

from wellkept.index.corpus import Corpus, Mask
from wellkept.models.query import WORDS_ALONE, needs_model
from wellkept.retrieve.query_words import is_light
from wellkept.retrieve.related_words import synonyms
from wellkept.text.sentences import sentences
from wellkept.text.terms import stem, term_code

SHORT = 320  # characters; a request up to this long is read whole
PART = 160  # characters; a longer sentence is cut between words
MAX_PARTS = 4
MIN_PULL, TOPIC_WORD = 0.3, 1.5  # of a word that calls for a topic, and its worth beside a shared word's rarity
_WORD = re.compile(r"\w{2,40}")


def parts_to_read(corpus: Corpus, prompt: str, usable: Mask) -> list[str]:
    """Its first and last sentence, where a request tends to be, and those whose words point most to some memory."""
    if len(prompt) <= SHORT:
        return [prompt]
    pieces = list(dict.fromkeys(piece for sentence in sentences(prompt) for piece in _cut(sentence)))
    if len(pieces) <= MAX_PARTS + 2:
        return pieces
    pointers = _signal_words(corpus, set(_WORD.findall(prompt.lower())), usable)
    held = [pointers.keys() & _WORD.findall(piece.lower()) for piece in pieces]
    spread = dict.fromkeys(pointers, 0)
    for held_words in held:
        for word in held_words:
            spread[word] += 1
    # A word that runs through the whole prompt does not single out a sentence.
    promise = [sum(pointers[word] / spread[word] for word in held_words) for held_words in held]
    ranked = sorted(range(len(pieces)), key=lambda position: -promise[position])[:MAX_PARTS]
    return list(dict.fromkeys([pieces[0], pieces[-1], *(pieces[position] for position in ranked if promise[position])]))


def _cut(sentence: str) -> list[str]:
    if len(sentence) <= PART:
        return [sentence]
    return re.findall(rf"\S.{{0,{PART}}}(?!\S)|\S{{1,{PART // 3}}}", sentence)


def _signal_words(corpus: Corpus, words: set[str], usable: Mask) -> dict[str, float]:
    """The words that lead to a memory, by themselves or through a topic, each with how sharply it does."""
    codes = {word: term_code(stem(word)) for word in words if not is_light(word)}
    present, total = set(codes.values()), int(usable.sum())
    leads = [([code], [code], 1.0) for code in corpus.postings.known(list(present))]
    leads += [([code], synonyms()[code], 0.7) for code in present.intersection(synonyms())]
    weights = {
        code: TOPIC_WORD * pull
        for code, pull in zip(present, needs_model(WORDS_ALONE).pull(list(present)), strict=True)
        if pull >= MIN_PULL
    }
    for asking, answers, strength in leads:
        if matching := len(set(corpus.holders(answers, usable)[0].tolist())):
            for code in asking:
                weights[code] = max(weights.get(code, 0), strength * math.log((total + 1) / (matching + 0.5)))
    return {word: weights[code] for word, code in codes.items() if code in weights}
