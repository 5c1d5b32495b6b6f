"""Finding a name where it is joined, shortened or misspelled."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

from wellkept.text.names import name_key
from wellkept.text.terms import terms

SHORTEST_PART = 4  # of one word that is sought in a compound: "Sam" begins too many
SHORTEST_RUN = 8  # of several words that are run together in one case: "Mark Et" is not in "market"
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_JOINER = r"(?:[\s_\-]+|[.+]|%20)?"
_CAPITALIZED = r"[A-ZÀ-Þ][^\W\d_]+"
FULL_NAME = re.compile(rf"{_CAPITALIZED}(?: (?:& )?{_CAPITALIZED})+")


class JoinedName:
    """Matches "Harbor Labs" in `HarborLabsClient` and `harborlabs.com`, but not "Client A" in `ClientAPI`."""

    def __init__(self, name: str) -> None:
        self.words = name_key(_HUMP.sub(" ", name)).split()
        self._length = len("".join(self.words))
        self._pattern = re.compile(_JOINER.join(map(re.escape, self.words)), re.IGNORECASE)

    def occurs_in(self, text: str) -> bool:
        """Whether it is surely there. A name of one word must begin its compound: "Donald" is not in "McDonald"."""
        return any(
            _is_cut(plain, start) and _is_cut(plain, end) and self._is_sure(plain, start, end)
            for plain, start, end in self._found(text)
        )

    def compounds_in(self, text: str) -> Iterator[str]:
        """Yield the longer words that may hold it, such as `myharborlabs` and `getVireoId`."""
        for plain, start, end in self._found(text):
            is_long = len(self.words) > 1 and self._length >= SHORTEST_RUN and len(self.words[-1]) > 1
            is_unbroken = plain[start:end].isalpha()
            if is_unbroken and (is_long or (_is_cut(plain, start) and _is_cut(plain, end))):
                before, after = (
                    re.search(r"\w*$", plain[max(start - 40, 0) : start]),
                    re.match(r"\w*", plain[end : end + 40]),
                )
                yield f"{before and before[0]}{plain[start:end]}{after and after[0]}"

    def _found(self, text: str) -> Iterator[tuple[str, int, int]]:
        if self._length >= SHORTEST_PART:
            plain = text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
            yield from ((plain, *match.span()) for match in self._pattern.finditer(plain))

    def _is_sure(self, text: str, start: int, end: int) -> bool:
        found = text[start:end]
        if len(self.words) == 1:
            return not text[start - 1 : start].isalpha() and text[end : end + 1].isupper()
        if " " in found and not _HUMP.search(text[max(start - 1, 0) : end + 1]):
            return len(self.words[-1]) > 1  # "the client a report" is for `NameMatcher` to tell
        return self._length >= SHORTEST_RUN or bool(_HUMP.search(found))


def _is_cut(text: str, at: int) -> bool:
    """Whether a word, or a part of a compound, begins or ends there."""
    before, after = text[max(at - 1, 0) : at], text[at : at + 1]
    if not (before.isalnum() and after.isalnum()) or text.endswith("%20", 0, at):
        return True
    if before.isdigit() or after.isdigit():
        return before.isdigit() != after.isdigit()
    return after.isupper() and (before.islower() or text[at + 1 : at + 2].islower())


def short_forms(name: str, *, is_person: bool) -> dict[str, re.Pattern[str]]:
    """Return what a name of several words may be shortened to: its first word, its initials, a person's last name."""
    words = [word for word in _HUMP.sub(" ", name).replace("_", " ").replace("-", " ").split() if terms(word)]
    if len(words) < 2 or len(words[-1]) < 2:  # "Client" is not short for "Client A"
        return {}
    parts = [word for word in (words[0], *words[-1:] * is_person) if len(word) > 2]
    initials = "".join(word[0] for word in words).upper()
    forms = {part: re.compile(rf"(?i:(?<![^\W_]){re.escape(part)})(?![a-z])") for part in parts}
    return forms | ({initials: re.compile(rf"\b{initials}\b")} if initials.isalpha() else {})


def is_misspelling(name: str, other: str, likeness: float = 0.75) -> bool:
    """Whether the two may be one name. "Client A" and "Client B" are two, and so are "site-1" and "site-2"."""
    keys = [re.sub(r"[\W_]+", " ", name_key(spelling)) for spelling in (name, other)]
    first, second = (key.replace(" ", "") for key in keys)
    labels = [re.findall(r"\d+|\b\w{1,2}\b", key) for key in keys]
    return first == second or (labels[0] == labels[1] and SequenceMatcher(None, first, second).ratio() >= likeness)


def lookalikes(name: str) -> re.Pattern[str]:
    """Return a pattern for what might be a misspelling of the name: as many words, which begin as it does."""
    first, *rest = name_key(name).split()
    start = re.escape(first[:2]) if rest else f"(?-i:{re.escape(first[0].upper())}){re.escape(first[1:2])}"
    return re.compile(rf"(?i)\b(?=({start}[^\W_]*(?:[ _-][^\W_]+){{{len(rest)}}}))")
