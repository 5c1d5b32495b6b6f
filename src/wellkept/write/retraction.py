"""Taking back what was said: it goes out of use, and whatever it had replaced comes back."""

from collections.abc import Collection

from wellkept.core.kinds import Decision, Learner, Mark, Role, Status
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
        dropped = take_back(ledger, ledger.take_out_of_merge(memory), "The user took it back.", recent)
        ledger.audit("retracted", memory.id)
    # Erasing a message takes only what was learned from it alone.
    id = turn_before if dropped.supports == (turn_before,) else dropped.id
    reason = f"It is out of use. To erase it for good: wellkept forget {id}"
    return Outcome(Decision.REJECT, reason, memory=ledger.shown(dropped))


def take_back(ledger: Ledger, memory: Memory, reason: str, turns: Collection[str]) -> Memory:
    """Drop a memory. If it came from those turns, bring back what stood before them."""
    dropped, version = ledger.drop(memory, reason), memory
    while version.supersedes and version.supports[:1] and version.supports[0] in turns:
        if not (earlier := ledger.load([version.supersedes])):
            break
        # A distilled memory may only reword the version before it.
        is_the_same_point = version.learned_by is Learner.MODEL and not set(earlier[0].supports).isdisjoint(turns)
        if not is_the_same_point:
            ledger.update(earlier[0], status=Status.CURRENT, valid_until=None)
            break
        version = earlier[0]
    return dropped


def _is_merged(memory: Memory) -> bool:
    return memory.status is Status.ARCHIVED and memory.valid_until is not None


def _named(memories: list[Memory], words: str) -> list[Memory]:
    """The latest of those that share the most words with the retraction."""
    wanted = set(terms(words)) - _TAKING_BACK
    shared = {memory.id: len(wanted.intersection(terms(memory.text))) for memory in memories}
    return sorted((memory for memory in memories if shared[memory.id]), key=lambda one: (shared[one.id], one.id))[-1:]
