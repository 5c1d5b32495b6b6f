"""English words that go together, such as "wedding" and "bride". `training/ranker` makes the table."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept.index.corpus import Corpus
from wellkept.models.vectors import Floats

TABLE = Path(__file__).with_name("associations.npy")


def is_english(code: int) -> bool:
    """Whether the term is a common word or name."""
    return _row(code) is not None


def associations(corpus: Corpus, wanted: Sequence[int]) -> Floats:
    """For each term and each record, how closely the record's nearest other word goes with the term, from 0 to 1."""
    strengths = np.zeros((len(wanted), len(corpus)), dtype=np.float32)
    if known := {position: row for position, code in enumerate(wanted) if (row := _row(code)) is not None}:
        table, codes = _table()
        entries = table[list(known.values())]
        row_indexes, which = corpus.postings.find(codes[entries["rows"]].ravel())
        starts = np.repeat(np.array(list(known)) * len(corpus), entries["rows"].shape[1])
        # An entry has its weakest associate first, so the strongest is written last.
        strengths.ravel()[starts.take(which) + row_indexes] = (entries["percent"] / np.float32(100)).take(which)
    return strengths


def _row(code: int) -> int | None:
    _, codes = _table()
    row = int(codes.searchsorted(np.uint32(code)))
    return row if row < len(codes) and codes[row] == code else None


@cache
def _table() -> tuple[NDArray[Any], NDArray[np.uint32]]:
    table = np.load(TABLE)
    return table, table["code"].copy()
