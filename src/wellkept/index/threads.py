"""The order of the messages in each session: by time, then by id."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from wellkept.index.columns import Column, Mask, Places

NONE = -1
Key = Callable[[int], tuple[int, str]]


class Threads:
    """Links each place to the one before it and the one after it."""

    def __init__(self) -> None:
        self.before, self.after = Column(np.int32), Column(np.int32)
        self._sessions: dict[int, list[int]] = {}

    def __len__(self) -> int:
        return len(self.before.values)

    def add(self, sessions: NDArray[np.int32], at: NDArray[np.int64], ids: Sequence[str]) -> None:
        """Take in the places that are not linked yet. Each argument has an entry for every place."""
        new = np.array(sorted(range(len(self), len(ids)), key=ids.__getitem__))
        new = new[np.lexsort((at[new], sessions[new]))]
        self.before.extend(np.full(len(new), NONE))
        self.after.extend(np.full(len(new), NONE))
        for places in np.split(new, np.flatnonzero(np.diff(sessions[new])) + 1):
            order = self._sessions.setdefault(int(sessions[places[0]]), [])
            changed = _merge(order, places.tolist(), lambda place: (at.item(place), ids[place])) if order else places
            if not order:
                order += places.tolist()
            self.after.values[changed[:-1]] = changed[1:]
            self.before.values[changed[1:]] = changed[:-1]

    def windows(self, places: Places, reach: int, usable: Mask) -> Places:
        """A row for each offset from -reach to reach, a column for each place; `NONE` where nothing usable is."""
        rows = np.empty((2 * reach + 1, len(places)), dtype=np.intp)
        rows[reach] = places
        for links, step in ((self.before.values, -1), (self.after.values, 1)):
            for row in range(reach + step, reach + step * (reach + 1), step):
                rows[row] = np.where(rows[row - step] == NONE, NONE, links[rows[row - step]])
        return np.where(usable[rows], rows, NONE)

    def walk(self, place: int, count: int, usable: Mask, *, forward: bool) -> list[int]:
        """Up to `count` usable places on one side, nearest first."""
        links = (self.after if forward else self.before).values
        found: list[int] = []
        while len(found) < count and (place := int(links[place])) != NONE:
            if usable[place]:
                found.append(place)
        return found


def _merge(order: list[int], places: list[int], key: Key) -> Places:
    """Put sorted places into a session's order, and return the stretch of it that changed."""
    start, end = bisect_right(order, key(places[0]), key=key), bisect_right(order, key(places[-1]), key=key)
    order[start:end] = sorted(order[start:end] + places, key=key)
    return np.array(order[max(start - 1, 0) : end + len(places) + 1])
