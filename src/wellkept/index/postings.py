"""Which records hold a term."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wellkept.index.columns import RowIndexes

_PLACE_BITS = np.uint64(32)
_PLACE_MASK = np.uint64(2**32 - 1)
MAX_RECENT = 32_768  # occurrences


class Postings:
    """Each occurrence is one number, its term's code and then its record's row, kept sorted.

    New occurrences go into a small run of their own, so that a write does not move the large one.
    """

    def __init__(self) -> None:
        self._settled: NDArray[np.uint64] = np.zeros(0, dtype=np.uint64)
        self._recent = self._settled

    def __len__(self) -> int:
        return len(self._settled) + len(self._recent)

    def add(self, codes: NDArray[np.uint32], row_indexes: RowIndexes) -> None:
        """The rows must be higher than all earlier ones."""
        added = np.sort(codes.astype(np.uint64) << _PLACE_BITS | row_indexes.astype(np.uint64))
        self._recent = _merged(self._recent, added)
        if len(self._recent) > MAX_RECENT:
            self._settled, self._recent = _merged(self._settled, self._recent), np.zeros(0, dtype=np.uint64)

    def occurrences(self, codes: Sequence[int]) -> RowIndexes:
        """A row for each occurrence of any of the terms; in order, for a single term."""
        lowest = np.array(codes, dtype=np.uint64) << _PLACE_BITS
        found = [self._recent[:0]]
        for run in (self._settled, self._recent):
            if len(run):
                starts, ends = run.searchsorted(lowest).tolist(), run.searchsorted(lowest | _PLACE_MASK).tolist()
                found += [run[start:end] for start, end in zip(starts, ends, strict=True) if start < end]
        return (np.concatenate(found) & _PLACE_MASK).astype(np.intp)

    def find(self, codes: NDArray[np.uint32]) -> tuple[RowIndexes, RowIndexes]:
        """For each occurrence of the terms, its row and which term it is. A record's come in the terms' order."""
        lowest = codes.astype(np.uint64) << _PLACE_BITS
        found, which = [self._recent[:0]], [np.zeros(0, dtype=np.intp)]
        for run in filter(len, (self._settled, self._recent)):
            starts, ends = run.searchsorted(lowest), run.searchsorted(lowest | _PLACE_MASK)
            terms = np.repeat(np.arange(len(codes)), ends - starts)
            found.append(run.take(np.arange(len(terms)) + (ends - (ends - starts).cumsum()).take(terms)))
            which.append(terms)
        return (np.concatenate(found) & _PLACE_MASK).astype(np.intp), np.concatenate(which)

    def known(self, codes: Sequence[int]) -> list[int]:
        """Those of the terms that some record holds."""
        wanted = np.array(codes, dtype=np.uint64)
        lowest = wanted << _PLACE_BITS
        held = np.zeros(len(wanted), dtype=bool)
        for run in (self._settled, self._recent):
            if len(run):
                held |= run.take(run.searchsorted(lowest), mode="clip") >> _PLACE_BITS == wanted
        return [int(code) for code in wanted[held]]


def _merged(one: NDArray[np.uint64], other: NDArray[np.uint64]) -> NDArray[np.uint64]:
    if not len(one):
        return other
    both = np.concatenate([one, other])
    both.sort(kind="stable")  # finds the two sorted runs and merges them in one pass
    return both
