"""The synonyms and instances in `synonyms.txt`, by term code. An embedder links them too weakly."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from wellkept.text.terms import stems, term_code


class Synonyms(NamedTuple):
    of: dict[int, list[int]]
    vocabulary: frozenset[int]


@cache
def synonyms() -> Synonyms:
    table: dict[int, list[int]] = {}
    for line in Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()[1:]:
        names, instances = map(_codes, line.split(":"))
        for name in names:
            table.setdefault(name, []).extend(code for code in names + instances if code != name)
    return Synonyms(table, frozenset(code for codes in (table, *table.values()) for code in codes))


def _codes(words: str) -> list[int]:
    listed = words.split()
    return [term_code(root if word.isalpha() else word) for word, root in zip(listed, stems(listed), strict=True)]
