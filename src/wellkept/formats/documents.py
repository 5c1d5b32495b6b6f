"""Text and Markdown."""

import re
from collections.abc import Iterator
from typing import IO

from wellkept.core.kinds import Role
from wellkept.formats.entries import Entry, Problem, Said

LARGEST = 64 * 1024 * 1024
PASSAGE = 1000  # characters: about what the embedder reads
_BREAKS = [re.compile(each) for each in (r"\n[ \t]*\n", r"\n", r"[.!?]\s|[。！？]", r"\s")]


def read_document(file: IO[str], name: str, role: str | None) -> Iterator[Entry]:
    """A document is not the user's own words unless they say so, so by default nothing is learned from it."""
    text = file.read(LARGEST + 1)
    if len(text) > LARGEST:
        yield Problem(name, f"It is over the limit of {LARGEST // 2**20} MiB.")
    elif text.strip():
        yield Said(name, {"text": text, "role": role or Role.SYSTEM}, document=True)


def passages(text: str, aim: int, most: int) -> Iterator[str]:
    """Pieces of whole paragraphs, about `aim` characters each. Only a paragraph over `most` bytes is cut inside."""
    start = 0
    while start < len(text):
        room = text[start : start + most].encode()[:most].decode(errors="ignore")
        is_last = start + len(room) == len(text)
        length = len(room) if is_last and len(room) <= aim else _cut(room, aim, is_last)
        if piece := room[:length].strip():
            yield piece
        start += length


def _cut(room: str, aim: int, is_last: bool) -> int:
    paragraphs = _BREAKS[0]
    ends = [match.end() for match in paragraphs.finditer(room, 0, aim) if match.end() > aim // 4]
    if ends:
        return ends[-1]
    if later := paragraphs.search(room, max(0, min(aim, len(room)) - 2)):
        return later.end()
    if is_last:
        return len(room)
    for pattern in _BREAKS[1:]:
        if ends := [match.end() for match in pattern.finditer(room, 0, aim) if match.end() > aim // 4]:
            return ends[-1]
    return len(room)
