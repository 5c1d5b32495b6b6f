"""Finding a model's quotations in the session."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellkept.core.kinds import Role
from wellkept.core.records import Message
from wellkept.models.guards import quoted_spans
from wellkept.text.sentences import sentence_spans

MIN_LETTERS = 6  # of a quotation that is not a whole turn
MAX_AROUND = 200  # characters of its sentences on either side
_LETTER = r"[^\W_]"


class Quote(NamedTuple):
    message: Message
    text: str  # its whole sentences, as they were said, so that no "not" or "unless" is cut off
    is_the_users: bool  # own words: not the assistant's, and no paste


class Turns:
    """Models tidy case, spacing and Markdown as they quote, so only letters and digits are compared."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self.messages = messages
        users_first = sorted(messages, key=lambda message: message.role is not Role.USER)
        self._letters = [(message, _letters(message.text)) for message in users_first]

    def find(self, quotation: str) -> list[Quote]:
        """Each stretch of it, if it has an ellipsis; nothing if any is not there."""
        whole = next(self._occurrences(quotation), None)
        stretches = [stretch for stretch in re.split(r"…|\.{3}", quotation) if _letters(stretch)]
        found = [whole] if whole else [next(self._occurrences(stretch), None) for stretch in stretches]
        return [quote for quote in found if quote] if all(found) else []

    def _occurrences(self, quotation: str) -> Iterator[Quote]:
        wanted = _letters(quotation)
        for message, letters in self._letters:
            if wanted and (wanted == letters or len(wanted.encode()) >= MIN_LETTERS) and wanted in letters:
                places = [match.start() for match in re.finditer(_LETTER, message.text)]
                first = letters.index(wanted)
                yield _quote(message, places[first], places[first + len(wanted) - 1] + 1)


def _quote(message: Message, start: int, end: int) -> Quote:
    spans = [span for span in sentence_spans(message.text) if span[0] < end and start < span[1]]
    first, last = max(spans[0][0], start - MAX_AROUND), min(spans[-1][1], end + MAX_AROUND)
    is_pasted = any(opens < end and start < closes for opens, closes in quoted_spans(message.text))
    return Quote(message, " ".join(message.text[first:last].split()), message.role is Role.USER and not is_pasted)


def _letters(text: str) -> str:
    """One character for each that `_LETTER` finds."""
    return "".join(letter.lower()[0] for letter in re.findall(_LETTER, text))
