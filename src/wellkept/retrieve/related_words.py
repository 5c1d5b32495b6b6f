"""English words that can stand for each other, by their term codes.

`synonyms.txt` lists synonyms and instances. `associations.npy`, which `training/ranker` makes, holds each common word's
nearest words, such as "wedding" and "bride".
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept.text.terms import stems, term_code

ASSOCIATIONS = Path(__file__).with_name("associations.npy")
EXACT, SYNONYM = 100, 99  # strengths in percent; an associate's is its cosine


def related_codes(codes: Sequence[int]) -> tuple[NDArray[np.uint32], NDArray[np.uint8], NDArray[np.intp]]:
    """The related terms, their strengths, and which of `codes` each belongs to. Each one's weakest come first."""
    found = [_related(code) for code in codes]
    table = np.concatenate(found or [_related(0)], axis=1)
    return table[0], table[1].astype(np.uint8), np.repeat(np.arange(len(found)), [part.shape[1] for part in found])


def is_known_word(code: int) -> bool:
    return _row(code) is not None or code in listed_words()


@cache
def synonyms() -> dict[int, list[int]]:
    table: dict[int, list[int]] = {}
    for line in Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()[1:]:
        names, instances = map(_codes, line.split(":"))
        for name in names:
            table.setdefault(name, []).extend(code for code in names + instances if code != name)
    return table


@cache
def listed_words() -> frozenset[int]:
    return frozenset(code for codes in (synonyms(), *synonyms().values()) for code in codes)


@lru_cache(maxsize=4096)
def _related(code: int) -> NDArray[np.uint32]:
    table, codes = _associations()
    listed = synonyms().get(code, [])
    found = np.array([listed, [SYNONYM] * len(listed)], dtype=np.uint32)
    if (row := _row(code)) is None:
        return found
    return np.concatenate([[codes[table[row]["rows"]], table[row]["percent"]], found], axis=1)


def _row(code: int) -> int | None:
    _, codes = _associations()
    row = int(codes.searchsorted(np.uint32(code)))
    return row if row < len(codes) and codes[row] == code else None


@cache
def _associations() -> tuple[NDArray[Any], NDArray[np.uint32]]:
    table = np.load(ASSOCIATIONS)
    return table, table["code"].copy()


def _codes(words: str) -> list[int]:
    listed = words.split()
    return [term_code(root if word.isalpha() else word) for word, root in zip(listed, stems(listed), strict=True)]
