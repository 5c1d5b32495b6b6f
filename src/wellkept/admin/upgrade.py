"""The part of the migration from format 1 that SQL cannot do: linking each memory to its subjects."""

import logging
from contextlib import suppress

from wellkept.core.errors import ReadOnly
from wellkept.core.scope import space_of
from wellkept.engine import Engine
from wellkept.models.protocol import Utterance
from wellkept.write.links import with_links

BATCH = 256


def finish_migration(engine: Engine, tenants: list[str]) -> None:
    """Run when a store is opened. It goes on where it was cut off; a read-only store goes without."""
    with suppress(ReadOnly):
        with engine.store.writing(tenants[0], ()):  # so that no model is loaded in vain
            pass
        logging.getLogger("wellkept").warning(
            "Upgrading the store: linking memories to their subjects. This runs once."
        )
        for tenant in tenants:
            link_subjects(engine, tenant)


def link_subjects(engine: Engine, tenant: str) -> None:
    """Link the memories that have never been read for their subjects."""
    while True:
        with engine.store.reading(tenant) as tx:
            memories = tx.memories.unlinked(tx.spaces(), BATCH)
        if not memories:
            return
        candidates = engine.judge.appraise([Utterance(memory.text, memory.stated_at) for memory in memories])
        linked = [with_links(engine, memory, one.subjects) for memory, one in zip(memories, candidates, strict=True)]
        with engine.store.writing(tenant, set(map(space_of, linked))) as tx:
            tx.memories.set_links(linked)
