"""Narrowing down the records that might repeat the memories of an erasure, so that no two long lists are paired."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Generic

from wellkept.core.scope import Space
from wellkept.storage.tables.records import Record, RecordTable
from wellkept.text.terms import terms

MAX_SCANS = 8  # by the database; for more, reading every record once is quicker


class Candidates(Generic[Record]):
    """The records that hold all the term codes of any one of `clues`, indexed by their terms."""

    def __init__(self, table: RecordTable[Record], spaces: Sequence[Space], clues: Collection[Sequence[bytes]]) -> None:
        if len(clues) > MAX_SCANS:
            self._records = {record.id: record for record in table.everything(spaces)}
        else:
            self._records = {record.id: record for codes in clues for record in table.with_terms(spaces, codes)}
        self._postings: defaultdict[str, set[str]] = defaultdict(set)
        for record in self._records.values():
            for term in terms(record.text):
                self._postings[term].add(record.id)

    def holding(self, text: str) -> list[Record]:
        """Those that have every term of the text."""
        postings = sorted((self._postings[term] for term in set(terms(text))), key=len)
        ids = set.intersection(*postings) if postings else self._records
        return [self._records[id] for id in ids]
