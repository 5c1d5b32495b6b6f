"""What mem0's `search` and `get_all` do."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellkept.core import limits
from wellkept.core.ids import as_number, from_number
from wellkept.core.kinds import Status
from wellkept.core.records import Memory, Message
from wellkept.core.time import Moment
from wellkept.handle import Handle
from wellkept.interfaces.adapters import mem0_replies as replies
from wellkept.interfaces.adapters.mem0_entities import Entities
from wellkept.interfaces.adapters.mem0_replies import Reply
from wellkept.prompt.screened_files import WITHHELD, screened_lines
from wellkept.prompt.visibility import for_an_agent

MEMORIES_SHARE = 0.3  # of the results, when quotations compete for them
EXPIRED_FLOOR = 0.25  # the similarity from which an expired memory is relevant to a query
_ENDED = [status for status in Status if status is not Status.CURRENT]
_EXPIRED = [Status.EXPIRED, Status.ARCHIVED]


class Found(NamedTuple):
    reply: Reply
    score: float
    why: str
    record: Memory | Message


def memories(store: Handle, who: Entities, query: str, depth: int, as_of: Moment | None) -> Iterator[Found]:
    for mem, narrowing in who.readers(store):
        hits = mem.recall(query, limit=depth, as_of=as_of, **narrowing)
        items = _items(mem, [hit.record for hit in hits if isinstance(hit.record, Memory)], narrowing)
        yield from (Found(item, hit.score, hit.why, hit.record) for item, hit in zip(items, hits, strict=True))


def expired_memories(store: Handle, who: Entities, query: str) -> Iterator[Found]:
    """`recall` never sees these, so the latest are compared with the query."""
    for mem, narrowing in who.readers(store):
        expired = _expired(mem, narrowing)[-limits.HITS :]
        scores = mem.similarity(query, [memory.text for memory in expired])
        for memory, item, score in zip(expired, _items(mem, expired, narrowing), scores, strict=True):
            if score >= EXPIRED_FLOOR:
                yield Found(item, round(score, 4), "it is similar, and has expired", memory)


def quotations(store: Handle, who: Entities, query: str, depth: int, as_of: Moment | None) -> Iterator[Found]:
    for mem, labels in who.histories(store):
        hits = mem.search(query, limit=depth, role=["user", "assistant"], metadata=labels, as_of=as_of)
        for hit in for_an_agent(hits, query):
            assert isinstance(hit.record, Message)
            yield Found(
                replies.quotation(hit.record, hit.excerpt(replies.QUOTED_BYTES - 8)), hit.score, hit.why, hit.record
            )


def together(known: Sequence[Found], quoted: Sequence[Found], most: int) -> list[Found]:
    """The best memories, then quotations of other messages. Either takes the room that the other leaves."""
    sure = list(known[: max(round(most * MEMORIES_SHARE), min(most, 1))])
    sources = {id for found in sure if isinstance(found.record, Memory) for id in found.record.supports}
    quotes: list[Found] = []
    for found in quoted:
        if len(sure) + len(quotes) < most and found.record.id not in sources and is_quotable(found.record):
            quotes.append(found)
    return [*known[: most - len(quotes)], *quotes]


def is_quotable(message: Memory | Message) -> bool:
    """The history passed no gate."""
    return WITHHELD not in screened_lines(message.text)


def listed(store: Handle, who: Entities, show_expired: bool) -> Iterator[Reply]:
    for mem, narrowing in who.readers(store):
        yield from _items(mem, mem.list(**narrowing) + (_expired(mem, narrowing) if show_expired else []), narrowing)


def message_called(mem: Handle, id: str) -> Message | None:
    following = mem.history(after=from_number("h", as_number(id) - 1), limit=1)
    return next((message for message in following if message.id == id), None)


def has_expired(memory: Memory) -> bool:
    """By its `expiration_date`, while it was the latest version."""
    return memory.status in _EXPIRED and bool(memory.metadata.get("expiration_date")) and not memory.valid_until


def _expired(mem: Handle, narrowing: Reply) -> list[Memory]:
    return [memory for memory in mem.list(status=_EXPIRED, **narrowing) if has_expired(memory)]


def _items(mem: Handle, found: Sequence[Memory], narrowing: Reply) -> list[Reply]:
    """Each with the time of its first version. One listing finds those of all of them."""
    first = {memory.chain: memory for memory in found}
    if any(memory.version > 1 for memory in found):
        for old in mem.list(status=_ENDED, all_projects=narrowing.get("all_projects", False)):
            if old.chain in first and old.version < first[old.chain].version:
                first[old.chain] = old
    return [replies.item(memory, first[memory.chain]) for memory in found]
