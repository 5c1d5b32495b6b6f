"""Which records hold a term."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wellkept.index.columns import RowIndexes

_PLACE_BITS = np.uint64(32)
_PLACE_MASK = np.uint64(2**32 - 1)
MAX_RECENT = 32_768  # occurrences


class _Run:
    """Occurrences, each as one number: its term's code and then its record's row. They are sorted."""

    def __init__(self, occurrences: NDArray[np.uint64]) -> None:
        self.occurrences = occurrences

    @cached_property
    def _terms(self) -> tuple[NDArray[np.uint32], RowIndexes]:
        """The distinct codes, and where each one's occurrences start. They are few enough for the CPU's cache."""
        codes = (self.occurrences >> _PLACE_BITS).astype(np.uint32)
        starts = np.flatnonzero(np.concatenate([[True], codes[1:] != codes[:-1], [True]]))
        return codes.take(starts[:-1]), starts

    def spans(self, codes: NDArray[np.uint32]) -> tuple[RowIndexes, RowIndexes]:
        """Where each term's occurrences start, and how many there are."""
        known, starts = self._terms
        places = known.searchsorted(codes)
        firsts = starts.take(places)
        return firsts, (starts.take(places + 1, mode="clip") - firsts) * (known.take(places, mode="clip") == codes)


class Postings:
    """New occurrences go into a small run of their own, so that a write does not move the large one."""

    def __init__(self) -> None:
        self._settled = self._recent = _Run(np.zeros(0, dtype=np.uint64))

    def __len__(self) -> int:
        return len(self._settled.occurrences) + len(self._recent.occurrences)

    def add(self, codes: NDArray[np.uint32], row_indexes: RowIndexes) -> None:
        """The rows must be higher than all earlier ones."""
        added = np.sort(codes.astype(np.uint64) << _PLACE_BITS | row_indexes.astype(np.uint64))
        recent = _merged(self._recent.occurrences, added)
        if len(recent) > MAX_RECENT:
            self._settled, recent = _Run(_merged(self._settled.occurrences, recent)), np.zeros(0, dtype=np.uint64)
        self._recent = _Run(recent)

    def find(self, codes: NDArray[np.uint32]) -> tuple[RowIndexes, RowIndexes]:
        """For each occurrence of the terms, its row and which term it is. A record's come in the terms' order."""
        found, which = [np.zeros(0, dtype=np.uint64)], [np.zeros(0, dtype=np.intp)]
        for run in self._runs():
            starts, counts = run.spans(codes)
            terms = np.arange(len(codes)).repeat(counts)
            found.append(run.occurrences.take(np.arange(len(terms)) + (starts + counts - counts.cumsum()).take(terms)))
            which.append(terms)
        return (np.concatenate(found) & _PLACE_MASK).astype(np.intp), np.concatenate(which)

    def known(self, codes: Sequence[int]) -> list[int]:
        """Those of the terms that some record holds."""
        wanted = np.array(codes, dtype=np.uint32)
        counts = sum((run.spans(wanted)[1] for run in self._runs()), np.zeros(len(wanted), dtype=np.intp))
        return list(wanted[counts > 0].tolist())

    def _runs(self) -> list[_Run]:
        return [run for run in (self._settled, self._recent) if len(run.occurrences)]


def _merged(one: NDArray[np.uint64], other: NDArray[np.uint64]) -> NDArray[np.uint64]:
    if not len(one):
        return other
    both = np.concatenate([one, other])
    both.sort(kind="stable")  # finds the two sorted runs and merges them in one pass
    return both
