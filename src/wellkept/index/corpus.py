"""The records of one scope as arrays, so that a query touches all of them at once."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from wellkept.index.columns import Column, Labels, Mask, RowIndexes
from wellkept.index.postings import Postings
from wellkept.index.threads import Threads
from wellkept.models.vectors import Bytes, Floats, cosines, scales
from wellkept.storage.tables.records import IndexRow

__all__ = ["Corpus", "Mask", "RowIndexes", "best", "idf"]

K1, B = 1.2, 0.6


class Corpus:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self.row_indexes: dict[str, int] = {}
        self.unembedded: set[str] = set()
        self.at, self.until = Column(np.int64), Column(np.int64)
        self.traits, self.lengths = Column(np.int32), Column(np.int32)
        self.state, self.session, self.speaker = Labels(), Labels(), Labels()
        self.postings = Postings()
        self._threads = Threads()
        self._vectors: Column | None = None
        self.scales = Column(np.float32)  # what brings each vector to unit length
        # While the vectors are left in the database: for each vector asked about, the nearest ids and their cosines.
        self.nearest: dict[bytes, dict[str, float]] = {}

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        vectors = 0 if self._vectors is None else self._vectors.values.nbytes
        return 2000 + vectors + 8 * len(self.postings) + 250 * len(self)

    def put(self, rows: Sequence[IndexRow]) -> None:
        """Add rows, or bring known ones up to date. A known row's terms never change."""
        known = [row for row in rows if row.id in self.row_indexes]
        self._append([row for row in rows if row.id not in self.row_indexes])
        for row in known:
            row_index = self.row_indexes[row.id]
            self.state.values[row_index] = self.state.code(row.state)
            self.until.values[row_index] = row.until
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
        row_indexes = [self.row_indexes[id] for id in vectors]
        self._vectors.values[row_indexes] = matrix
        self.scales.values[row_indexes] = scales(matrix)

    def mask_of(self, ids: Iterable[str]) -> Mask:
        mask = np.zeros(len(self), dtype=bool)
        mask[[self.row_indexes[id] for id in ids if id in self.row_indexes]] = True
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
            found = cosines(self._vectors.values, vector, self.scales.values)
        if vector in self.nearest:
            nearest = {
                self.row_indexes[id]: value for id, value in self.nearest[vector].items() if id in self.row_indexes
            }
            found[list(nearest)] = list(nearest.values())
        return found

    def vectors_at(self, row_indexes: RowIndexes) -> Bytes | None:
        """`None` when no vectors are held here."""
        return None if self._vectors is None else self._vectors.values.take(row_indexes, axis=0)

    def postings_for(self, codes: Sequence[int], usable: Mask) -> tuple[RowIndexes, RowIndexes]:
        """The usable records that hold any of the terms, in order, and how often each does."""
        found = self.postings.occurrences(codes)
        found = found[usable.take(found)]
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

    def saturation(self, row_indexes: RowIndexes, counts: RowIndexes, mean_length: float) -> Floats:
        """What BM25 makes of a term's count in a record of that length."""
        damping = K1 * (1 - B) + K1 * B / mean_length * self.lengths.values.take(row_indexes)
        return np.asarray(counts * (K1 + 1) / (counts + damping), dtype=np.float32)

    def bm25(self, codes: Iterable[int], usable: Mask) -> Floats:
        """From the counts of the usable records alone, so that a score tells nothing of any others."""
        scores = np.zeros(len(self), dtype=np.float32)
        total, mean_length = int(np.count_nonzero(usable)), self.mean_length(usable)
        for code in self.postings.known(sorted(set(codes))):
            row_indexes, counts = self.postings_for([code], usable)
            scores[row_indexes] += idf(len(row_indexes), total) * self.saturation(row_indexes, counts, mean_length)
        return scores

    def threads(self) -> Threads:
        """Brought up to date on request, since only the history needs it."""
        if len(self._threads) < len(self):
            self._threads.add(self.session.values, self.at.values, self.ids)
        return self._threads

    def around(self, row_index: int, count: int, usable: Mask) -> tuple[list[str], list[str]]:
        """The ids of up to `count` usable records before and after one, in its session."""
        before, after = (self.threads().walk(row_index, count, usable, forward=forward) for forward in (False, True))
        return [self.ids[row] for row in reversed(before)], [self.ids[row] for row in after]

    def _append(self, rows: Sequence[IndexRow]) -> None:
        if not rows:
            return
        first = len(self)
        ids, states, at, until, sessions, speakers, terms, traits, _ = zip(*rows, strict=True)
        self.ids += ids
        self.row_indexes.update(zip(ids, range(first, len(self)), strict=True))
        lengths = np.fromiter(map(len, terms), dtype=np.int32) // 4
        for column, values in ((self.at, at), (self.until, until), (self.traits, traits), (self.lengths, lengths)):
            column.extend(values)
        for labels, names in ((self.state, states), (self.session, sessions), (self.speaker, speakers)):
            labels.add(names)
        codes = np.frombuffer(b"".join(terms), dtype="<u4")
        self.postings.add(codes, np.repeat(np.arange(first, len(self)), lengths))
        self.scales.extend(np.zeros(len(rows)))
        if self._vectors is not None:
            self._vectors.extend(np.zeros((len(rows), self._vectors.values.shape[1]), dtype=np.int8))


def idf(matching: int, total: int) -> float:
    """BM25's weight for a term that `matching` of `total` records hold."""
    return math.log(1 + (total - matching + 0.5) / (matching + 0.5))


def best(scores: Floats, among: Mask, count: int) -> RowIndexes:
    """The indexes of the `count` highest scores, highest first."""
    row_indexes = np.flatnonzero(among)
    if 0 < count < len(row_indexes):
        row_indexes = row_indexes[np.argpartition(-scores[row_indexes], count - 1)[:count]]
    ordered: RowIndexes = row_indexes[np.argsort(-scores[row_indexes], kind="stable")][:count]
    return ordered
