"""The words of a query that are worth looking for, and the records that hold them."""

import re
from collections.abc import Iterable
from string import ascii_lowercase

from wellkept.index.corpus import Corpus, Mask
from wellkept.retrieve.related_words import is_known_word, listed_words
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
_PLAIN = re.compile(r"\d+(?:st|nd|rd|th|s|am|pm)|(?:19|20)\d\d|[a-z]{2,}(?:-[a-z]+)+")  # "3rd", "2023", "self-care"
MAX_WORDS = 64
MAX_CORRECTED, MENDED = 3, 600  # words, among so many characters
_PLAIN_WORD = re.compile(r"(?<![\w./-])[a-z]{4,20}(?![\w/-]|\.\w)")


def is_identifier(word: str) -> bool:
    """Such as `E4417`, `user_id` or `c++`."""
    return not word.isalpha() and bool(_IDENTIFIER.search(word)) and not _PLAIN.fullmatch(word)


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


def look_up(corpus: Corpus, wanted: Iterable[str], usable: Mask) -> dict[int, str]:
    """The words by their codes. Of very many, the rarest that some record holds."""
    by_code = {term_code(stem(word)): word for word in wanted}
    if len(by_code) <= MAX_WORDS:
        return by_code
    counts = dict(zip(by_code, corpus.frequencies(list(by_code), usable).tolist(), strict=True))
    return {code: by_code[code] for code in sorted(filter(counts.get, counts), key=counts.__getitem__)[:MAX_WORDS]}


def with_slips_mended(corpus: Corpus, text: str, usable: Mask) -> str:
    """A capitalised word stays, since a name that is one letter off is someone else's."""
    candidates = set(_PLAIN_WORD.findall(text[:MENDED]))
    codes = {
        word: code for word in candidates if not is_light(word) and not is_known_word(code := term_code(stem(word)))
    }
    counts = corpus.frequencies(list(codes.values()), usable).tolist() if codes else []
    unknown = [word for word, count in zip(codes, counts, strict=True) if not count]
    for word in sorted(unknown, key=lambda word: (-len(word), word))[:MAX_CORRECTED]:
        text = re.sub(rf"\b{word}\b", _correction(corpus, word, usable) or word, text)
    return text


def _correction(corpus: Corpus, word: str, usable: Mask) -> str | None:
    """The commonest known word that is one slip away."""
    slips = _typos_of(word)
    by_code = dict(zip(map(term_code, reversed(stems(slips))), reversed(slips), strict=True))
    known = sorted({*corpus.postings.known(list(by_code)), *listed_words().intersection(by_code)})
    counts = dict(zip(known, corpus.frequencies(known, usable).tolist(), strict=True))
    options = [code for code in known if counts[code] or code in listed_words()]
    return by_code[max(options, key=counts.__getitem__)] if options else None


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
