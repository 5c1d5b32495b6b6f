"""What a new statement does to the memories around it: words decide the relation, trust and time the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from wellkept.core.kinds import Source, Status
from wellkept.core.lifetime import WAITING, last_said
from wellkept.core.records import Memory
from wellkept.models.protocol import Comparison, Relation
from wellkept.storage.tables.records import Derived

_TRUST = {
    Source.RECORD: 3,
    Source.USER: 2,
    Source.AGENT: 1,
    Source.IMPORT: 1,
    Source.TOOL: 0,
    Source.INFERENCE: 0,
}


class Incoming(NamedTuple):
    """A memory that is about to be stored, and what the judge said of it."""

    memory: Memory
    derived: Derived
    announces_change: bool = False
    lead_in: str = ""
    corrects: str | None = None  # the id of the message whose statement it corrects


class Related(NamedTuple):
    memory: Memory
    comparison: Comparison


class Step(Enum):
    CREATE = auto()
    REINFORCE = auto()
    SUPERSEDE = auto()
    BACKDATE = auto()  # it is an earlier version of what stands
    DISPUTE = auto()


@dataclass(frozen=True)
class Plan:
    step: Step
    targets: tuple[Memory, ...] = ()
    reason: str = ""
    answered: tuple[Memory, ...] = ()  # waiting memories that this statement settles


def trust_in(source: Source) -> int:
    return _TRUST[source]


def trust(memory: Memory) -> int:
    return max(_TRUST[memory.source], _TRUST[Source.USER] if memory.confirmed else 0)


def has_user_trust(memory: Memory) -> bool:
    """Only such a statement can answer what waits for a person."""
    return trust(memory) >= _TRUST[Source.USER]


def is_firm(memory: Memory) -> bool:
    return memory.status is Status.CURRENT and has_user_trust(memory)


def reconcile(incoming: Memory, related: Sequence[Related]) -> Plan:
    """`incoming` is current if the gate admitted it, and pending if not."""
    twins = [neighbour.memory for neighbour in related if neighbour.comparison.relation is Relation.SAME]
    waiting_twins = tuple(twin for twin in twins if twin.status in WAITING)
    answers = is_firm(incoming)
    answered = waiting_twins if answers else ()
    if standing_twin := next((twin for twin in twins if twin.status is Status.CURRENT), None):
        return Plan(Step.REINFORCE, (standing_twin,), "It was known already.", answered)
    plan = _against(incoming, [neighbour for neighbour in related if contradicts(neighbour)])
    if waiting_twins and (not answers or plan.step is Step.DISPUTE):
        return Plan(
            Step.REINFORCE,
            waiting_twins[:1],
            "It already waits for confirmation; repeating does not admit it.",
        )
    return Plan(plan.step, plan.targets, plan.reason, answered)


def contradicts(related: Related) -> bool:
    opposed = related.comparison.relation in (Relation.REPLACES, Relation.CLASHES)
    return opposed and related.memory.status is Status.CURRENT


def _against(incoming: Memory, opposed: Sequence[Related]) -> Plan:
    if not opposed:
        return Plan(Step.CREATE)
    standing = tuple(neighbour.memory for neighbour in opposed)
    if incoming.status is not Status.CURRENT:
        return Plan(Step.DISPUTE, standing, "It casts doubt on a standing memory, which stays in use for now.")
    if later := tuple(memory for memory in standing if last_said(memory, incoming.created_at) > incoming.stated_at):
        if trust(incoming) <= trust(later[0]):
            return Plan(
                Step.BACKDATE,
                later[:1],
                "Something else was said later, so it is kept as an earlier version.",
            )
        return Plan(Step.DISPUTE, standing, "It is more trusted than a standing memory, but older.")
    if any(trust(incoming) < trust(memory) for memory in standing):
        return Plan(Step.DISPUTE, standing, "It contradicts a memory from a more trusted source.")
    replaced = [neighbour for neighbour in opposed if neighbour.comparison.relation is Relation.REPLACES]
    if replaced:
        return Plan(Step.SUPERSEDE, tuple(neighbour.memory for neighbour in replaced), replaced[0].comparison.reason)
    return Plan(Step.DISPUTE, standing, f"{opposed[0].comparison.reason} The standing memory stays in use for now.")
