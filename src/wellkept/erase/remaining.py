"""Saying what is related to an erasure, and stays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from wellkept.core.kinds import MemoryScope
from wellkept.core.lifetime import OPEN
from wellkept.core.records import Memory, Message, Project
from wellkept.core.scope import Scope
from wellkept.erase.about import SubjectMatcher
from wellkept.erase.select import Remains, Selection
from wellkept.storage.store import Transaction
from wellkept.text.names import name_key

MOST_NAMED = 10  # things that stay


def remaining(tx: Transaction, scope: Scope, everyones: Sequence[Memory], name: str, selection: Selection) -> Remains:
    """What is related to the subject and stays; or, if nothing is about it, the names that are near."""
    subject = SubjectMatcher(name, everyones)
    staying = [memory for memory in everyones if memory.id not in selection.memories and memory.status in OPEN]
    projects = dict(_projects_staying(tx, scope, subject, selection))
    people = dict(_related_people_left(subject, selection, staying))
    sentences, near = [*projects.values(), *people.values()], []
    if others := sum(subject.is_meant_by(memory) for memory in staying):
        sentences.append(
            f"{_counted(others, 'memory', 'memories')} that others wrote in projects of theirs name it, and stay."
        )
    if selection.is_empty:
        known = [*(found.name for found in subject.directory.subjects()), *(project.name for project in scope.projects)]
        by_key = {name_key(spelling): spelling for spelling in known if name_key(spelling) != name_key(name)}
        near = [by_key[key] for key in get_close_matches(name_key(name), by_key, cutoff=0.7)]
        sentences.insert(0, "Nothing is about that name." + (f" Did you mean: {', '.join(near)}?" if near else ""))
    return Remains(sentences, list(projects), list(people), near)


def learned_in_erased_projects(tx: Transaction, scope: Scope, selection: Selection) -> list[str]:
    """Sentences on the personal memories that came from an erased project's messages, which are the user's and stay."""
    erased = {project.id for project in selection.projects}
    said = {id for id, message in selection.messages.items() if message.project_id in erased}
    learned = tx.memories.linked_to([scope.personal], said) if said else []
    staying = [memory for memory in learned if memory.id not in selection.memories and memory.status in OPEN]
    sentences = [
        f"A personal memory that was learned in an erased project stays: {memory.text} ({memory.id})"
        for memory in staying
    ]
    return sentences[:MOST_NAMED] + [f"So do {len(staying) - MOST_NAMED} more."] * (len(staying) > MOST_NAMED)


def _projects_staying(
    tx: Transaction, scope: Scope, subject: SubjectMatcher, selection: Selection
) -> Iterator[tuple[str, str]]:
    """Those that are named after the subject, or where it is mostly discussed: each one's name, and a sentence."""
    records: list[Memory | Message] = [*selection.memories.values(), *selection.messages.values()]
    erased = Counter(record.project_id for record in records)
    gone = {project.id for project in selection.projects}
    for project in scope.projects:
        is_its_home = erased[project.id] > 0 and erased[project.id] >= erased.total() / 3
        is_related = project.id not in gone and (is_its_home or subject.is_named_in(project.name))
        if is_related and (left := _left_in(tx, scope, project, selection)):
            why = "where it is mostly discussed" if is_its_home else "which is named after it"
            name = project.name if project.owner == scope.user else f"{project.owner}/{project.name}"
            yield name, f'The project "{project.name}", {why}, stays with {left}.'


def _left_in(tx: Transaction, scope: Scope, project: Project, selection: Selection) -> str:
    """What the user can see of a project once the selection has gone."""
    spaces = [space for space in tx.spaces_of(project.id) if space.person in ("", scope.person)]
    memories = sum(memory.id not in selection.memories for memory in tx.memories.everything(spaces))
    messages = sum(
        message.id not in selection.messages and not message.is_file_passage
        for message in tx.messages.everything(spaces)
    )
    files = len({version.file for version in tx.files.versions(spaces) if version.id not in selection.files})
    amounts = ((memories, "memory", "memories"), (messages, "message", "messages"), (files, "file", "files"))
    return ", ".join(_counted(*amount) for amount in amounts if amount[0])


def _related_people_left(
    subject: SubjectMatcher, selection: Selection, staying: Sequence[Memory]
) -> Iterator[tuple[str, str]]:
    """People whom the erased memories named with the subject, such as a client's contact, each with a sentence."""
    directory = subject.directory
    erased = (memory for memory in selection.memories.values() if memory.scope is not MemoryScope.TENANT)
    people = {
        directory.key_of(link) for memory in erased for link in memory.links or () if link.kind == "who"
    } - subject.keys
    counts = Counter(key for memory in staying for key in directory.keys_in(memory) & people)
    for key, count in counts.most_common(MOST_NAMED):
        name = directory.names_of(key)[0]
        yield name, f"{name} was named with it, and stays in {_counted(count, 'memory', 'memories')}."


def _counted(count: int, one: str, several: str) -> str:
    return f"{count} {one if count == 1 else several}"
