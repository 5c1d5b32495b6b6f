"""Users' own patterns. They run on RE2, which never backtracks."""

from collections.abc import Iterator

import re2

from wellkept.core.errors import BadInput
from wellkept.text.scanning import Finding

# One search may read to the end of the text, so many could be quadratic: later ones read a window.
_UNBOUNDED_SEARCHES = 200
_WINDOW = 4096


class OwnPattern:
    def __init__(self, pattern: str) -> None:
        options = re2.Options()
        options.log_errors = False
        try:
            self._pattern = re2.compile(pattern.encode(errors="replace"), options)
        except re2.error as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            raise BadInput(f"The extra pattern '{pattern}' is not valid RE2 syntax: {cause}.") from None

    def __call__(self, text: str) -> Iterator[Finding]:
        data = text.encode()
        done = end = 0
        for first, last in self._byte_spans(data):
            start = end + _characters(data[done:first])
            end, done = start + _characters(data[first:last]), last
            yield start, start, end

    def _byte_spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        at = searches = 0
        while at < len(data):
            searches += 1
            limit = len(data) if searches <= _UNBOUNDED_SEARCHES else min(len(data), at + 2 * _WINDOW)
            match = self._pattern.search(data, at, limit)
            if limit < len(data) and (match is None or match.start() > at + _WINDOW):
                at += _WINDOW
                continue
            if match is None:
                return
            start, end = (self._pattern.match(data, match.start()) if match.end() == limit else match).span()
            if end > start:
                yield start, end
            at = max(end, start + 1)


def _characters(data: bytes) -> int:
    return len(data.translate(None, bytes(range(0x80, 0xC0))))
