"""What the finders share. A pattern is compiled on first need, because a hook has little time to start."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

DIGITS = "0123456789"
LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
ALPHANUMERIC = LETTERS + DIGITS

# Where the whole match starts (the allowlist looks from there), then the start and end of the secret.
Finding = tuple[int, int, int]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def occurs(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None


def lowered(text: str) -> str:
    """In lower case, with every character where it was."""
    return text.replace("İ", "i").lower()


def positions(keywords: Iterable[str], text: str) -> list[int]:
    """Where any of the keywords starts, in order."""
    found = []
    for keyword in keywords:
        at = text.find(keyword)
        while at >= 0:
            found.append(at)
            at = text.find(keyword, at + len(keyword))
    found.sort()
    return found


def byte_mask(characters: str) -> bytes:
    return bytes(ord("x") if chr(byte) in characters else ord(" ") for byte in range(256))


def runs(text: str, mask: bytes, shortest: int) -> Iterator[tuple[int, int]]:
    """The long stretches of the mask's characters, found faster than by a pattern."""
    masked = text.encode("ascii", "replace").translate(mask) + b" "
    needle, end = b"x" * shortest, 0
    while (start := masked.find(needle, end)) >= 0:
        end = masked.find(b" ", start)
        yield start, end


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
