"""The statements inside users' messages, as drafts."""

from collections.abc import Sequence
from datetime import datetime

from wellkept.core.kinds import Source
from wellkept.core.records import Message
from wellkept.core.scope import Scope
from wellkept.core.statements import Candidate, Utterance
from wellkept.engine import Engine
from wellkept.intake.detection import detect
from wellkept.intake.drafts import Draft, Origin, draft, with_vectors
from wellkept.safety.screen import screen


def overhear(
    engine: Engine, scope: Scope, messages: Sequence[tuple[Message, int]], source: Source, now: datetime
) -> list[Draft]:
    """`messages` come with their counts of redactions."""
    utterances = [Utterance(message.text, engine.local(message.at), message.speaker) for message, _ in messages]
    drafts = []
    for (message, redactions), candidates in zip(messages, _candidates(engine, utterances), strict=True):
        if candidates:
            origin = Origin(
                source=source,
                at=message.at,
                session=message.session,
                ref=message.ref,
                message=message.id,
                threat=screen(message.text),
                redactions=redactions,
                metadata=message.metadata,
            )
            drafts += [draft(engine, scope, each, origin, now) for each in candidates]
    return with_vectors(engine, drafts)


def _candidates(engine: Engine, utterances: Sequence[Utterance]) -> list[list[Candidate]]:
    return detect(utterances, engine.embedder.model() if engine.embedder.is_default else None)
