"""Showing an agent a file that nobody has vouched for."""

from itertools import groupby

from wellkept.models.screen.scan import screen

WITHHELD = "[Withheld as possible prompt injection; the user can read it.]"


def screened_lines(text: str) -> list[str]:
    """Its lines, with a note in place of each that tries to steer the reader: alone, or with those around it."""
    lines = [WITHHELD if line.strip() and screen(line) else line for line in text.split("\n")]
    paragraphs = (list(group) for _, group in groupby(lines, key=lambda line: bool(line.strip())))
    return _unless_hostile([line for paragraph in paragraphs for line in _unless_hostile(paragraph)])


def _unless_hostile(lines: list[str]) -> list[str]:
    shown = [line for line in lines if line.strip() and line != WITHHELD]
    if len(shown) > 1 and screen("\n".join(shown)):
        return [WITHHELD if line.strip() else line for line in lines]
    return lines
