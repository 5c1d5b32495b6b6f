"""Recording drafts under the write lock: reconcile each, then carry out the plan."""

from collections.abc import Sequence
from dataclasses import replace

from wellkept.core.kinds import Change, Decision, Kind, Sensitivity, Status
from wellkept.core.lifetime import WAITING
from wellkept.core.records import Memory
from wellkept.core.results import Outcome
from wellkept.core.scope import space_of
from wellkept.core.statements import Comparison, Relation
from wellkept.engine import Engine
from wellkept.governance.access import visible_memory
from wellkept.governance.ledger import Ledger
from wellkept.intake.drafts import Draft
from wellkept.intake.gate import UNSAFE
from wellkept.intake.neighbours import Neighbours
from wellkept.intake.reconcile import Plan, Related, Step, reconcile, speaks_for_a_person, trust
from wellkept.language.comparison import compare
from wellkept.storage.tables.shelf import Derived

MOST_SUPPORTS = 50
DOUBT_LEFT = 0.7  # by each restatement


class Settler:
    def __init__(self, engine: Engine, ledger: Ledger, drafts: Sequence[tuple[Memory, Derived]]) -> None:
        self._engine, self._ledger = engine, ledger
        self._neighbours = Neighbours(engine, ledger.tx, ledger.scope, ledger.now, drafts)

    def settle(self, draft: Draft) -> Outcome:
        verdict, origin = draft.verdict, draft.origin
        if draft.memory is None or draft.derived is None:
            return rejected(self._ledger, draft)
        related = self._asked_to_replace(draft) or [
            Related(memory, draft.judged.get(memory.id, found))
            for memory, found in self.related(draft.memory, draft.derived)
        ]
        if verdict.code == UNSAFE:  # hostile text may not even mark a memory as disputed
            related = [each for each in related if each.memory.text == draft.memory.text]
        plan = reconcile(draft.memory, related)
        for answered in plan.answered:
            self._ledger.drop(answered, "It was stated firmly since.")
        change, memory = self._carry_out(plan, draft.memory, draft.derived)
        self._ledger.audit(change, memory.id, verdict.code)
        decision = Decision.CONFIRM if memory.status in WAITING else verdict.decision
        reason = " ".join(filter(None, [verdict.reason if decision is verdict.decision else "", plan.reason]))
        return Outcome(decision, reason, change, self._ledger.shown(memory), origin.redactions)

    def related(self, incoming: Memory, derived: Derived) -> list[Related]:
        found: list[Related] = []
        for memory, similarity in self._neighbours.of(incoming, derived):
            if parts := self._ledger.parts_of(memory):
                found += self._related_parts(incoming, memory, parts)
            else:
                found.append(Related(memory, _compare(memory, incoming, similarity)))
        return found

    def _related_parts(self, incoming: Memory, merged: Memory, parts: Sequence[Memory]) -> list[Related]:
        """A merge comes apart when one of its facts is touched, so that the others are not lost with it."""
        comparisons = {part.id: _compare(part, incoming, None) for part in parts}
        if all(each.relation is Relation.COMPATIBLE for each in comparisons.values()):
            return []
        return [Related(part, comparisons[part.id]) for part in self._ledger.unmerge(merged)]

    def _asked_to_replace(self, draft: Draft) -> list[Related]:
        if draft.origin.replaces is None or draft.memory is None:
            return []
        ledger = self._ledger
        target = visible_memory(ledger.tx, ledger.scope, draft.origin.replaces)
        versions = ledger.tx.memories.in_chains(ledger.spaces, [target.chain])
        target = next((each for each in versions if each.status is Status.CURRENT), target)
        reason = draft.origin.reason or "It was corrected."
        if target.status is Status.CURRENT:
            relation = Relation.SAME if _unchanged(target, draft.memory) else Relation.REPLACES
            return [Related(target, Comparison(relation, reason))]
        if target.status in WAITING and draft.memory.status is Status.CURRENT and speaks_for_a_person(draft.memory):
            standing = ledger.load(target.conflicts_with)
            ledger.drop(target, reason)
            return [
                Related(each, Comparison(Relation.REPLACES, reason)) for each in ledger.load(m.id for m in standing)
            ]
        return []

    def _carry_out(self, plan: Plan, incoming: Memory, derived: Derived) -> tuple[Change, Memory]:
        ledger = self._ledger
        # Dropping what the statement answered may have changed the targets' links.
        targets = ledger.load(each.id for each in plan.targets) if plan.answered else list(plan.targets)
        if plan.step is Step.REINFORCE:
            return Change.REINFORCED, self._reinforce(targets[0], incoming, derived)
        if plan.step is Step.BACKDATE:
            return self._backdate(targets[0], replace(incoming, reason=plan.reason), derived)
        change = Change.CREATED
        if plan.step is Step.SUPERSEDE:
            for challenger in {each.id: each for target in targets for each in ledger.challengers(target)}.values():
                ledger.drop(challenger, "What it disputed has changed since.")
            change, incoming = (
                Change.SUPERSEDED,
                ledger.supersede(targets, _inheriting(incoming, targets[0], plan)),
            )
        elif plan.step is Step.DISPUTE:
            links = tuple(each.id for each in targets)
            incoming = replace(incoming, status=Status.CONFLICTED, conflicts_with=links, reason=plan.reason)
            change = Change.CONFLICTED
            ledger.dispute(targets, incoming)
        self._neighbours.note(incoming, derived)
        return change, ledger.add(incoming, derived)

    def _reinforce(self, twin: Memory, incoming: Memory, derived: Derived) -> Memory:
        """Only a source trusted as much as the first makes a memory surer or fresher."""
        supports = (*twin.supports, *incoming.supports)
        twin = replace(twin, supports=supports[:1] + supports[1:][-MOST_SUPPORTS:])
        if incoming.status is not Status.CURRENT or twin.status in WAITING or trust(incoming) < trust(twin):
            return self._ledger.update(twin)
        if incoming.sensitivity is Sensitivity.SENSITIVE and twin.sensitivity is Sensitivity.NORMAL:
            twin = self._made_sensitive(twin, derived)
        return self._ledger.update(
            twin,
            confidence=round(1 - (1 - max(twin.confidence, incoming.confidence)) * DOUBT_LEFT, 4),
            confirmed=twin.confirmed or trust(incoming) > trust(twin),
            pinned=twin.pinned or incoming.pinned,
            deadline=incoming.deadline or twin.deadline,
            restated_at=max(twin.restated_at, incoming.stated_at),
            validated_at=max(twin.validated_at, min(incoming.stated_at, self._ledger.now)),
        )

    def _made_sensitive(self, twin: Memory, derived: Derived) -> Memory:
        """It moves out of a shared project's sight, if it is the caller's own."""
        if twin.user != self._ledger.scope.user:
            return twin
        engine = self._engine
        private = engine.fields.record(twin, engine.key_of(self._ledger.scope.person))
        private = replace(private, sensitivity=Sensitivity.SENSITIVE)
        self._ledger.tx.memories.delete([twin])
        self._ledger.tx.memories.add([(private, derived)])
        return private

    def _backdate(self, standing: Memory, incoming: Memory, derived: Derived) -> tuple[Change, Memory]:
        ledger = self._ledger
        versions = ledger.tx.memories.in_chains(ledger.spaces, [standing.chain])
        before = [each for each in versions if each.stated_at <= incoming.stated_at and each.id != standing.id]
        if before and _compare(before[-1], incoming, None).relation is Relation.SAME:
            return Change.REINFORCED, ledger.update(before[-1], supports=(*before[-1].supports, *incoming.supports))
        later = [each.stated_at for each in versions if each.stated_at > incoming.stated_at]
        if before and space_of(before[-1]) == space_of(incoming):
            ledger.update(before[-1], valid_until=incoming.stated_at)
        ends = min(later, default=standing.restated_at)
        ledger.add(replace(incoming, status=Status.SUPERSEDED, valid_until=ends, pinned=False), derived)
        ledger.join_chains([incoming.chain], into=standing.chain)
        return Change.CREATED, ledger.load([incoming.id])[0]


def rejected(ledger: Ledger, draft: Draft) -> Outcome:
    ledger.audit("rejected", draft.origin.message, draft.verdict.code)
    return Outcome(Decision.REJECT, draft.verdict.reason, redactions=draft.origin.redactions)


def _compare(standing: Memory, incoming: Memory, similarity: float | None) -> Comparison:
    earlier, later = (incoming, standing) if incoming.stated_at < standing.stated_at else (standing, incoming)
    return compare(earlier.text, later.text, evidence=later.evidence, similarity=similarity)


def _unchanged(standing: Memory, incoming: Memory) -> bool:
    return (standing.text, standing.metadata, standing.type) == (
        incoming.text,
        incoming.metadata,
        incoming.type,
    )


def _inheriting(incoming: Memory, standing: Memory, plan: Plan) -> Memory:
    """A new version of a rule is still a rule, however it is worded."""
    kind = standing.kind if incoming.kind is Kind.FACT or standing.kind is Kind.DEADLINE else incoming.kind
    importance = max(incoming.importance, standing.importance)
    return replace(incoming, kind=kind, importance=importance, reason=plan.reason)
