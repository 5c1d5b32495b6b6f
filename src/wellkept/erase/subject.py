"""Telling whether a text is about a subject, or about someone else."""

import json
import re
from collections.abc import Callable, Iterator, Sequence

from wellkept.core.directory import Directory
from wellkept.core.records import Memory, Message
from wellkept.text.names import NameMatcher, name_key, names_in
from wellkept.text.sentences import sentences
from wellkept.text.spellings import FULL_NAME, JoinedName
from wellkept.text.terms import terms

NamesIn = Callable[[str], list[str]]  # the people and organisations that the judge finds in a text
READ_OF_A_LINE = 1000  # characters
_ESCAPE = re.compile(r'\\(?:(["\\])|u....|.)')  # in JSON; but for these two, each stands for a control character
_NAME = r"[A-ZÀ-Þ][\w&'’]*(?: (?:& )?[A-ZÀ-Þ][\w&'’]*)*"
_LISTED = re.compile(rf"{_NAME}(?:\"?(?:[,;] ?(?:and |or )?| and | or )\"?{_NAME}){{2,}}")
_NEW_NAME = re.compile(_NAME)
_CELLS = re.compile(r"[^,;|\t]*([,;|\t])")


class SubjectMatcher:
    """A name, with the aliases that mean it alone."""

    def __init__(self, name: str, memories: Sequence[Memory]) -> None:
        self.directory = directory = Directory(memories)
        keys = directory.keys_for(name)
        # A name that several have, such as "my client", is taken as the words that it is.
        self.keys = keys if len(keys) == 1 else set()
        self.names = [name]
        self._ties: list[tuple[NameMatcher, str | None]] = []  # each with the project in which it holds, if only in one
        kinds = set()
        for memory in memories:
            for link in memory.links or ():
                if directory.key_of(link) in self.keys:
                    kinds.add(link.kind)
                    self.names += [link.name] if link.kind != "kin" else []
                    if link.alias and directory.is_only_for(link.alias, directory.key_of(link)):
                        self._ties.append((NameMatcher(link.alias), memory.project_id))
        self.names = list(dict.fromkeys(self.names))
        self.is_person = "who" in kinds
        self.joined = JoinedName(name)
        self._matchers: list[NameMatcher | JoinedName] = [NameMatcher(spelling) for spelling in self.names]
        # A first name is often a word of code too, as in `markUsed`. So may a short form be: `HarborMaster`.
        joined = [JoinedName(spelling) for spelling in self.names]
        self._matchers += [one for one in joined if len(one.words) > 1] or ([] if self.is_person else joined[:1])
        others = {link for memory in memories for link in memory.links or () if link.kind in ("who", "org")}
        others = {link for link in others if not self.is_named_in(link.name)}
        self._others = [NameMatcher(other) for other in {link.name for link in others}]
        self._peers = {link.name for link in others if link.kind in kinds}

    def is_named_in(self, text: str) -> bool:
        return any(matcher.occurs_in(text) for matcher in self._matchers)

    def is_meant_by(self, record: Memory | Message) -> bool:
        if any(map(self.is_named_in, _fields(record))):
            return True
        by_tie = any(project in (None, record.project_id) and tie.occurs_in(record.text) for tie, project in self._ties)
        return by_tie and not self.another_is_named_in(record.text)

    def another_is_named_in(self, text: str) -> bool:
        """Whether it names someone else whom the memories know."""
        return any(other.occurs_in(text) for other in self._others)

    def strangers_in(self, text: str, find_names: NamesIn) -> list[str]:
        """Return the names that the judge finds, less the subject's own and its parts."""
        own = {word for name in self.names for word in name_key(name).split()}
        return [name for name in find_names(text) if not self.is_named_in(name) and set(name_key(name).split()) - own]

    def is_one_of_several_in(self, document: str) -> bool:
        """Whether a document is at least as much about others: in a list, or in lines like the one that names it."""
        lines = sentences(document)
        naming = [line for line in lines if self.is_named_in(line)]
        rest = [line for line in lines if not self.is_named_in(line)]
        if not naming:  # a line break falls inside the name
            return False
        if all(any(map(self.is_named_in, _LISTED.findall(line[:READ_OF_A_LINE]))) for line in naming):
            return True
        starts = {start for line in naming for start, name in _named_places(line) if self.is_named_in(name)}
        alike = {name for line in rest for start, name in _named_places(line) if start in starts}
        peers = [NameMatcher(peer) for peer in names_in(document, self._peers)]
        known = sum(any(peer.occurs_in(line) for peer in peers) for line in rest)
        is_a_list = len(alike) > 1 or any(map(FULL_NAME.fullmatch, alike))
        return max(known, len(alike) * is_a_list) >= len(naming)


def _named_places(line: str) -> Iterator[tuple[str, str]]:
    """Yield each name in the line, after the form of what comes before it: a bullet, a key, or a count of cells."""
    for name in _NEW_NAME.finditer(line[:READ_OF_A_LINE]):
        before, after = line[: name.start()], line[name.end() : name.end() + 2]
        # Any word can open a sentence with a capital.
        is_a_word = " " not in name[0] and not any(map(str.isalpha, before)) and re.match(r" [a-z]", after)
        if not is_a_word and terms(name[0].split()[0]):
            is_a_label = after.startswith(":")
            yield re.sub(r"\d+", "0", _CELLS.sub(r"\1", before)) + ":" * is_a_label, name[0]


def _fields(record: Memory | Message) -> Iterator[str]:
    yield record.text
    ref = record.source_ref if isinstance(record, Memory) else record.ref
    yield from filter(None, (ref, record.speaker, record.session))
    if record.metadata:
        yield _ESCAPE.sub(lambda match: match[1] or " ", json.dumps(record.metadata, ensure_ascii=False))
