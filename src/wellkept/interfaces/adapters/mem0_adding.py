"""What mem0's `add` does."""

from collections.abc import Sequence

from wellkept.core import limits
from wellkept.core.kinds import Change, Status
from wellkept.core.options import NO_END_DATE
from wellkept.core.records import Memory
from wellkept.core.results import Outcome
from wellkept.core.time import Moment
from wellkept.handle import Handle
from wellkept.interfaces.adapters import mem0_replies as replies
from wellkept.interfaces.adapters.mem0_entities import MARK, PROJECT_KEY
from wellkept.interfaces.adapters.mem0_input import Json, end_after, end_of, present

_SOURCES = {"user": "user", "assistant": "agent"}
_TOO_LONG = f"A memory may have {limits.TEXT_BYTES // 1024} KiB. The message was kept as history."


def learn(home: Handle, said: Sequence[Json], labels: Json, at: Moment | None) -> list[Json]:
    observed = home.observe_many([_as_message(message, labels, at) for message in said], split=True)
    outcomes = [outcome for result in observed for outcome in result.outcomes if outcome.change]
    return [replies.event(_as_labelled(home, outcome, labels)) for outcome in outcomes]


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
