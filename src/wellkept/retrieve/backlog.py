"""Vectors for records that lack them: stored in a hurry, without a model, under another one, or in an older format."""

import heapq
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, Literal

from wellkept.core.errors import Unavailable
from wellkept.core.scope import Space
from wellkept.engine import Engine
from wellkept.storage.store import Transaction
from wellkept.storage.tables.records import RecordTable

TableName = Literal["memories", "messages"]
BATCH = 256
MAX_PER_READ = 2048  # records that one read may embed before it answers
OF_A_LARGE_BACKLOG = 16
TURNS_A_PROMPT = 3
MAX_SECONDS_PER_READ, SMALL_BATCH = 0.15, 4


def record_table(tx: Transaction, name: TableName) -> RecordTable[Any]:
    return tx.memories if name == "memories" else tx.messages


def embed_pending(
    engine: Engine, tenant: str, name: TableName, spaces: tuple[Space, ...], missing: Collection[str]
) -> None:
    """Embed the newest of `missing`. The read goes on by words for the rest, and if the store cannot be written."""
    if not missing or not engine.embedder.model():
        return
    # Reads would hardly dent a backlog over the limit, so it is left to `catch_up`.
    newest = heapq.nlargest(OF_A_LARGE_BACKLOG if len(missing) > MAX_PER_READ else MAX_PER_READ, missing)
    give_up = time.monotonic() + MAX_SECONDS_PER_READ
    with suppress(Unavailable):
        for start in range(0, len(newest), SMALL_BATCH):
            if time.monotonic() < give_up:
                sum(embed(engine, tenant, name, spaces, newest[start : start + SMALL_BATCH], best_effort=True))


def embed_last_turns(engine: Engine, tenant: str, space: Space) -> None:
    """Hooks store turns without vectors. Each prompt has the embedder loaded, and so keeps up with them."""
    with engine.store.reading(tenant) as tx:
        missing = tx.messages.turns_without_vectors(space, TURNS_A_PROMPT)
    embed_pending(engine, tenant, "messages", (space,), missing)


def embed(
    engine: Engine,
    tenant: str,
    name: TableName,
    spaces: tuple[Space, ...],
    ids: list[str],
    *,
    best_effort: bool = False,
) -> Iterator[int]:
    """Yields the size of each batch once it is saved, so that an interruption loses at most one."""
    for start in range(0, len(ids), BATCH):
        with engine.store.reading(tenant) as tx:
            records = list(record_table(tx, name).get(spaces, ids[start : start + BATCH]).values())
        derived = engine.derive_for(records, patient=not best_effort)
        if any(row.vector is None for row in derived):
            raise Unavailable("The embedder cannot be used, so no vectors were made.")
        with engine.store.writing(tenant, spaces, best_effort=best_effort) as tx:
            record_table(tx, name).set_derived(zip(records, derived, strict=True))
        yield len(ids[start : start + BATCH])
