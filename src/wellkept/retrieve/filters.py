"""What a caller narrows a read to. Applied before ranking."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from wellkept.core.kinds import MemoryType, Role, member
from wellkept.core.limits import TEXT_BYTES, check_text
from wellkept.core.records import Memory, Message
from wellkept.core.scope import Space
from wellkept.core.time import to_micros
from wellkept.engine import Engine
from wellkept.storage.store import Transaction
from wellkept.text.folding import fold

if TYPE_CHECKING:
    from wellkept.index.corpus import Corpus, Mask


class Filters(NamedTuple):
    since: datetime | None = None
    until: datetime | None = None
    session: str | None = None
    roles: frozenset[str] | None = None
    types: frozenset[str] | None = None
    metadata: Mapping[str, Any] | None = None
    pieces: tuple[str, ...] = ()  # folded; a text must hold them all. Only listings have them

    def admits(self, record: Memory | Message) -> bool:
        at = record.stated_at if isinstance(record, Memory) else record.at
        kinds, kind = (self.types, record.type) if isinstance(record, Memory) else (self.roles, record.role)
        return (
            (self.since is None or at >= self.since)
            and (self.until is None or at <= self.until)
            and (self.session is None or record.session == self.session)
            and (kinds is None or kind in kinds)
            and self._fits(record.metadata)
            and (not self.pieces or all(map(fold(record.text).__contains__, self.pieces)))
        )

    def history_mask(self, tx: Transaction, spaces: Collection[Space], corpus: Corpus) -> Mask:
        mask = self._in_time(corpus)
        if self.session is not None:
            mask &= corpus.session.among([self.session])
        if self.roles is not None:
            mask &= corpus.state.among(self.roles)
        if self.metadata:
            mask &= corpus.mask_of(id for id, metadata in tx.messages.with_metadata(spaces) if self._fits(metadata))
        return mask

    def memory_mask(self, tx: Transaction, spaces: Collection[Space], corpus: Corpus) -> Mask:
        mask = self._in_time(corpus)
        if self.types is not None:
            mask &= corpus.mask_of(tx.memories.ids_of_types(spaces, self.types))
        if self.metadata:
            mask &= corpus.mask_of(id for id, metadata in tx.memories.with_metadata(spaces) if self._fits(metadata))
        return mask

    def _in_time(self, corpus: Corpus) -> Mask:
        mask = corpus.mask_of_all()
        if self.since:
            mask &= corpus.at.values >= to_micros(self.since)
        if self.until:
            mask &= corpus.at.values <= to_micros(self.until)
        return mask

    def _fits(self, metadata: Mapping[str, Any]) -> bool:
        return all(key in metadata and metadata[key] == value for key, value in (self.metadata or {}).items())


def read_filters(
    engine: Engine,
    *,
    since: object = None,
    until: object = None,
    session: object = None,
    role: object = None,
    type: object = None,
    metadata: object = None,
    contains: object = None,
) -> Filters:
    return Filters(
        since=engine.moment(since, "since"),
        until=engine.moment(until, "until", end_of_day=True),
        session=None if session is None else engine.fields.identifier(session, "session"),
        roles=one_or_many(Role, role, "role"),
        types=one_or_many(MemoryType, type, "type"),
        metadata=engine.fields.metadata(metadata),
        pieces=() if contains is None else tuple(map(fold, check_text(contains, "contains", TEXT_BYTES).split())),
    )


def one_or_many(vocabulary: type[StrEnum], value: object, name: str) -> frozenset[str] | None:
    if value is None:
        return None
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return frozenset(member(vocabulary, item, name) for item in values)
