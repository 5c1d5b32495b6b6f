"""Vectors as they are stored and compared: one signed byte a dimension, by cosine."""

from collections.abc import Callable, Sequence

import numpy as np
import simsimd
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bytes = NDArray[np.int8]
Embed = Callable[[Sequence[str]], Floats]  # one unit-length row a text


def pack(vectors: Floats) -> list[bytes]:
    """Quantize each row to its own full range; a cosine does not see the scale."""
    peak = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return [row.tobytes() for row in np.rint(vectors * (127 / peak)).astype(np.int8)]


def unpack(vector: bytes) -> Bytes:
    return np.frombuffer(vector, dtype=np.int8)


def dots(matrix: Bytes, other: Bytes) -> Floats:
    """Each row's dot product with one vector, or with the same row of another matrix."""
    if len(matrix) < 2:  # of one pair, simsimd returns a number
        return np.asarray((matrix.astype(np.float32) * other).sum(axis=1))
    return np.asarray(simsimd.dot(matrix, other, out_dtype="float32"))


def scales(matrix: Bytes) -> Floats:
    """What brings each row to unit length."""
    return np.asarray(1 / np.sqrt(np.maximum(dots(matrix, matrix), 1)))


def cosines(matrix: Bytes, vector: bytes, row_scales: Floats | None = None) -> Floats:
    """The cosine of each row with `vector`; 0 for a row of zeros. Knowing the rows' `scales` halves the work."""
    wanted = unpack(vector)
    return dots(matrix, wanted) * (scales(matrix) if row_scales is None else row_scales) * scales(wanted[None])


def unit_rows(matrix: Bytes) -> Floats:
    return matrix * scales(matrix)[:, None]
