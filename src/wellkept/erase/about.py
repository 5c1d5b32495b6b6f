"""Selecting all that is about a subject. It loads no model."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from wellkept.core.directory import Directory
from wellkept.core.kinds import Role, Status
from wellkept.core.records import FileVersion, Memory, Message
from wellkept.core.scope import Scope, Space
from wellkept.erase.select import Selection, add_lineage, add_sources, is_emptied, one_file
from wellkept.storage.store import Transaction
from wellkept.text.names import NameMatcher

FOCUS = 2  # spoken messages for which a pronoun still means the subject that was named last
_PRONOUN = re.compile(r"\b(?:he|him|his|she|her|hers|they|them|their|theirs)\b", re.IGNORECASE)
_ESCAPE = re.compile(r'\\(?:(["\\])|u....|.)')  # in JSON; but for these two, each stands for a control character


class SubjectMatcher:
    """A name, with the aliases that mean it alone."""

    def __init__(self, name: str, memories: Sequence[Memory]) -> None:
        self.directory = directory = Directory(memories)
        keys = directory.keys_for(name)
        # A name that several have, such as "my client", is taken as the words that it is.
        self.keys = keys if len(keys) == 1 else set()
        self.names = [name]
        self._ties: list[tuple[NameMatcher, str | None]] = []  # each with the project in which it holds, if only in one
        for memory in memories:
            for link in memory.links or ():
                if directory.key_of(link) in self.keys:
                    self.names += [link.name] if link.kind != "kin" else []
                    if link.alias and directory.is_only_for(link.alias, directory.key_of(link)):
                        self._ties.append((NameMatcher(link.alias), memory.project_id))
        self.names = list(dict.fromkeys(self.names))
        self._matchers = [NameMatcher(spelling) for spelling in self.names]
        others = {link.name for memory in memories for link in memory.links or () if link.kind in ("who", "org")}
        self._others = [NameMatcher(other) for other in others if not self.is_named_in(other)]

    def is_named_in(self, text: str) -> bool:
        return any(matcher.occurs_in(text) for matcher in self._matchers)

    def is_meant_by(self, record: Memory | Message) -> bool:
        if any(map(self.is_named_in, _fields(record))):
            return True
        by_tie = any(project in (None, record.project_id) and tie.occurs_in(record.text) for tie, project in self._ties)
        return by_tie and not self.another_is_named_in(record.text)

    def another_is_named_in(self, text: str) -> bool:
        return any(other.occurs_in(text) for other in self._others)


def about(tx: Transaction, scope: Scope, spaces: Sequence[Space], everyones: Sequence[Memory], name: str) -> Selection:
    """Whatever names the subject or points to it. A memory whose quote alone names it loses only the quote.

    `everyones` is every memory in the spaces, whoever wrote it.
    """
    mine = {project.id for project in scope.projects if project.owner == scope.user}
    memories = [memory for memory in everyones if memory.user == scope.user or memory.project_id in mine]
    subject = SubjectMatcher(name, memories)
    selection = Selection(names=subject.names)
    said = selection.messages = {message.id: message for message in _said_of(subject, tx.messages.everything(spaces))}
    named = []
    for memory in memories:
        points_to_it = not said.keys().isdisjoint(memory.supports) and _points_back(subject, memory.text)
        if points_to_it or subject.is_meant_by(memory):
            named.append(memory)
        elif subject.is_named_in(memory.evidence) or subject.is_named_in(memory.reason):
            selection.requoted[memory.id] = memory
    # An old version that named the subject does not take today's version, which does not, with it.
    heads = {memory.chain for memory in named if memory.status is not Status.SUPERSEDED}
    add_lineage(tx, spaces, selection, [*named, *tx.memories.in_chains(spaces, heads)])
    add_sources(tx, spaces, selection)
    _add_files(tx, spaces, selection, subject)
    selection.requoted = {id: memory for id, memory in selection.requoted.items() if id not in selection.memories}
    selection.formerly_quoting = _formerly_quoting(tx, spaces, subject) & {memory.id for memory in memories}
    own = [project for project in scope.projects if project.id in mine]
    selection.projects = [
        project for project in own if subject.is_named_in(project.name) and is_emptied(tx, project, selection)
    ]
    return selection


def _formerly_quoting(tx: Transaction, spaces: Sequence[Space], subject: SubjectMatcher) -> set[str]:
    """The memories whose earlier words, which are kept for an undo, name it."""
    earlier = (entry for undo in tx.decisions.touching(spaces) for entry in undo.before.items())
    return {id for id, old in earlier if any(subject.is_named_in(old.get(name, "")) for name in ("evidence", "reason"))}


def _said_of(subject: SubjectMatcher, messages: Iterable[Message]) -> Iterator[Message]:
    """The messages that name it, and those right after them in their sessions that go on with "she" or "their"."""
    focus: dict[tuple[str | None, str | None], int] = {}
    for message in messages:
        session, is_spoken = (message.project_id, message.session), message.role in (Role.USER, Role.ASSISTANT)
        if subject.is_meant_by(message) or (is_spoken and focus.get(session) and _points_back(subject, message.text)):
            focus[session] = FOCUS if is_spoken else focus.get(session, 0)
            yield message
        elif is_spoken and focus.get(session):
            focus[session] = 0 if subject.another_is_named_in(message.text) else focus[session] - 1


def _points_back(subject: SubjectMatcher, text: str) -> bool:
    pronoun = _PRONOUN.search(text)
    return pronoun is not None and not subject.another_is_named_in(text[: pronoun.start()])


def _add_files(tx: Transaction, spaces: Sequence[Space], selection: Selection, subject: SubjectMatcher) -> None:
    """A file goes whole if its name or its latest content names the subject; else only the versions that do."""

    def names_it(version: FileVersion) -> bool:
        return version.is_text and subject.is_named_in((tx.files.with_content(version).content or b"").decode())

    for _, group in groupby(tx.files.versions(spaces), key=lambda version: version.file):
        versions = list(group)
        with_content = [version for version in versions if version.blob]
        naming = list(filter(names_it, with_content))
        latest_names_it = bool(naming) and naming[-1] == with_content[-1]
        if (
            not with_content
            or latest_names_it
            or subject.is_named_in(f"{versions[0].name}\n{versions[0].conversation}")
        ):
            selection.messages |= one_file(tx, versions).messages
            naming = versions
        selection.files |= {version.id: version for version in naming}


def _fields(record: Memory | Message) -> Iterator[str]:
    yield record.text
    others = (record.source_ref,) if isinstance(record, Memory) else (record.ref, record.speaker)
    yield from filter(None, (*others, record.session))
    if record.metadata:
        yield _ESCAPE.sub(lambda match: match[1] or " ", json.dumps(record.metadata, ensure_ascii=False))
