"""The statements inside users' messages, as drafts."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from wellkept.core.kinds import Source
from wellkept.core.scope import Scope
from wellkept.core.statements import Candidate, Utterance
from wellkept.engine import Engine
from wellkept.intake.detection import appraise, detect
from wellkept.intake.drafts import Draft, Origin, draft, prepared
from wellkept.safety.screen import screen

if TYPE_CHECKING:
    from wellkept.intake.observe import Arrival


def overhear(engine: Engine, scope: Scope, arrivals: Sequence[Arrival], source: Source, now: datetime) -> list[Draft]:
    utterances = [
        Utterance(each.message.text, engine.local(each.message.at), each.message.speaker) for each in arrivals
    ]
    detected = iter(
        _candidates(engine, [said for each, said in zip(arrivals, utterances, strict=True) if not each.is_statement])
    )
    drafts = []
    for arrival, utterance in zip(arrivals, utterances, strict=True):
        if candidates := [appraise(utterance)] if arrival.is_statement else next(detected):
            origin = _origin(arrival, source)
            drafts += [draft(engine, scope, each, origin, now) for each in candidates]
    return prepared(engine, scope, drafts, now)


def _candidates(engine: Engine, utterances: Sequence[Utterance]) -> list[list[Candidate]]:
    detected = detect(utterances, engine.embedder.model() if utterances and engine.embedder.is_default else None)
    if engine.advisor is None:
        return detected
    from wellkept.intake.advice import with_proposals

    return [with_proposals(engine.advisor, *pair) for pair in zip(utterances, detected, strict=True)]


def _origin(arrival: Arrival, source: Source) -> Origin:
    message = arrival.message
    return Origin(
        source=source,
        at=message.at,
        session=message.session,
        ref=message.ref,
        message=message.id,
        threat=screen(message.text),
        redactions=arrival.redactions,
        expires=arrival.expires,
        metadata=message.metadata,
    )
