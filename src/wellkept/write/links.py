"""Linking a memory to the people, clients and tools that it names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from wellkept.core.records import Link, Memory
from wellkept.engine import Engine
from wellkept.models.protocol import SubjectMention
from wellkept.text.names import name_key
from wellkept.text.terms import terms

MAX_LINKS = 12
_OWNERS = frozenset(terms("our user"))  # the others, such as "my", give no terms
# What may stand between a tie and a name when they are one and the same: "my sister Maya", "Dov is our accountant".
_EQUATES = re.compile(r"[\s,:(]*(?:(?:['’]s name )?is |are )?(?:called |named |now )?", re.IGNORECASE)


def with_links(engine: Engine, memory: Memory, mentions: Sequence[SubjectMention]) -> Memory:
    return replace(memory, links=engine.fields.links(links_for(memory.attributed, mentions), memory.attributed))


def links_for(text: str, mentions: Sequence[SubjectMention]) -> tuple[Link, ...]:
    """One link a subject, in the order of the text. A tie that the text equates with a name becomes its alias."""
    usable = (mention for mention in reversed(mentions) if mention.name in text and _can_name(mention))
    in_text = {name_key(mention.name): mention for mention in usable}
    ordered = sorted(in_text.values(), key=lambda mention: text.index(mention.name))
    links: list[Link] = []
    for mention in ordered[:MAX_LINKS]:
        last = links[-1] if links else None
        if last and not last.alias and {last.kind, mention.kind} in ({"kin", "who"}, {"kin", "org"}):
            between = text[text.index(last.name) + len(last.name) : text.index(mention.name)]
            if _EQUATES.fullmatch(between):
                tie, named = (last, mention) if last.kind == "kin" else (mention, last)
                links[-1] = Link(named.name, named.kind, tie.name)
                continue
        links.append(Link(mention.name, mention.kind))
    return tuple(links)


def _can_name(mention: SubjectMention) -> bool:
    """A tie such as a bare "my" would lead an erasure to everything that has the word."""
    return mention.kind != "kin" or bool(set(terms(mention.name)) - _OWNERS)


def are_about_different_subjects(one: Memory, other: Memory) -> bool:
    """Whether two named speakers each spoke of themselves. Such statements never meet."""
    first, second = (
        {name_key(link.name) for link in memory.links or () if link.kind == "speaker"} for memory in (one, other)
    )
    return bool(first and second) and first.isdisjoint(second)


def are_about_different_firms(one: Memory, other: Memory) -> bool:
    """Whether each opens with a name that the other lacks, and one is a firm's: "Acme wants…", "Globex wants…"."""
    pairs = ((one, other), (other, one))
    leading = [
        link
        for memory, rest in pairs
        for link in (memory.links or ())[:1]
        if link.kind in ("who", "org") and memory.text.startswith(link.name)
        if set(terms(link.name)).isdisjoint(terms(rest.text))
    ]
    return len(leading) == 2 and any(link.kind == "org" for link in leading)
