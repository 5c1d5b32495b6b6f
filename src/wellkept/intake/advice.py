"""What the language model adds to the write flow. All of it happens before the write lock is taken."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from wellkept.core.kinds import TEMPORARY
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.core.statements import Candidate, Comparison, Relation, Stance, Utterance
from wellkept.engine import Engine
from wellkept.intake.detection import appraise
from wellkept.intake.detection.message import own_sentences
from wellkept.intake.drafts import Draft
from wellkept.intake.neighbours import Neighbours
from wellkept.language.advisor import Advisor, Proposal, is_drawn_from
from wellkept.language.comparison import compare

GROUNDED = 0.6  # of a proposal's words must be the message's own, or a person has to confirm it
SUSPICIOUSLY_CLOSE = 0.75  # a cosine at which "both can hold" deserves a second opinion
MOST_QUESTIONS = 3  # for one statement


def with_proposals(advisor: Advisor, utterance: Utterance, detected: list[Candidate]) -> list[Candidate]:
    """It adds to what was detected, and only from the user's own words: nothing off the record is sent."""
    own = [each.clause.text for each in own_sentences(utterance.text)]
    candidates = list(detected)
    for proposal in advisor.propose(utterance) if own else ():
        if _overlaps(proposal.evidence, own) and not _overlaps(proposal.evidence, [each.evidence for each in detected]):
            candidates.append(_candidate(proposal, utterance))
    return candidates


def _overlaps(quote: str, others: Sequence[str]) -> bool:
    return any(quote.rstrip(".!") in each or each.rstrip(".!") in quote for each in others)


def _candidate(proposal: Proposal, utterance: Utterance) -> Candidate:
    candidate = replace(appraise(replace(utterance, text=proposal.text)), evidence=proposal.evidence)
    quoted = appraise(replace(utterance, text=proposal.evidence))
    is_firm = proposal.certain and is_drawn_from(proposal.text, f"{utterance.speaker} {utterance.text}", GROUNDED)
    if candidate.stance is Stance.ASSERTED:
        stance = quoted.stance if is_firm or quoted.stance is not Stance.ASSERTED else Stance.HEDGED
        candidate = replace(candidate, stance=stance)
    return replace(
        candidate, sensitive=candidate.sensitive or quoted.sensitive, confidence=min(candidate.confidence, 0.8)
    )


def with_judgements(
    engine: Engine, advisor: Advisor, scope: Scope, drafts: Sequence[Draft], now: datetime
) -> list[Draft]:
    admitted = [(each.memory, each.derived) for each in drafts if each.memory and each.derived]
    with engine.store.reading(scope.tenant) as tx:
        neighbours = Neighbours(engine, tx, scope, now, admitted)
        near = {
            memory.id: neighbours.of(memory, derived) for memory, derived in admitted if memory.type not in TEMPORARY
        }
    return [
        replace(each, judged=_judged(advisor, each.memory, near.get(each.memory.id, []))) if each.memory else each
        for each in drafts
    ]


def _judged(advisor: Advisor, incoming: Memory, near: Sequence[tuple[Memory, float | None]]) -> dict[str, Comparison]:
    unclear = []
    for memory, similarity in near:
        relation = compare(memory.text, incoming.text, evidence=incoming.evidence, similarity=similarity).relation
        if relation is Relation.CLASHES or (relation is Relation.COMPATIBLE and (similarity or 0) > SUSPICIOUSLY_CLOSE):
            unclear.append(memory)
    verdicts = {each.id: advisor.judge(each.text, incoming.text) for each in unclear[:MOST_QUESTIONS]}
    return {id: verdict for id, verdict in verdicts.items() if verdict}
