"""What mem0's `add` does."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from wellkept.core import limits
from wellkept.core.errors import BadInput, Unavailable
from wellkept.core.kinds import Change, Status
from wellkept.core.options import NO_END_DATE, LanguageModel
from wellkept.core.records import Memory
from wellkept.core.results import Distillation, Outcome
from wellkept.core.time import Moment
from wellkept.handle import Handle
from wellkept.interfaces.adapters import mem0_replies as replies
from wellkept.interfaces.adapters.mem0_entities import MARK, PROJECT_KEY
from wellkept.interfaces.adapters.mem0_input import Json, end_after, end_of, present
from wellkept.interfaces.distilling.client import distill_with

log = logging.getLogger("wellkept")

_SOURCES = {"user": "user", "assistant": "agent"}
_TOO_LONG = f"A memory may have {limits.TEXT_BYTES // 1024} KiB. The message was kept as history."


class Learning:
    """`add` with `infer`: what the reader finds, as the language model improves it if there is one."""

    def __init__(self, model: LanguageModel | None) -> None:
        self._model = model
        self._store_has_a_model = True  # until it says that it has none

    def learn(self, home: Handle, said: Sequence[Json], labels: Json, at: Moment | None, guidance: Json) -> Json:
        observed = home.observe_many([_as_message(message, labels, at) for message in said], split=True)
        outcomes = [outcome for result in observed for outcome in result.outcomes if outcome.change]
        first = next((result.id for result in observed if result.new), None)
        for distillation in (distillations := self._distilled(home, first, guidance) if first else []):
            if distillation.error:
                log.warning("The language model was not used. %s", distillation.error)
            outcomes = _improved(outcomes, distillation)
        reply: Json = {"results": [replies.event(_as_labelled(home, outcome, labels)) for outcome in outcomes]}
        if any(one.id and not one.error for one in distillations):
            return reply
        if guidance and first and not distillations:
            log.warning("Custom instructions and categories need a language model: set llm in the config.")
        if unread := next(filter(None, (result.unread for result in observed)), None):
            log.warning("%s", unread)
        return reply | present({"unread": unread})

    def _distilled(self, home: Handle, message: str, guidance: Json) -> list[Distillation]:
        try:
            if self._model:
                return distill_with(home, self._model, message, **guidance)
            return home.distill(message, **guidance) if self._store_has_a_model else []
        except BadInput:
            if self._model:
                raise
            self._store_has_a_model = False
        except Unavailable as error:  # the messages are stored, and a later call that day takes them along
            log.warning("The language model was not used. %s", error)
        return []


def _improved(outcomes: Sequence[Outcome], distillation: Distillation) -> list[Outcome]:
    """One outcome a fact: a rewording of what this call has added is still an addition."""
    by_id = {outcome.memory.id: outcome for outcome in outcomes if outcome.memory}
    for memory in distillation.dropped:
        by_id.pop(memory.id, None)
    for outcome in distillation.outcomes:
        if outcome.memory and outcome.memory.id not in by_id:
            draft = by_id.pop(outcome.memory.supersedes or "", None)
            by_id[outcome.memory.id] = replace(outcome, change=draft.change) if draft else outcome
    return list(by_id.values())


def keep(home: Handle, message: Json, labels: Json, at: Moment | None) -> Json:
    """One message as one memory."""
    speaker = present({"role": message["role"], "actor_id": message["name"]})
    if len(str(message["content"]).encode(errors="replace")) > limits.TEXT_BYTES:
        home.observe_many([_as_message(message, labels, at)], split=True)
        return replies.nothing_kept(_TOO_LONG) | replies.speaker(speaker)
    source = _SOURCES.get(message["role"], "tool")
    outcome = home.remember(
        message["content"],
        source=source,
        type="semantic",  # so that it is never taken for a passing remark
        scope="project" if PROJECT_KEY in labels else "personal",
        expires=end_of(labels),
        at=at,
        metadata=labels | speaker,
    )
    if outcome.change is Change.REINFORCED and outcome.memory and source in ("user", outcome.memory.source):
        outcome = _relabelled(home, outcome, labels)
    elif outcome.memory and not end_of(labels) and _inherited_its_end(home, outcome.memory):
        _new_version(home, outcome.memory, outcome.memory.metadata, NO_END_DATE)
    return replies.event(outcome) | replies.speaker(speaker)


def _as_message(message: Json, labels: Json, at: Moment | None) -> Json:
    return {
        "text": message["content"],
        "role": message["role"],
        "speaker": message["name"],
        "at": at,
        "metadata": labels,
    }


def _as_labelled(home: Handle, outcome: Outcome, labels: Json) -> Outcome:
    """What `observe` cannot be told: that this agent and run must have the memory, and when it ends."""
    memory = outcome.memory
    if memory is None or memory.status is not Status.CURRENT:
        return outcome
    if memory.metadata.get(PROJECT_KEY) != labels.get(PROJECT_KEY) and PROJECT_KEY in labels:
        own = home.remember(
            memory.text, scope="project", at=memory.restated_at, metadata=labels, expires=end_of(labels)
        )
        return _relabelled(home, own, labels) if own.change is Change.REINFORCED else own
    if outcome.change is Change.REINFORCED:
        return _relabelled(home, outcome, labels)
    if end := end_of(labels) or (NO_END_DATE if _inherited_its_end(home, memory) else None):
        _new_version(home, memory, memory.metadata, end)
    return outcome


def _inherited_its_end(home: Handle, memory: Memory) -> bool:
    """Whether it would end on the `expiration_date` of the fact that it replaced."""
    if not (memory.status is Status.CURRENT and memory.deadline and memory.supersedes) or end_of(memory.metadata):
        return False
    return any(old.deadline == memory.deadline and end_of(old.metadata) for old in home.versions(memory.id))


def _relabelled(home: Handle, repeated: Outcome, labels: Json) -> Outcome:
    """A fact that is said again with other metadata gets a new version, which has both the old and the new."""
    memory = repeated.memory
    if memory is None or memory.status is not Status.CURRENT:
        return repeated
    if PROJECT_KEY in memory.metadata and PROJECT_KEY not in labels:
        return _taken_from_its_run(home, memory, labels)
    merged = memory.metadata | home.scrub({key: labels[key] for key in labels if key != MARK})
    if merged == memory.metadata:
        return repeated
    return _new_version(home, memory, merged, end_of(labels))


def _taken_from_its_run(home: Handle, memory: Memory, labels: Json) -> Outcome:
    """What is said again with no agent or run must outlast the one that it was learned in, which keeps a copy."""
    home.scoped(project=memory.metadata[PROJECT_KEY]).remember(
        memory.text, scope="project", at=memory.restated_at, metadata=memory.metadata, expires=memory.deadline
    )
    return _new_version(home, memory, labels, end_after(memory.metadata, labels))


def _new_version(home: Handle, memory: Memory, metadata: Json, end: str | None) -> Outcome:
    return home.remember(
        memory.text,
        source="user" if memory.confirmed else memory.source,
        replaces=memory.id,
        at=memory.restated_at,
        metadata=metadata,
        expires=end,
    )
