"""From a candidate to the memory that it would be, before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from wellkept.core.errors import BadInput
from wellkept.core.ids import new_id
from wellkept.core.kinds import TEMPORARY, Decision, MemoryScope, MemoryType, Sensitivity, Source, Status
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.core.statements import Candidate, Comparison, Stance
from wellkept.engine import Engine
from wellkept.governance.access import may_write
from wellkept.intake.gate import NOTHING_LEFT, UNVOUCHED, Verdict, gate
from wellkept.language.names import Subject
from wellkept.safety.screen import Threat, screen
from wellkept.storage.tables.shelf import Derived

UNVOUCHED_CONFIDENCE = 0.5
READ_ONLY = Verdict(Decision.REJECT, "read-only", "It belongs to a project that you may only read.")


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a statement came from, and what its caller asked for. All of it is scrubbed."""

    source: Source
    at: datetime
    session: str | None
    ref: str | None = None
    message: str | None = None
    threat: Threat | None = None  # found in the text around the statement
    redactions: int = 0
    type: MemoryType | None = None
    scope: MemoryScope | None = None
    expires: datetime | None = None
    sensitive: bool = False
    pinned: bool = False
    replaces: str | None = None
    reason: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Draft:
    verdict: Verdict
    origin: Origin
    memory: Memory | None = None  # None if it was rejected
    derived: Derived | None = None
    judged: dict[str, Comparison] = field(default_factory=dict)  # by the language model, against stored memories


def draft(engine: Engine, scope: Scope, candidate: Candidate | None, origin: Origin, now: datetime) -> Draft:
    if candidate is None:
        return Draft(NOTHING_LEFT, origin)
    candidate = _as_asked(candidate, origin)
    threat = origin.threat or screen(candidate.text)
    verdict = gate(candidate, origin.source, threat, confirm_sensitive=engine.config.confirm_sensitive)
    layer = _layer(scope, candidate, origin)
    if layer is MemoryScope.PROJECT and not may_write(scope, scope.project):
        verdict = READ_ONLY
    if verdict.decision is Decision.REJECT:
        return Draft(verdict, origin)
    memory = as_memory(engine, scope, candidate, origin, layer, verdict.reason, now)
    return Draft(
        verdict, origin, replace(memory, status=Status.PENDING) if verdict.decision is Decision.CONFIRM else memory
    )


def as_memory(
    engine: Engine, scope: Scope, candidate: Candidate, origin: Origin, layer: MemoryScope, reason: str, now: datetime
) -> Memory:
    project = scope.project if layer is MemoryScope.PROJECT else None
    id = new_id("m")
    return Memory(
        id=id,
        chain=id,
        tenant=scope.tenant,
        user=scope.user,
        owner=project.owner if project else scope.user,
        project=project.name if project else None,
        project_id=project.id if project else None,
        session=origin.session if candidate.type in TEMPORARY else None,
        scope=layer,
        type=candidate.type,
        kind=candidate.kind,
        text=engine.fields.scrub(candidate.text),
        evidence=engine.fields.scrub(candidate.evidence),
        source=origin.source,
        source_ref=origin.ref or (engine.fields.path(origin.message) if origin.message else None),
        supports=(origin.message,) if origin.message else (),
        reason=reason,
        stated_at=origin.at,
        restated_at=origin.at,
        created_at=now,
        updated_at=now,
        validated_at=now,
        deadline=origin.expires or candidate.deadline,
        confidence=min(candidate.confidence, UNVOUCHED_CONFIDENCE if origin.source in UNVOUCHED else 1.0),
        importance=candidate.importance,
        sensitivity=Sensitivity.SENSITIVE if candidate.sensitive else Sensitivity.NORMAL,
        pinned=origin.pinned,
        metadata=origin.metadata,
        status=Status.CURRENT,
    )


def prepared(engine: Engine, scope: Scope, drafts: Sequence[Draft], now: datetime) -> list[Draft]:
    """With the slow work done, which must not happen under the lock: vectors, and the language model's advice."""
    derived = iter(engine.derive([each.memory.text for each in drafts if each.memory]))
    embedded = [replace(each, derived=next(derived)) if each.memory else each for each in drafts]
    if engine.advisor is None:
        return embedded
    from wellkept.intake.advice import with_judgements

    return with_judgements(engine, engine.advisor, scope, embedded, now)


def _as_asked(candidate: Candidate, origin: Origin) -> Candidate:
    """A caller's type, end date or pin outweighs a guess that the statement is passing."""
    type = origin.type or candidate.type
    if candidate.stance is Stance.PASSING and not origin.type:
        type = type if type in TEMPORARY else MemoryType.WORKING
    if type in TEMPORARY and not origin.type and origin.pinned:
        type = MemoryType.SEMANTIC
    return replace(candidate, type=type, sensitive=candidate.sensitive or origin.sensitive)


def _layer(scope: Scope, candidate: Candidate, origin: Origin) -> MemoryScope:
    if origin.scope is MemoryScope.PROJECT and scope.project is None:
        raise BadInput("scope='project' needs a project: open the store with one, or pass --project.")
    if origin.scope:
        return origin.scope
    if scope.project is None:
        return MemoryScope.PERSONAL
    names_one = any(
        each.named and Subject(each.name).occurs_in(candidate.text) for each in (scope.project, *scope.projects)
    )
    travels = candidate.personal and candidate.type not in TEMPORARY and not names_one
    return MemoryScope.PERSONAL if travels else MemoryScope.PROJECT
