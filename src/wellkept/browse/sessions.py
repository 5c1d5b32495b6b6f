"""The history as a person reads it: session by session, and the turns around one message."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

from wellkept.access.authorization import all_spaces, checked_id, no_such
from wellkept.core.errors import BadInput
from wellkept.core.lifetime import aged
from wellkept.core.records import Memory
from wellkept.core.results import Conversation, Session
from wellkept.core.scope import Scope, space_of
from wellkept.engine import Engine
from wellkept.prompt.recap import lines_of
from wellkept.storage.store import Transaction

OPENING, ENDING = 20, 300  # messages of a long session, from which its recap is made
MAX_LEARNED = 20  # memories that a session lists


def sessions(engine: Engine, scope: Scope, after: str, limit: int | None) -> list[Session]:
    """The latest first, each with its recap and what was learned from it."""
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        remaining = tx.messages.sessions(scope.history_spaces, now)
        if after and not any(span.id == after for span in remaining):
            raise BadInput("after must be the last id of the previous page, and that session is no longer there.")
        spans = list(islice(remaining, limit))
        learned = _learned_from(engine, tx, scope, {id for span in spans for id in span.messages})
    found = []
    for span in spans:
        said = span.messages
        with engine.store.reading(scope.tenant) as tx:
            read = tx.messages.get([span.space], {*said[:OPENING], *said[-ENDING:]})
        messages = [read[id] for id in said if id in read]
        if not messages:  # it has been erased meanwhile
            continue
        project = next((project for project in scope.projects if project.id == span.space.project), None)
        own = _supported_by(learned, set(said))
        found.append(
            Session(
                id=span.id,
                name=span.name,
                project=project.name if project else None,
                project_id=project.id if project else None,
                started_at=span.started_at,
                ended_at=span.ended_at,
                messages=len(said) - sum(message.is_summary for message in messages),
                recap=lines_of(engine, replace(scope, project=project, all_projects=False), messages),
                learned=own[:MAX_LEARNED],
                learned_count=len(own),
                title=title if isinstance(title := messages[0].metadata.get("title"), str) else None,
            )
        )
    return found


def conversation(engine: Engine, scope: Scope, id: str, before: int, after: int) -> Conversation:
    """A message of any of the user's projects, among its session's turns."""
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        message = tx.messages.get(all_spaces(scope), [checked_id(id)]).get(id)
        if message is None or message.expires_at <= now:
            raise no_such("message")
        space = space_of(message)
        said = [] if message.is_file_passage else tx.messages.ids_in_session(space, message.session, message.at, now)
        said = said if id in said else [id]
        start, end = max(said.index(id) - before, 0), min(said.index(id) + after + 1, len(said))
        shown = tx.messages.get([space], said[start:end])
        return Conversation(
            messages=[
                shown[id] for id in said[start:end] if id in shown and (id == message.id or not shown[id].is_summary)
            ],
            learned=_learned_from(engine, tx, scope, shown.keys()),
            earlier=start,
            later=len(said) - end,
            file=message.ref if message.is_file_passage else None,
        )


def _learned_from(engine: Engine, tx: Transaction, scope: Scope, messages: Collection[str]) -> list[Memory]:
    now = engine.now()
    linked = tx.memories.linked_to(all_spaces(scope), messages) if messages else []
    return [aged(memory, now, engine.policy) for memory in sorted(linked, key=lambda memory: memory.id)]


def _supported_by(memories: Sequence[Memory], messages: set[str]) -> list[Memory]:
    return [memory for memory in memories if not messages.isdisjoint(memory.supports)]
