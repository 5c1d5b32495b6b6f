"""The people, clients and tools that memories are about. All of it derives from the memories' own links."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from wellkept.core.records import Link, Memory
from wellkept.core.results import Subject
from wellkept.text.keywords import Keywords
from wellkept.text.names import NameMatcher, name_key
from wellkept.text.terms import normalize

_OWNER = re.compile(r"^(?:my|our|the user['’]s|the) ")


class Directory:
    """Which links mean one subject: a name, its short form ("Harbor"), and a tie that only it has ("my sister")."""

    def __init__(self, memories: Iterable[Memory], earlier: Iterable[Memory] = ()) -> None:
        """A tie that only `earlier` memories state still holds: whoever moved house is still one's sister."""
        self.memories = list(memories)
        links = [link for memory in self.memories for link in memory.links or ()]
        taken = {_key(link.alias) for link in links if link.alias}
        former = (link for memory in earlier for link in memory.links or () if link.alias)
        links += [link for link in former if _key(link.alias or "") not in taken]
        self._holders: defaultdict[str, set[str]] = defaultdict(set)  # for a short form or a tie, who has it
        named = {_key(link.name) for link in links if link.kind not in ("kin", "tool")}
        for key in named:
            if " " in key and len(key.split()[-1]) > 1:  # "Client A" is not short for "Client"
                self._holders[key.split()[0]].add(key)
        for link in links:
            if link.alias:
                self._holders[_key(link.alias)].add(self._sole_holder(_key(link.name)))
        self._names: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for link in links:
            self._names[self.key_of(link)].update(filter(None, (link.name, link.alias)))

    def key_of(self, link: Link) -> str:
        """The same for all the links to one subject."""
        return _key(link.name) if link.kind == "tool" else self._sole_holder(_key(link.name))

    def keys_for(self, name: str) -> set[str]:
        """The subjects that a name or an alias may mean."""
        key = _key(name)
        return {found for found in (key, *self._holders.get(key, ())) if found in self._names}

    def keys_in(self, memory: Memory) -> set[str]:
        return {self.key_of(link) for link in memory.links or ()}

    def names_of(self, key: str) -> list[str]:
        """Its own name as it is most often spelled, then the others."""
        spellings = {name_key(name): name for name, _ in reversed(self._names[key].most_common())}
        return sorted(spellings.values(), key=lambda name: (_key(name) != key, name))

    def is_only_for(self, alias: str, key: str) -> bool:
        return self._sole_holder(_key(alias)) == key

    def subjects(self) -> list[Subject]:
        """Those that most memories are about come first."""
        counts = Counter(key for memory in self.memories for key in self.keys_in(memory))
        found = [
            Subject(names[0], tuple(names[1:]), count)
            for key, count in counts.items()
            for names in [self.names_of(key)]
        ]
        return sorted(found, key=lambda subject: (-subject.count, subject.name))

    def _sole_holder(self, key: str) -> str:
        holders = self._holders.get(key, ())
        return next(iter(holders)) if len(holders) == 1 else key


def _key(name: str) -> str:
    return _OWNER.sub("", name_key(name))


def about(memories: Sequence[Memory], name: str, earlier: Iterable[Memory] = ()) -> list[Memory]:
    """Those that are linked to the subject, or that name it where the judge saw no name."""
    return memories_by_subject(Directory(memories, earlier), [name])[name]


def memories_by_subject(directory: Directory, names: Iterable[str]) -> dict[str, list[Memory]]:
    """`about` for many names, in one pass over the memories."""
    found: dict[str, list[Memory]] = {name: [] for name in names}
    by_key: defaultdict[str, set[str]] = defaultdict(set)
    by_word: defaultdict[str, list[tuple[NameMatcher, str]]] = defaultdict(list)
    for name in found:
        keys = directory.keys_for(name)
        for key in keys:
            by_key[key].add(name)
        for matcher in map(NameMatcher, {name, *(directory.names_of(key)[0] for key in keys)}):
            by_word[matcher.longest_word].append((matcher, name))
    words = Keywords(by_word)
    for memory in sorted(directory.memories, key=lambda memory: memory.id):
        linked = {name for key in directory.keys_in(memory) for name in by_key.get(key, ())}
        maybe = (pair for word in words.found_in(normalize(memory.text)) for pair in by_word[word])
        for name in linked | {name for matcher, name in maybe if name not in linked and matcher.occurs_in(memory.text)}:
            found[name].append(memory)
    return found
