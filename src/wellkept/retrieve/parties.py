"""Whom a memory is about, beside those whom a request names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wellkept.core.records import Memory
from wellkept.retrieve.query_words import capitalised, is_light
from wellkept.retrieve.related_words import is_known_word, listed_words
from wellkept.text.dates import is_date_word
from wellkept.text.names import names_in
from wellkept.text.terms import normalize, stem, term_code, words

LEAD = 16  # characters at a memory's start, where the one whom it is about tends to stand
_CAPITALS = re.compile(r"(\w+)(?:[ _-]([A-Z0-9]\w*))?")


class Party(NamedTuple):
    named: str = ""  # the request's subject that the memory is about
    has_rival: bool = False  # the request names another, whom a memory is about, or "Client B" for "Client A"
    has_stranger: bool = False  # the request names another, of whom nothing is known


def parties(part: str, request: str, memories: Sequence[Memory]) -> list[Party]:
    """For a part of a request. One that names nobody is about those whom the rest names."""
    spellings = [_spellings(memory) for memory in memories]
    if not (known := {spelling for own in spellings for spelling in own}):
        return [Party()] * len(memories)
    named = names_in(part, known) or names_in(request, known)
    strangers = set(filter(_could_be_a_party, capitalised(part)))
    found = []
    for memory, own in zip(memories, spellings, strict=True):
        leading = [name for name in own.values() if 0 <= memory.attributed.find(name) < LEAD]
        labels = (re.escape(name.split()[0]) for name in leading if " " in name)
        if shared := named.intersection(own):
            found.append(Party(own[min(shared)]))
        elif any(re.search(rf"\b(?i:{label})[ _-][A-Z0-9]", part) for label in labels):
            found.append(Party(has_rival=True))
        elif (
            not own or names_in(memory.attributed, named) or (strangers and strangers <= set(words(memory.attributed)))
        ):
            found.append(Party())
        else:
            found.append(Party("", bool(named and (leading or _is_dated(memory))), bool(strangers and leading)))
    return found


def _spellings(memory: Memory) -> dict[str, str]:
    """The names of the people and organisations that it is about, by each way in which a request may name them."""
    links = [link for link in memory.links or () if link.kind in ("who", "org", "speaker")]
    names = {link.name for link in links} or _leading_name(memory)
    if not names and _is_dated(memory):
        names = {word.title() for word in capitalised(memory.attributed) if _could_be_a_party(word)}
    spellings = {name: name for name in names} | {link.alias: link.name for link in links if link.alias}
    # "Harbor" is short for "Harbor Labs", but "Client" not for "Client A".
    shorter = {name.split()[0]: name for name in names}
    return spellings | {first: name for first, name in shorter.items() if not is_known_word(_code(first))}


def _leading_name(memory: Memory) -> set[str]:
    """A name at its start which the judge did not link: "Client A wants", "The Acme deadline", "Globex pays"."""
    match = _CAPITALS.match(memory.attributed)
    first, second = match.groups() if match else ("", None)
    if not first[:1].isupper() or any(link.name in (first, second) for link in memory.links or ()):
        return set()
    if not is_light(normalize(first)):
        is_label = second and (len(second) < 3 or _could_be_a_party(second.lower()))
        return {f"{first} {second}"} if is_label else set() if is_known_word(_code(first)) else {first}
    return {second} if first == "The" and second and second.istitle() and _could_be_a_party(second.lower()) else set()


def _is_dated(memory: Memory) -> bool:
    """A date is the business of whoever is named with it."""
    return memory.deadline is not None or any(map(is_date_word, capitalised(memory.attributed)))


def _could_be_a_party(word: str) -> bool:
    return word != "i" and not word.isdigit() and not is_date_word(word) and _code(word) not in listed_words()


def _code(word: str) -> int:
    return term_code(stem(normalize(word) or word))
