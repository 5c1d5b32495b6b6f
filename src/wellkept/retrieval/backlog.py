"""Vectors for records that lack them: stored in a hurry, without a model, or under another one."""

import heapq
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, Literal

from wellkept.core.errors import Unavailable
from wellkept.core.scope import Space
from wellkept.engine import Engine
from wellkept.storage.store import Transaction
from wellkept.storage.tables.shelf import Shelf

ShelfName = Literal["memories", "messages"]
BATCH = 256
IN_PASSING, IN_A_HURRY = 2048, 16  # records that one read may embed before it answers
SECONDS_IN_PASSING, SMALL_BATCH = 4.0, 32


def shelf_of(tx: Transaction, name: ShelfName) -> Shelf[Any]:
    return tx.memories if name == "memories" else tx.messages


def ready_to_read(engine: Engine, tenant: str, name: ShelfName, spaces: tuple[Space, ...]) -> bool:
    """Work off some of the spaces' backlog. False if they hold nothing, which spares loading the model."""
    with engine.store.reading(tenant) as tx, engine.index.corpus(tenant, shelf_of(tx, name), spaces) as corpus:
        has_records, missing = bool(len(corpus)), set(corpus.unembedded)
    if missing and engine.embedder.model():
        _catch_up(engine, tenant, name, spaces, missing)
    return has_records


def _catch_up(
    engine: Engine, tenant: str, name: ShelfName, spaces: tuple[Space, ...], missing: Collection[str]
) -> None:
    """Embed the newest of `missing`. The read goes on by words for the rest, and if the store cannot be written."""
    newest = heapq.nlargest(IN_A_HURRY if engine.pace.hurried else IN_PASSING, missing)
    give_up = time.monotonic() + SECONDS_IN_PASSING
    with suppress(Unavailable):
        for start in range(0, len(newest), SMALL_BATCH):
            if time.monotonic() < give_up:
                sum(embed(engine, tenant, name, spaces, newest[start : start + SMALL_BATCH], casual=True))


def embed(
    engine: Engine,
    tenant: str,
    name: ShelfName,
    spaces: tuple[Space, ...],
    ids: list[str],
    *,
    casual: bool = False,
) -> Iterator[int]:
    """Yields the size of each batch once it is saved, so that an interruption loses at most one."""
    for start in range(0, len(ids), BATCH):
        with engine.store.reading(tenant) as tx:
            records = list(shelf_of(tx, name).get(spaces, ids[start : start + BATCH]).values())
        derived = engine.derive([each.text for each in records])
        if any(each.vector is None for each in derived):
            raise Unavailable("The embedder cannot be used, so no vectors were made.")
        with engine.store.writing(tenant, spaces, casual=casual) as tx:
            shelf_of(tx, name).set_derived(zip(records, derived, strict=True))
        yield len(ids[start : start + BATCH])
