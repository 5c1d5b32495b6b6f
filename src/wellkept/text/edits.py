"""Replacing stretches of a text."""

from collections.abc import Iterable

Edit = tuple[int, int, str]  # the start, the end, and what takes their place


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Apply the edits, which are in order. One that overlaps the last is skipped."""
    pieces, done = [], 0
    for start, end, replacement in edits:
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join(pieces) + text[done:]
