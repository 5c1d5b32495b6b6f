"""The vectors of the vocabulary's pieces, which both networks share. Training and judging both use this."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wellkept.models.vectors import Floats


class Embeddings:
    """Each number is stored in four bits, which choose one of its column's sixteen levels."""

    def __init__(self, folder: Path) -> None:
        self._codes = np.load(folder / "embedding_codes.npy", mmap_mode="r")
        self._levels = np.load(folder / "embedding_levels.npy")

    def __call__(self, ids: Sequence[Sequence[int]]) -> Floats:
        packed = self._codes[np.asarray(ids)]
        codes = np.concatenate([packed >> 4, packed & 15], axis=-1)
        vectors: Floats = self._levels[np.arange(len(self._levels)), codes]
        return vectors
