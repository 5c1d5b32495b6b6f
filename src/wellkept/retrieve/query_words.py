"""The words of a query that are worth looking for, and the records that hold them."""

import re
from collections.abc import Iterable
from string import ascii_lowercase
from typing import NamedTuple

from wellkept.index.corpus import Corpus, Mask, RowIndexes
from wellkept.retrieve.associations import is_english
from wellkept.retrieve.synonyms import synonyms
from wellkept.text.scanning import word_set
from wellkept.text.terms import is_stop_word, is_unspaced, stem, stems, term_code, words

# They frame a request, and say nothing of its subject.
LIGHT = word_set(
    "about after again all also am any anything before best but can could create else get getting give going good "
    "got great hello help here hi if into just kind know let like likely look looking looks make many may mention "
    "mentioned might more most much need new no not now off ok okay one only other our out please really recommend "
    "recommendations remember remind set should show so some something suggest suggestions sure tell than thank "
    "thanks then there these thing things think those too type up us use used uses using very want way well whats "
    "wich will would write yes "
    "и в во на не что как я ты мы вы он она с со у к по за из о об а но это мои моя мое меня мне какои какая какое "
    "какие где когда кто для ли "
    "el la los las de del que en un una es mi le les des du et est je mon ma der die das und ist ich mein meine"
)
_LIGHT_CHARACTERS = frozenset(
    "的了是我你他她们在有吗呢吧什么怎样哪个一这那和请私何는은이가을를의에나내제저요다니습입까뭐"
)
_IDENTIFIER = re.compile(r"\w[-_./:@]\w|[+#]$|[a-z]\d|\d[a-z]|\d{3}|^_")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th|s|am|pm)")
MAX_WORDS = 64
MAX_CORRECTED = 3


class Word(NamedTuple):
    text: str
    code: int
    row_indexes: RowIndexes  # the usable records that hold it
    counts: RowIndexes

    @property
    def is_identifier(self) -> bool:
        """Such as `E4417`, `user_id` or `c++`."""
        return bool(_IDENTIFIER.search(self.text)) and not _ORDINAL.fullmatch(self.text)


def content_words(text: str) -> list[str]:
    """Each once, without the words that only frame a request, unless there are no others."""
    meaningful = [word for word in dict.fromkeys(words(text)) if not is_stop_word(word)]
    return [word for word in meaningful if not is_light(word)] or meaningful


def capitalised(text: str) -> set[str]:
    """The words that may be names, in lower case."""
    return {name.lower() for name in re.findall(r"(?<=\w )[A-Z][a-z]*\b", text) if not name.endswith("day")}


def is_light(word: str) -> bool:
    if is_unspaced(word):
        return all(character in _LIGHT_CHARACTERS or "ぁ" <= character <= "ゟ" for character in word)
    return word in LIGHT or is_stop_word(word)


def look_up(corpus: Corpus, wanted: Iterable[str], usable: Mask) -> list[Word]:
    """Of very many words, the rarest that some record holds."""
    by_code = {term_code(stem(word)): word for word in wanted}
    codes = list(by_code) if len(by_code) <= MAX_WORDS else corpus.postings.known(list(by_code))
    found = [Word(by_code[code], code, *corpus.postings_for([code], usable)) for code in codes]
    if len(by_code) <= MAX_WORDS:
        return found
    return sorted((word for word in found if len(word.row_indexes)), key=lambda word: len(word.row_indexes))[:MAX_WORDS]


def corrections(corpus: Corpus, found: Iterable[Word], usable: Mask) -> dict[str, Word]:
    """For words that nothing holds, a known word that is one slip of the finger away."""
    unknown = [
        word.text
        for word in found
        if not len(word.row_indexes) and re.fullmatch("[a-z]{4,20}", word.text) and not is_known_word(word.code)
    ]
    mended = {}
    for word in sorted(unknown, key=len, reverse=True)[:MAX_CORRECTED]:
        slips = _typos_of(word)
        by_code = dict(zip(map(term_code, reversed(stems(slips))), reversed(slips), strict=True))
        known = {*corpus.postings.known(list(by_code)), *synonyms().vocabulary.intersection(by_code)}
        options = [Word(by_code[code], code, *corpus.postings_for([code], usable)) for code in sorted(known)]
        if options := [option for option in options if len(option.row_indexes) or option.code in synonyms().vocabulary]:
            mended[word] = max(options, key=lambda option: len(option.row_indexes))
    return mended


def is_known_word(code: int) -> bool:
    return is_english(code) or code in synonyms().vocabulary


def _typos_of(word: str) -> list[str]:
    """Two letters swapped, or one added, missed or changed. Nobody slips on the first."""
    cuts = [(word[:cut], word[cut:]) for cut in range(1, len(word))]
    slips = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-1]]
    if len(word) > 4:
        slips += [head + tail[1:] for head, tail in cuts]
        slips += [head + letter + tail for head, tail in cuts for letter in ascii_lowercase]
    if len(word) > 5:
        slips += [head + vowel + tail[1:] for head, tail in cuts if tail[0] in "aeiou" for vowel in "aeiou"]
    return slips
