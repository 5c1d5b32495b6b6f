"""Noting that memories were put to use."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from wellkept.core.errors import Unavailable
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine

USE_RESOLUTION = timedelta(minutes=1)  # of `used_at`, so that a busy reader is not a busy writer


def note_use(engine: Engine, scope: Scope, memories: Sequence[Memory], now: datetime) -> None:
    """Being used does not revalidate a memory."""
    if ids := [memory.id for memory in memories if memory.used_at is None or now - memory.used_at >= USE_RESOLUTION]:
        with suppress(Unavailable), engine.store.writing(scope.tenant, (), best_effort=True) as tx:
            tx.memories.mark_used(ids, now)
