"""Questions that ask for a list, not for what is similar: "What do you know about me?", "Who are my clients?"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from wellkept.core.directory import Directory, about
from wellkept.core.kinds import TEMPORARY, MemoryScope, MemoryType, Sensitivity
from wellkept.core.records import Memory
from wellkept.text.scanning import compiled
from wellkept.text.terms import stem, terms

LONGEST = 200  # characters of such a question
_ABOUT = (
    r"(?:what(?: all| else)? (?:do|did|have|can) you (?:\w+ ){0,2}?(?:know|remember|recall|learn\w*|tell me|got|stored)"
    r"|tell me(?: what you (?:know|remember)| everything| all)?|everything(?: you know)?)"
    r" (?:about|of|on) (.{1,60}?)(?: so far)?\W*$"
)
_WHO_AM_I = r"^\W*who am i\W*$"
_WHO_ARE = r"(?:who(?: are|['’]re)|list|name)(?: all(?: of)?)? (?:my|our) (?:current )?([a-z]+s|children)\W*$"
_CLIENTS = {"client", "custom"}  # stems; any organisation that the user deals with may be one
_THE_USER = ("me", "myself", "the user", "this user")


class Overview(NamedTuple):
    subject: str | None = None  # what is known about it
    tie: str | None = None  # who the user's are


def overview_asked(query: str) -> Overview | None:
    lower = query.lower() if len(query) <= LONGEST else ""
    if compiled(_WHO_AM_I).search(lower):
        return Overview(subject="me")
    if match := compiled(_ABOUT).search(lower):
        return Overview(subject=match[1])
    return Overview(tie=terms(match[1])[0]) if (match := compiled(_WHO_ARE).search(lower)) and terms(match[1]) else None


def answer(asked: Overview, memories: Iterable[Memory]) -> list[Memory]:
    """The memories that answer it, the most important first. A general question brings up nothing sensitive."""
    lasting = [memory for memory in memories if memory.type not in (*TEMPORARY, MemoryType.SKILL)]
    general = sorted(
        (memory for memory in lasting if memory.sensitivity is Sensitivity.NORMAL),
        key=lambda memory: -memory.importance,
    )
    if asked.subject in _THE_USER:
        return [memory for memory in general if memory.scope is MemoryScope.PERSONAL]
    if asked.subject:
        return about(general, asked.subject) if Directory(lasting).keys_for(asked.subject) else []
    return _one_for_each(general, str(asked.tie))


def _one_for_each(memories: list[Memory], tie: str) -> list[Memory]:
    """For each subject with that tie to the user, the memory that says so, or else its most important."""
    directory = Directory(memories)
    chosen: dict[str, Memory] = {}
    for memory in sorted(memories, key=lambda memory: tie not in terms(memory.text)):
        for link in memory.links or ():
            ties = re.findall(r"\w+", f"{link.name if link.kind != 'tool' else ''} {link.alias or ''}".lower())
            says_so = link.kind in ("who", "org") and tie in terms(memory.text)
            is_dealt_with = (
                tie in _CLIENTS
                and link.kind == "org"
                and (memory.type is MemoryType.PROJECT or memory.text.startswith(link.name))
            )
            if tie in map(stem, ties) or says_so or is_dealt_with:
                chosen.setdefault(directory.key_of(link), memory)
    return list({memory.id: memory for memory in chosen.values()}.values())
