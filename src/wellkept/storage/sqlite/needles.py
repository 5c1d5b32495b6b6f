"""Counting the pieces of erased texts in a file's bytes.

An erased user's history has hundreds of thousands of pieces, far more than fit in an automaton of RE2's. So arrays of
hashes rule out nearly every position, and the few that are left are looked up exactly.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

WINDOW = 32  # bytes: a text is sought in pieces, since a stale copy may be partly overwritten
WORD = 8  # bytes that are hashed at once. A shorter text turns up by chance in ids and vectors
_ODD = np.uint64(0x9E3779B97F4A7C15)

Words = NDArray[np.uint64]


class Needles:
    """Pieces of the erased texts, sought all at once."""

    def __init__(self, texts: Collection[str]) -> None:
        encoded = [text.encode() for text in texts if text]
        self.complete = all(len(text) >= WORD for text in encoded)
        self._pieces = {piece for text in encoded if len(text) >= WORD for piece in _windows(text)}
        lengths = np.fromiter(map(len, self._pieces), np.int64)
        words, starts = _words(b"".join(self._pieces)), lengths.cumsum() - lengths
        self._lengths = sorted(set(lengths.tolist()))
        # Wherever a piece lies, one of its first `stride` words starts at a multiple of `stride`.
        self._stride = min(self._lengths, default=WORD) - WORD + 1
        self._early = _Filter(words[np.add.outer(starts, np.arange(self._stride)).ravel()])
        self._first = _Filter(words[starts])
        self._ends = _Filter(words[starts] * _ODD + words[starts + lengths - WORD])

    def count(self, blocks: Iterable[bytes]) -> Counter[bytes]:
        found: Counter[bytes] = Counter()
        carried = b""
        for block in blocks if self._pieces else ():
            data = carried + block
            found.update(piece for piece, end in self._matches(data) if end > len(carried))
            carried = data[-WINDOW:]
        return found

    def _matches(self, data: bytes) -> Iterator[tuple[bytes, int]]:
        """Each occurrence and where it ends, also those that overlap."""
        words = _words(data)
        near = np.flatnonzero(self._early.may_hold(words[:: self._stride])) * self._stride
        starts = np.subtract.outer(near, np.arange(self._stride)).ravel()
        starts = starts[(starts >= 0) & self._first.may_hold(words[np.maximum(starts, 0)])]
        for length in self._lengths:
            fitting = starts[starts + length <= len(data)]
            for start in fitting[self._ends.may_hold(words[fitting] * _ODD + words[fitting + length - WORD])].tolist():
                if (piece := data[start : start + length]) in self._pieces:
                    yield piece, start + length


class _Filter:
    """A Bloom filter with one hash: it never misses a member."""

    def __init__(self, members: Words) -> None:
        bits = min(len(members).bit_length() + 8, 26)
        self._shift, self._table = np.uint64(64 - bits), np.zeros(2**bits, bool)
        self._table[self._slots(members)] = True

    def may_hold(self, words: Words) -> NDArray[np.bool_]:
        return self._table.take(self._slots(words))

    def _slots(self, words: Words) -> NDArray[np.int64]:
        return (words * _ODD >> self._shift).view(np.int64)


def _words(data: bytes) -> Words:
    """The eight bytes that start at each position, as a number. Nothing is copied."""
    return np.ndarray((max(len(data) - WORD + 1, 0),), np.uint64, data, strides=(1,))


def _windows(text: bytes) -> Iterator[bytes]:
    for start in range(0, len(text) - WINDOW, WINDOW):
        yield text[start : start + WINDOW]
    yield text[-WINDOW:]
