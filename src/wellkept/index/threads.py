"""The order of the messages in each session: by time, then by id."""

from bisect import bisect_right
from collections.abc import Callable

import numpy as np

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

    def add(self, sessions: list[int], key: Key) -> None:
        """Take in the next places, given their sessions. Only what follows a newcomer is linked again."""
        arrivals: dict[int, list[int]] = {}
        for place, session in enumerate(sessions, len(self)):
            arrivals.setdefault(session, []).append(place)
        self.before.extend(np.full(len(sessions), NONE))
        self.after.extend(np.full(len(sessions), NONE))
        earlier: list[int] = []
        later: list[int] = []
        for session, places in arrivals.items():
            order = self._sessions.setdefault(session, [])
            places.sort(key=key)
            start = bisect_right(order, key(places[0]), key=key)
            if len(places) == 1 or start == len(order):
                order[start:start] = places
                changed = order[max(start - 1, 0) : start + len(places) + 1]
            else:
                order[start:] = sorted(order[start:] + places, key=key)
                changed = order[max(start - 1, 0) :]
            earlier += changed[:-1]
            later += changed[1:]
        self.after.values[earlier] = later
        self.before.values[later] = earlier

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
