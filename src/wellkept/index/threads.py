"""The order of the passages in each session: by time, then by id."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from wellkept.index.columns import Column, Mask, RowIndexes

NONE = -1
Key = Callable[[int], tuple[int, str]]


class Threads:
    """Links each row to the one before it, the one after it, and the prompt that opens its exchange."""

    def __init__(self) -> None:
        self.before, self.after, self.exchange = Column(np.intp), Column(np.intp), Column(np.intp)
        self._sessions: dict[int, list[int]] = {}

    def __len__(self) -> int:
        return len(self.before.values)

    def add(self, sessions: NDArray[np.int32], at: NDArray[np.int64], ids: Sequence[str], opens: Mask) -> None:
        """Take in the rows that are not linked yet. Each argument has an entry for every row."""
        new = np.array(sorted(range(len(self), len(ids)), key=ids.__getitem__))
        new = new[np.lexsort((at[new], sessions[new]))]
        for column in (self.before, self.after, self.exchange):
            column.extend(np.full(len(new), NONE))
        for row_indexes in np.split(new, np.flatnonzero(np.diff(sessions[new])) + 1):
            order = self._sessions.setdefault(int(sessions[row_indexes[0]]), [])
            changed = (
                _merge(order, row_indexes.tolist(), lambda row_index: (at.item(row_index), ids[row_index]))
                if order
                else row_indexes
            )
            if not order:
                order += row_indexes.tolist()
            self.after.values[changed[:-1]] = changed[1:]
            self.before.values[changed[1:]] = changed[:-1]
            latest = np.maximum.accumulate(np.arange(len(changed)) * opens[changed])
            known = self.exchange.values[changed[0]]
            self.exchange.values[changed] = np.where((latest == 0) & (known != NONE), known, changed[latest])

    def windows(self, row_indexes: RowIndexes, reach: int, usable: Mask) -> RowIndexes:
        """For each offset from -reach to reach, what lies there from each row; `NONE` where nothing usable is."""
        rows = np.empty((2 * reach + 1, len(row_indexes)), dtype=np.intp)
        rows[reach] = row_indexes
        for links, step in ((self.before.values, -1), (self.after.values, 1)):
            for row in range(reach + step, reach + step * (reach + 1), step):
                rows[row] = links.take(rows[row - step])
                rows[row][rows[row - step] == NONE] = NONE
        return np.where(usable.take(rows), rows, NONE)

    def walk(self, row_index: int, count: int, usable: Mask, *, forward: bool) -> list[int]:
        """Up to `count` usable rows on one side, nearest first."""
        links = (self.after if forward else self.before).values
        found: list[int] = []
        while len(found) < count and (row_index := int(links[row_index])) != NONE:
            if usable[row_index]:
                found.append(row_index)
        return found


def _merge(order: list[int], row_indexes: list[int], key: Key) -> RowIndexes:
    """Put sorted rows into a session's order, and return it from the row before the first of them."""
    start, end = bisect_right(order, key(row_indexes[0]), key=key), bisect_right(order, key(row_indexes[-1]), key=key)
    order[start:end] = sorted(order[start:end] + row_indexes, key=key)
    return np.array(order[max(start - 1, 0) :])
