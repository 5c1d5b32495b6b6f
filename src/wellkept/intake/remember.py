"""The write flow for an explicit request to keep something."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from wellkept.core.errors import BadInput
from wellkept.core.kinds import MemoryScope, MemoryType, Sensitivity, Source, member
from wellkept.core.results import Outcome
from wellkept.core.scope import Scope
from wellkept.core.statements import Candidate, Utterance
from wellkept.engine import Engine
from wellkept.governance.access import Action, require_writable, visible_memory
from wellkept.governance.ledger import Ledger, open_ledger
from wellkept.governance.projects import save_if_new
from wellkept.governance.retention import sweep_in_passing
from wellkept.intake.detection import appraise
from wellkept.intake.drafts import READ_ONLY, Draft, Origin, draft, prepared
from wellkept.safety.fence import without_injected
from wellkept.safety.screen import screen

Wishes = Mapping[str, Any]  # the arguments of `remember` as the caller gave them, and `ref` and `reason`


def remember(engine: Engine, scope: Scope, requests: Iterable[tuple[object, Wishes]]) -> list[Outcome]:
    """Scrub, screen and gate each text; then record them all in one transaction."""
    now = engine.now()
    drafts = prepared(engine, scope, [_draft(engine, scope, text, wishes, now) for text, wishes in requests], now)
    if any(each.verdict is READ_ONLY for each in drafts):
        require_writable(engine, scope, Action.CREATE)
    with open_ledger(engine, scope, now) as ledger:
        outcomes = record(engine, ledger, drafts)
    sweep_in_passing(engine, scope, now)
    return outcomes


def record(engine: Engine, ledger: Ledger, drafts: Sequence[Draft]) -> list[Outcome]:
    """Neighbours are read under the lock, so racing writers make one memory."""
    if not drafts:
        return []
    from wellkept.intake.settle import Settler

    admitted = [(each.memory, each.derived) for each in drafts if each.memory and each.derived]
    settler = Settler(engine, ledger, admitted)
    if any(memory.project_id for memory, _ in admitted):
        save_if_new(ledger)
    return [settler.settle(each) for each in drafts]


def _draft(engine: Engine, scope: Scope, text: object, wishes: Wishes, now: datetime) -> Draft:
    clean = engine.fields.text(text)
    origin = _origin(engine, scope, wishes, now)
    own_words = without_injected(clean).strip()
    origin = replace(origin, threat=screen(own_words), redactions=origin.redactions + clean.redactions)
    if origin.replaces is not None:
        origin = _like_the_replaced(engine, scope, origin)
    return draft(engine, scope, _candidate(engine, own_words, origin), origin, now)


def _candidate(engine: Engine, text: str, origin: Origin) -> Candidate | None:
    return appraise(Utterance(text, engine.local(origin.at))) if text else None


def _origin(engine: Engine, scope: Scope, wishes: Wishes, now: datetime) -> Origin:
    type, layer, ref = wishes.get("type"), wishes.get("scope"), wishes.get("ref")
    if layer is not None and str(layer).lower() not in (MemoryScope.PERSONAL, MemoryScope.PROJECT):
        raise BadInput("scope must be one of: personal, project.")
    expires = wishes.get("expires")
    metadata = engine.fields.metadata(wishes.get("metadata"))
    return Origin(
        source=member(Source, wishes.get("source", Source.USER), "source"),
        at=engine.moment(wishes.get("at"), "at") or now,
        session=scope.session,
        ref=None if ref is None else engine.fields.reference(ref, "ref", engine.key_of(scope.person)),
        type=None if type is None else member(MemoryType, type, "type"),
        scope=None if layer is None else member(MemoryScope, layer, "scope"),
        expires=_after(now, expires) if isinstance(expires, timedelta) else engine.moment(expires, "expires"),
        sensitive=bool(wishes.get("sensitive")),
        pinned=bool(wishes.get("pinned")),
        replaces=wishes.get("replaces"),
        reason=engine.fields.label(wishes.get("reason"), "reason"),
        metadata=metadata,
        redactions=metadata.redactions,
    )


def _after(now: datetime, span: timedelta) -> datetime:
    if abs(span.days) > 300_000:
        raise BadInput("expires is too far away.")
    return now + span


def _like_the_replaced(engine: Engine, scope: Scope, origin: Origin) -> Origin:
    """A new version stays where the old one was, and as private."""
    with engine.store.reading(scope.tenant) as tx:
        old = visible_memory(tx, scope, origin.replaces)
    if old.scope is MemoryScope.TENANT:
        raise BadInput("The tenant's facts have no versions. Erase this one, and add the new one.")
    return replace(
        origin,
        type=origin.type or old.type,
        scope=old.scope,
        sensitive=origin.sensitive or old.sensitivity is Sensitivity.SENSITIVE,
        metadata=origin.metadata or engine.fields.metadata(old.metadata),
    )
