"""Reading `glossary.txt`, which says in plain words what programs do. It knows nothing of anyone's rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wellkept.text.terms import stem


class Entry(NamedTuple):
    keys: list[str]
    words: list[str]


@cache
def _sections() -> dict[str, list[Entry]]:
    found: defaultdict[str, list[Entry]] = defaultdict(list)
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            entries = found[line.strip("[]")]
        elif line and not line.startswith("#"):
            left, _, right = line.partition(": ")
            entries.append(Entry(left.split(), right.split()))
    return found


def section(name: str) -> list[Entry]:
    return _sections()[name]


@cache
def listed(name: str) -> dict[str, list[str]]:
    """A section's words by each of their keys."""
    return {each: entry.words for entry in section(name) for each in entry.keys}


@cache
def _commands() -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for entry in section("commands"):
        for program in entry.keys[0].split("|"):
            found[program].append(Entry(entry.keys[1:], entry.words))
    return found


def entries_for(program: str) -> list[Entry]:
    return [*_commands().get(program, ()), *_commands()["*"]]


def has_entries(program: str) -> bool:
    return program in _commands()


@cache
def programs() -> frozenset[str]:
    sections = ("rivals", "wrappers", "interpreters", "plain", "aliases")
    named = (program.partition("+")[0] for name in sections for program in listed(name))
    return frozenset({*named, *_commands()} - {"*", "."})


@cache
def verbs() -> frozenset[str]:
    """The keys of all that a command can be said to do."""
    entries = (*section("implied"), *section("verbs"))
    return frozenset(key(word.lstrip(">")) for entry in entries for word in (*entry.keys, *entry.words))


@cache
def nouns() -> frozenset[str]:
    """The keys of all that a command or an edit can be said to act on."""
    entries = (*section("commands"), *section("files"), *section("names"))
    said = keys(word for entry in entries for word in entry.words if word.isalpha())
    return frozenset(said - verbs())


def is_a_switch(word: str) -> bool:
    """Whether some command is known to have a flag of this name."""
    return any(f"--{key(word)}" in entry.words for entry in section("commands"))


def rivals(program: str) -> Iterator[Entry]:
    return (entry for entry in section("rivals") if program in entry.keys)


def implied(words: Iterable[str]) -> set[str]:
    """The words' keys, with those of all that they imply."""
    found = set[str]()
    for word in words:
        more = listed("implied").get(word, [])
        found |= keys([word, *(each for each in more if each[0] != ">")])
        found |= implied(each[1:] for each in more if each[0] == ">")
    return found


def key(word: str) -> str:
    """What all forms of a word, and all names for the same thing, have in common."""
    return stem(listed("names").get(word.lower(), [word.lower()])[0])


def keys(words: Iterable[str]) -> set[str]:
    return {key(word) for word in words if word}
