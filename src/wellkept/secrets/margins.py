"""A text's lines without what tools put before them: line numbers, file names, times, and the marks of a diff."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from wellkept.text.scanning import compiled

FIELD = r"(?:(?:stdout|stderr|[oO]utput|content|text|result|error|llmContent|textResultForLlm|(?:new|old)_string): )?"
_GUTTER = (
    r"\d{4}-\d\d-\d\dT[\d:.]{8,20}Z |[\w.-]{1,60}[-_]\d{1,3} {1,40}\| "  # CI and Compose
    r"|[\w./@-]{0,200}?(?:[./]\w{1,20}[:-]\d{1,7}|\.(?:ya?ml|json|tf|xml|csv))[:-]|\d{1,7}[:-]"  # grep
    r"|[0-9a-f^]{7,40} [^()\n]{0,99}\([^()\n]{20,99}\) "  # git blame
    r"|>? {0,8}L?\d{1,7}(?:[\t→]|: | ?[|│] )|(?:#|//|>|<) "
)
_MARGIN = rf"{FIELD}(?:{_GUTTER})?+"
_DIFF = r"(?:\+|-(?! \S))?+"  # a dash and one space begin an item of a list
NEW_LINE = rf"\r?\n{_MARGIN}{_DIFF}[ \t]{{0,60}}+"
GAP = rf"[ \t]{{0,60}}+(?:\\?{NEW_LINE})?"
_LINE = rf"(?m)^{_MARGIN}({_DIFF}[ \t]{{0,80}}+(?:[+~] |-(?= \w+ +=) |(- ))?)([^\r\n]*)"


class Line(NamedTuple):
    edge: int  # where its margin starts
    start: int
    text: str
    depth: int
    is_item: bool  # the first line of an item in a list


class Page:
    """Most texts never need their lines, so these are found on first use."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def lines(self) -> list[Line]:
        found = compiled(_LINE).finditer(self.text)
        return [Line(line.start(), line.start(3), line[3].rstrip(), len(line[1]), bool(line[2])) for line in found]

    def row_of(self, at: int) -> int:
        return bisect_right(self.lines, at, key=lambda line: line.edge) - 1
