"""Keeps each scope's corpus in step with the store, by reading only what has changed."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

from wellkept.core.forking import after_fork
from wellkept.core.scope import Space
from wellkept.storage.tables.records import RecordTable, SpaceVersion

if TYPE_CHECKING:
    from wellkept.index.corpus import Corpus

LOAD_BATCH = 10_000
LARGE_SCOPE = 20_000  # records; above it, a database that can scan vectors keeps them
NEAREST = 2000


class _View:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.versions: dict[Space, SpaceVersion] = {}
        self.corpus: Corpus | None = None
        self.size = 0
        self.holds_vectors = True


class IndexCache:
    def __init__(self, embedder: int, budget_bytes: int, *, database_scans: bool) -> None:
        self._database_scans = database_scans
        self._embedder = embedder
        self._budget = budget_bytes
        self._reset()
        after_fork(self._reset)  # another thread may have held a view, or been halfway through loading it

    def _reset(self) -> None:
        self._used = 0
        self._views: OrderedDict[tuple[str, str, tuple[Space, ...]], _View] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def corpus(
        self, tenant: str, table: RecordTable[Any], spaces: tuple[Space, ...], vectors: Iterable[bytes | None] = ()
    ) -> Iterator[Corpus]:
        """The spaces' records, for this thread alone until the block ends. It can be asked about `vectors`.

        The table's transaction must not have written yet: what it wrote might still be rolled back.
        """
        key = (tenant, table.name, spaces)
        with self._lock:
            view = self._views.setdefault(key, _View())
            self._views.move_to_end(key)
        with view.lock:
            corpus = self._refresh(view, table, spaces)
            self._account(key, view, corpus.size)
            if not view.holds_vectors:
                corpus.nearest = {
                    vector: table.nearest(spaces, self._embedder, vector, NEAREST) for vector in vectors if vector
                }
            try:
                yield corpus
            finally:
                corpus.nearest = {}

    def drop(self, tenant: str, spaces: Collection[Space]) -> None:
        """Let go of erased records now. Other processes see the new epoch at their next read."""
        with self._lock:
            for key in [key for key in self._views if key[0] == tenant and any(s in spaces for s in key[2])]:
                self._used -= self._views.pop(key).size

    def holds(self, tenant: str, ids: Collection[str]) -> bool:
        with self._lock:
            corpora = [view.corpus for key, view in self._views.items() if key[0] == tenant]
        return any(id in corpus.row_indexes for corpus in corpora if corpus for id in ids)

    def _refresh(self, view: _View, table: RecordTable[Any], spaces: tuple[Space, ...]) -> Corpus:
        versions = table.versions(spaces)
        if view.corpus is not None and versions == view.versions:
            return view.corpus
        from wellkept.index.corpus import Corpus

        # Until the load has succeeded, the view must not pass for a current one.
        corpus, seen, view.corpus = view.corpus, view.versions, None
        if corpus is None or not all(_follows(versions.get(space), version) for space, version in seen.items()):
            corpus, seen = Corpus(), {}
            view.holds_vectors = not (self._database_scans and table.count(spaces) > LARGE_SCOPE)
        for space, version in versions.items():
            if version != seen.get(space):
                after = seen[space].revision if space in seen else 0
                rows = table.index_rows(space, after, self._embedder, vectors=view.holds_vectors)
                while batch := list(islice(rows, LOAD_BATCH)):
                    corpus.put(batch)
        view.corpus, view.versions = corpus, versions
        return corpus

    def _account(self, key: tuple[str, str, tuple[Space, ...]], view: _View, size: int) -> None:
        with self._lock:
            if self._views.get(key) is view:
                self._used += size - view.size
                view.size = size
            if self._used > self._budget:
                # A prompt reads both tables in turn, so the latest view of each stays, however large.
                latest = {name[1]: name for name in self._views}.values()
                for name in [name for name in self._views if name not in latest]:
                    if self._used > self._budget:
                        self._used -= self._views.pop(name).size


def _follows(now: SpaceVersion | None, seen: SpaceVersion) -> bool:
    """Whether rows were only added or updated since. A lower revision means a restore or a failover."""
    return now is not None and now.epoch == seen.epoch and now.revision >= seen.revision
