"""The records of one scope as arrays, so that a query touches all of them at once."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept.language.vectors import Floats, cosines
from wellkept.storage.tables.shelf import IndexRow

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
K1, B = 1.2, 0.6


class Column:
    """An array that grows by doubling."""

    def __init__(self, dtype: Any, *shape: int) -> None:
        self._data: NDArray[Any] = np.zeros((0, *shape), dtype=dtype)
        self.values = self._data

    def extend(self, values: Any) -> None:
        start, end = len(self.values), len(self.values) + len(values)
        if end > len(self._data):
            grown = np.zeros((max(end, start * 3 // 2), *self._data.shape[1:]), dtype=self._data.dtype)
            grown[:start] = self.values
            self._data = grown
        self._data[start:end] = values
        self.values = self._data[:end]


class Labels(Column):
    """A column of repeated strings, held as numbers. `None` is 0."""

    def __init__(self) -> None:
        super().__init__(np.int32)
        self.codes: dict[str | None, int] = {None: 0}

    def code(self, label: str | None) -> int:
        return self.codes.setdefault(label, len(self.codes))

    def among(self, labels: Iterable[str | None]) -> Mask:
        wanted = np.zeros(len(self.codes), dtype=bool)
        wanted[[self.codes[label] for label in labels if label in self.codes]] = True
        mask: Mask = wanted[self.values]
        return mask


class Corpus:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self.places: dict[str, int] = {}
        self.unembedded: set[str] = set()
        self.at, self.until = Column(np.int64), Column(np.int64)
        self.traits, self.lengths = Column(np.int32), Column(np.int32)
        self.state, self.session, self.speaker = Labels(), Labels(), Labels()
        self._terms, self._owners = Column(np.uint32), Column(np.int32)
        self._vectors: Column | None = None
        # Set while the vectors are left in the database: gives the ids nearest to a vector, with their cosines.
        self.nearest: Callable[[bytes], dict[str, float]] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        vectors = 0 if self._vectors is None else self._vectors.values.nbytes
        return 2000 + vectors + 8 * len(self._terms.values) + 200 * len(self)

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

    def bm25(self, codes: Iterable[int], usable: Mask) -> Floats:
        """From the counts of the usable records alone, so that a score tells nothing of any others."""
        scores = np.zeros(len(self), dtype=np.float32)
        total = int(usable.sum())
        if not total:
            return scores
        mean_length = max(float(self.lengths.values[usable].mean()), 1.0)
        for code in set(codes):
            owners = self._owners.values[self._terms.values == code]
            places, counts = np.unique(owners[usable[owners]], return_counts=True)
            rarity = np.log(1 + (total - len(places) + 0.5) / (len(places) + 0.5))
            damping = K1 * (1 - B + B * self.lengths.values[places] / mean_length)
            scores[places] += rarity * counts * (K1 + 1) / (counts + damping)
        return scores

    def around(self, place: int, count: int, usable: Mask) -> tuple[list[str], list[str]]:
        """The ids of up to `count` usable records before and after one, in its session."""
        others = np.flatnonzero(usable & (self.session.values == self.session.values[place]))
        order = sorted(others.tolist(), key=lambda each: (self.at.values[each], self.ids[each]))
        middle = order.index(place)
        ids = [self.ids[each] for each in order]
        return ids[max(0, middle - count) : middle], ids[middle + 1 : middle + 1 + count]

    def _append(self, rows: Sequence[IndexRow]) -> None:
        if not rows:
            return
        first = len(self)
        self.ids += [row.id for row in rows]
        self.places.update((row.id, place) for place, row in enumerate(rows, first))
        self.at.extend([row.at for row in rows])
        self.until.extend([row.until for row in rows])
        self.traits.extend([row.traits for row in rows])
        self.state.extend([self.state.code(row.state) for row in rows])
        self.session.extend([self.session.code(row.session) for row in rows])
        self.speaker.extend([self.speaker.code(row.speaker) for row in rows])
        lengths = [len(row.terms) // 4 for row in rows]
        self.lengths.extend(lengths)
        self._terms.extend(np.frombuffer(b"".join(row.terms for row in rows), dtype="<u4"))
        self._owners.extend(np.repeat(np.arange(first, len(self)), lengths))
        if self._vectors is not None:
            self._vectors.extend(np.zeros((len(rows), self._vectors.values.shape[1]), dtype=np.int8))


def best(scores: Floats, among: Mask, count: int) -> Places:
    """The places of the `count` highest scores, highest first."""
    places = np.flatnonzero(among)
    if 0 < count < len(places):
        places = places[np.argpartition(-scores[places], count - 1)[:count]]
    ordered: Places = places[np.argsort(-scores[places], kind="stable")][:count]
    return ordered
