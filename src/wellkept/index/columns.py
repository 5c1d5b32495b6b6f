"""Arrays that grow."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
RowIndexes = NDArray[np.intp]


class Column:
    """An array that keeps room to spare, so that adding to it is cheap."""

    def __init__(self, dtype: Any, *shape: int) -> None:
        self._data: NDArray[Any] = np.zeros((0, *shape), dtype=dtype)
        self.values = self._data

    def extend(self, values: Any) -> None:
        start, end = len(self.values), len(self.values) + len(values)
        if end > len(self._data):
            grown = np.zeros((end * 3 // 2, *self._data.shape[1:]), dtype=self._data.dtype)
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

    def encode(self, labels: Sequence[str | None]) -> list[int]:
        for label in dict.fromkeys(labels):
            self.code(label)
        return list(map(self.codes.__getitem__, labels))

    def among(self, labels: Iterable[str | None]) -> Mask:
        """Meant for a few labels: it passes over the column once for each."""
        mask = np.zeros(len(self.values), dtype=bool)
        for code in {self.codes[label] for label in labels if label in self.codes}:
            mask |= self.values == code
        return mask
