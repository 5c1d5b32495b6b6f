"""What is stored with a record for the index: its terms, its form and its vectors."""

import struct
from collections.abc import Sequence
from itertools import accumulate, chain, islice

from wellkept.models.embedder import Embedder
from wellkept.storage.tables.records import Derived
from wellkept.text.passages import LONGEST
from wellkept.text.terms import packed_terms, traits


def derive(records: Sequence[Sequence[str]], embedder: Embedder | None, *, patient: bool = False) -> list[Derived]:
    """Each record is given as its passages, which add up to its text."""
    texts = [passage.strip() for passages in records for passage in passages]
    vectors = iter(embedder.vectors(texts, patient=patient) if embedder else ())
    found = []
    for passages in records:
        terms, text = list(map(packed_terms, passages)), "".join(passages)
        own = [vector for vector in islice(vectors, len(passages)) if vector]
        row = Derived(b"".join(terms), traits(text), embedder.code if embedder and own else None, _mean(own))
        if len(text) > LONGEST:
            layout = chain(*zip(accumulate(map(len, passages)), (len(codes) // 4 for codes in terms), strict=True))
            packed = struct.pack(f"<{2 * len(passages)}I", *layout)
            row = row._replace(passages=packed, passage_vectors=b"".join(own) if len(own) > 1 else None)
        found.append(row)
    return found


def _mean(vectors: Sequence[bytes]) -> bytes | None:
    if len(vectors) < 2:
        return vectors[0] if vectors else None
    from wellkept.models.vectors import pack, unit_rows, unpack

    return pack(unit_rows(unpack(b"".join(vectors)).reshape(len(vectors), -1)).mean(axis=0, keepdims=True))[0]
