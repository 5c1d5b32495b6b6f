"""Taking back what was said: it goes out of use, and whatever it had replaced comes back."""

from wellkept.core.kinds import Decision, Mark, Role, Status
from wellkept.core.lifetime import OPEN
from wellkept.core.records import Memory
from wellkept.core.results import Outcome
from wellkept.core.scope import space_of
from wellkept.ledger import Ledger
from wellkept.marks.stored import tighten
from wellkept.text.terms import terms

REACH = 20  # of the user's turns, in which a retraction may name what it means
# They are how one takes something back, so they cannot say what.
_TAKING_BACK = frozenset(
    terms("forget ignore drop delete remove store save keep remember memory note rule say tell never about don't just")
)


def retract(ledger: Ledger, turn_before: str, words: str) -> Outcome:
    """Retract what `words` name among the user's recent statements, or else what the turn before stated."""
    recent = {turn_before}
    for message in ledger.tx.messages.get(ledger.scope.history_spaces, [turn_before]).values():
        earlier = ledger.tx.messages.latest(
            space_of(message), [Role.USER], REACH, before=message.id, session=message.session
        )
        recent.update(turn.id for turn in earlier if turn.speaker == message.speaker)
    linked = ledger.tx.memories.linked_to(ledger.spaces, recent)
    standing = [one for one in linked if (one.status in OPEN or _is_merged(one)) and one.user == ledger.scope.user]
    meant = _named(standing, words) or [memory for memory in standing if turn_before in memory.supports]
    ledger.mark_sources(meant, Mark.RETRACTED)
    if not meant:
        tighten(ledger.tx, ledger.scope.history_spaces, [turn_before], Mark.RETRACTED, ledger.now)
        return Outcome(Decision.REJECT, f"Nothing was remembered from it. To erase it: wellkept forget {turn_before}")
    for memory in meant:
        dropped = ledger.drop(ledger.take_out_of_merge(memory), "The user took it back.")
        ledger.audit("retracted", memory.id)
        if memory.supersedes and memory.supports[0] in recent:
            for replaced in ledger.load([memory.supersedes]):
                ledger.update(replaced, status=Status.CURRENT, valid_until=None)
    # Erasing a message takes only what was learned from it alone.
    id = turn_before if dropped.supports == (turn_before,) else dropped.id
    reason = f"It is out of use. To erase it for good: wellkept forget {id}"
    return Outcome(Decision.REJECT, reason, memory=ledger.shown(dropped))


def _is_merged(memory: Memory) -> bool:
    return memory.status is Status.ARCHIVED and memory.valid_until is not None


def _named(memories: list[Memory], words: str) -> list[Memory]:
    """The latest of those that share the most words with the retraction."""
    wanted = set(terms(words)) - _TAKING_BACK
    shared = {memory.id: len(wanted.intersection(terms(memory.text))) for memory in memories}
    return sorted((memory for memory in memories if shared[memory.id]), key=lambda one: (shared[one.id], one.id))[-1:]
