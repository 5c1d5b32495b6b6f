"""The records of one scope as arrays, so that a query touches all of them at once."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from wellkept.index.columns import Column, Labels, Mask, Places
from wellkept.index.postings import Postings
from wellkept.index.threads import Threads
from wellkept.language.vectors import Bytes, Floats, cosines
from wellkept.storage.tables.shelf import IndexRow

__all__ = ["Corpus", "Mask", "Places", "best", "rarity"]

K1, B = 1.2, 0.6


class Corpus:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self.places: dict[str, int] = {}
        self.unembedded: set[str] = set()
        self.at, self.until = Column(np.int64), Column(np.int64)
        self.traits, self.lengths = Column(np.int32), Column(np.int32)
        self.state, self.session, self.speaker = Labels(), Labels(), Labels()
        self.postings = Postings()
        self._threads = Threads()
        self._vectors: Column | None = None
        # Set while the vectors are left in the database: gives the ids nearest to a vector, with their cosines.
        self.nearest: Callable[[bytes], dict[str, float]] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        vectors = 0 if self._vectors is None else self._vectors.values.nbytes
        return 2000 + vectors + 8 * len(self.postings) + 250 * len(self)

    def put(self, rows: Sequence[IndexRow]) -> None:
        """Add rows, or bring known ones up to date. A known row's terms never change."""
        known = [row for row in rows if row.id in self.places]
        self._append([row for row in rows if row.id not in self.places])
        for row in known:
            place = self.places[row.id]
            self.state.values[place] = self.state.code(row.state)
            self.until.values[place] = row.until
        self.unembedded.update(row.id for row in rows if row.vector is None)
        self._put_vectors({row.id: row.vector for row in rows if row.vector})
        self.unembedded.difference_update(row.id for row in rows if row.vector is not None)

    def _put_vectors(self, vectors: dict[str, bytes]) -> None:
        if not vectors:
            return
        matrix = np.frombuffer(b"".join(vectors.values()), dtype=np.int8).reshape(len(vectors), -1)
        if self._vectors is None:
            self._vectors = Column(np.int8, matrix.shape[1])
            self._vectors.extend(np.zeros((len(self), matrix.shape[1]), dtype=np.int8))
        self._vectors.values[[self.places[id] for id in vectors]] = matrix

    def mask_of(self, ids: Iterable[str]) -> Mask:
        mask = np.zeros(len(self), dtype=bool)
        mask[[self.places[id] for id in ids if id in self.places]] = True
        return mask

    def mask_of_all(self) -> Mask:
        return np.ones(len(self), dtype=bool)

    def having(self, trait: int) -> Mask:
        mask: Mask = self.traits.values & int(trait) != 0
        return mask

    def similarities(self, vector: bytes | None) -> Floats:
        """Each record's cosine with `vector`; 0 where either has none."""
        if vector is None or self._vectors is None:
            found = np.zeros(len(self), dtype=np.float32)
        else:
            found = cosines(self._vectors.values, vector)
        if vector is not None and self.nearest:
            nearest = {self.places[id]: value for id, value in self.nearest(vector).items() if id in self.places}
            found[list(nearest)] = list(nearest.values())
        return found

    def vectors_at(self, places: Places) -> Bytes | None:
        """`None` when no vectors are held here."""
        return None if self._vectors is None else self._vectors.values.take(places, axis=0)

    def holders(self, codes: Sequence[int], usable: Mask) -> tuple[Places, Places]:
        """The usable records that hold any of the terms, in order, and how often each does."""
        found = self.postings.occurrences(codes)
        found = found[usable[found]]
        if not len(found):
            return found, found
        if len(codes) > 1:
            found.sort()
        edges = np.ones(len(found) + 1, dtype=bool)
        edges[1:-1] = found[1:] != found[:-1]
        starts = edges.nonzero()[0]
        return found[starts[:-1]], starts[1:] - starts[:-1]

    def mean_length(self, usable: Mask) -> float:
        return max(int((self.lengths.values * usable).sum()) / max(int(np.count_nonzero(usable)), 1), 1.0)

    def saturation(self, places: Places, counts: Places, mean_length: float) -> Floats:
        """What BM25 makes of a term's count in a record of that length."""
        damping = K1 * (1 - B) + K1 * B / mean_length * self.lengths.values[places]
        return np.asarray(counts * (K1 + 1) / (counts + damping), dtype=np.float32)

    def bm25(self, codes: Iterable[int], usable: Mask) -> Floats:
        """From the counts of the usable records alone, so that a score tells nothing of any others."""
        scores = np.zeros(len(self), dtype=np.float32)
        total, mean_length = int(np.count_nonzero(usable)), self.mean_length(usable)
        for code in self.postings.known(sorted(set(codes))):
            places, counts = self.holders([code], usable)
            scores[places] += rarity(len(places), total) * self.saturation(places, counts, mean_length)
        return scores

    def threads(self) -> Threads:
        """Brought up to date on request, since only the history needs it."""
        if len(self._threads) < len(self):
            self._threads.add(self.session.values, self.at.values, self.ids)
        return self._threads

    def around(self, place: int, count: int, usable: Mask) -> tuple[list[str], list[str]]:
        """The ids of up to `count` usable records before and after one, in its session."""
        before, after = (self.threads().walk(place, count, usable, forward=forward) for forward in (False, True))
        return [self.ids[each] for each in reversed(before)], [self.ids[each] for each in after]

    def _append(self, rows: Sequence[IndexRow]) -> None:
        if not rows:
            return
        first = len(self)
        ids, states, at, until, sessions, speakers, terms, traits, _ = zip(*rows, strict=True)
        self.ids += ids
        self.places.update(zip(ids, range(first, len(self)), strict=True))
        lengths = np.fromiter(map(len, terms), dtype=np.int32) // 4
        for column, values in ((self.at, at), (self.until, until), (self.traits, traits), (self.lengths, lengths)):
            column.extend(values)
        for labels, names in ((self.state, states), (self.session, sessions), (self.speaker, speakers)):
            labels.add(names)
        codes = np.frombuffer(b"".join(terms), dtype="<u4")
        self.postings.add(codes, np.repeat(np.arange(first, len(self)), lengths))
        if self._vectors is not None:
            self._vectors.extend(np.zeros((len(rows), self._vectors.values.shape[1]), dtype=np.int8))


def rarity(holders: int, total: int) -> float:
    """BM25's weight for a term that `holders` of `total` records hold."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def best(scores: Floats, among: Mask, count: int) -> Places:
    """The places of the `count` highest scores, highest first."""
    places = np.flatnonzero(among)
    if 0 < count < len(places):
        places = places[np.argpartition(-scores[places], count - 1)[:count]]
    ordered: Places = places[np.argsort(-scores[places], kind="stable")][:count]
    return ordered
