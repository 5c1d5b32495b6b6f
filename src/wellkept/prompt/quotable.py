"""Which messages may be put before an agent unasked. `search` is not bound by this: it returns what it is asked for."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from wellkept.core.kinds import SPOKEN, Role, Sensitivity, Status
from wellkept.core.lifetime import REJECTED, WAITING
from wellkept.core.records import WITHHELD, Memory, Message
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.models.guards import is_off_the_record
from wellkept.prompt.fence import defuse

REPLACED, PARTLY_REPLACED = " (since replaced)", " (since replaced in part)"


class Vetted(NamedTuple):
    withheld: dict[str, str]  # a reason for each id
    sensitive: dict[str, list[Memory]]  # for a message's id, those that it, or the turn that it answers, stated
    replaced: dict[str, str]  # a remark for each that stated something that has been replaced since


def vet(engine: Engine, scope: Scope, messages: Sequence[Message], before: Mapping[str, Message]) -> Vetted:
    """`before` holds the user's turn that each reply answers. A reply shares its fate, since it may repeat it."""
    ids = {message.id for message in (*messages, *before.values())}
    learned: dict[str, list[Memory]] = {id: [] for id in ids}
    with engine.store.reading(scope.tenant) as tx:
        unread = tx.unread.among(ids)
        for memory in tx.memories.linked_to(scope.memory_spaces, ids) if ids else ():
            for id in ids.intersection(memory.supports):
                learned[id].append(memory)
    vetted = Vetted({}, {}, {})
    for message in messages:
        turns = [message, *filter(None, [before.get(message.id)])]
        memories = [memory for turn in turns for memory in learned[turn.id]]
        if reason := _reason_to_withhold(turns, memories, unread):
            vetted.withheld[message.id] = reason
        if sensitive := [memory for memory in memories if memory.sensitivity is not Sensitivity.NORMAL]:
            vetted.sensitive[message.id] = sensitive
        if Status.SUPERSEDED in (statuses := {memory.status for memory in learned[message.id]}):
            vetted.replaced[message.id] = PARTLY_REPLACED if Status.CURRENT in statuses else REPLACED
    return vetted


def _reason_to_withhold(turns: Sequence[Message], memories: Sequence[Memory], unread: Collection[str]) -> str:
    if turns[0].role not in SPOKEN or turns[0].is_file_passage:
        return "only the user's and the assistant's words are quoted"
    if any(is_off_the_record(turn.text) for turn in turns):
        return "it was off the record"
    if any(turn.metadata.get(WITHHELD) for turn in turns) or any(memory.reason == REJECTED for memory in memories):
        return "what it stated was rejected, taken back, or sensitive and short-lived"
    if any(memory.status in WAITING and memory.sensitivity is not Sensitivity.NORMAL for memory in memories):
        return "it is sensitive, and waits for confirmation"
    return "the judge has yet to read it" if any(turn.id in unread for turn in turns) else ""


def turns_answered(messages: Sequence[Message]) -> dict[str, Message]:
    """For each reply among one session's messages, which are in order, the user's turn before it."""
    answered, asked = {}, None
    for message in messages:
        if message.role is Role.USER:
            asked = message
        elif asked and message.role is Role.ASSISTANT:
            answered[message.id] = asked
    return answered


def on_one_line(text: str, most: int) -> str:
    """Stored words that can forge neither the fence nor a line of their own, cut between words."""
    line = " ".join(text[: 2 * most].split())
    if len(line) > most or len(text) > 2 * most:
        line = (line[:most].rpartition(" ")[0] or line[:most]) + " …"
    return defuse(line)
