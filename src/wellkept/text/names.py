"""Finding a name in text, and only that name."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from wellkept.text.scripts import UNSPACED
from wellkept.text.terms import normalize

_SEPARATOR = r"[\s_\-\u2010-\u2015]+"
_SEPARATORS = re.compile(_SEPARATOR)
_UNSPACED_OR_NO_LETTER = rf"[\W_{UNSPACED}]"
_DETERMINED = re.compile(r"\b(?:the|our|my|your|their|this|that|each|every|an?) $")


def caseless(name: str) -> str:
    """For comparing names regardless of case, and of whether an accent is part of its letter or follows it."""
    return unicodedata.normalize("NFD", name).casefold()


def name_key(name: str) -> str:
    """The same for "Client A", "client-a" and "CLIENT_A"."""
    return _SEPARATORS.sub(" ", normalize(name)).strip()


def names_in(text: str, names: Iterable[str]) -> set[str]:
    """Those of the names that occur in the text, as `NameMatcher` finds them. The text is prepared only once."""
    keyed = name_key(text)
    return {name for name in names if _occurs(name_key(name), text, keyed)}


class NameMatcher:
    """Matches "Client A" in any case, accents or separators, but neither "Client AB" nor "Client B"."""

    def __init__(self, name: str) -> None:
        self._key = name_key(name)
        self.longest_word = max(self._key.split(), key=len, default="")

    def occurs_in(self, text: str) -> bool:
        return self.longest_word in normalize(text) and _occurs(self._key, text, name_key(text))


def _occurs(key: str, text: str, keyed: str) -> bool:
    """A plain search of the text's own key, since a pattern for each name is slow to make."""
    if not key or not any(_stands_alone(keyed, start, start + len(key)) for start in _positions(key, keyed)):
        return False
    return not key.endswith(" a") or _occurs_as_a_name(key, text)


def _positions(key: str, keyed: str) -> Iterator[int]:
    position = keyed.find(key)
    while position >= 0:
        yield position
        position = keyed.find(key, position + 1)


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Whether neither end of the span falls inside a word."""
    return not any(0 < cut < len(text) and _is_letter(text[cut - 1]) and _is_letter(text[cut]) for cut in (start, end))


def _is_letter(character: str) -> bool:
    """Of a script that puts spaces between its words. Digits count."""
    return character.isalnum() if character.isascii() else not re.match(_UNSPACED_OR_NO_LETTER, character)


def _occurs_as_a_name(key: str, text: str) -> bool:
    """For a name that ends in "A", which is only an article in "send the client a report"."""
    folded = normalize(text)
    spans = (match.span() for match in re.finditer(_SEPARATOR.join(map(re.escape, key.split())), folded))
    return any(_stands_alone(folded, *span) and not _ends_in_an_article(text, folded, *span) for span in spans)


def _ends_in_an_article(text: str, folded: str, start: int, end: int) -> bool:
    return (
        len(text) == len(folded)
        and text[start:end].islower()
        and re.match(r" \w", folded[end : end + 2]) is not None
        and _DETERMINED.search(folded, max(0, start - 8), start) is not None
    )
