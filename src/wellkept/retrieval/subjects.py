"""Whom a request and a memory are about."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from wellkept.language.names import Subject
from wellkept.language.terms import fold, stem, term_code, word_set
from wellkept.retrieval.topics import topics
from wellkept.retrieval.wording import is_light

_LABELS = (
    "client|customer|project|team|vendor|supplier|tenant|account|service|server|cluster|site|store|room|building|"
    "product|app|partner|company|patient|student|user|ticket|order|invoice|error|phase|sprint|office|branch|node|host"
)
_LABELLED = re.compile(
    rf"\b(?P<label>(?i:{_LABELS}))[ _-]#?(?P<name>(?!I\b)[A-Z0-9][\w-]*|[b-hj-z]\b|a\b(?! \w)|(?<=[_-])a\b)"
)
_NAME = r"[A-ZÀ-ÖØ-Þ][\w&-]+(?: [A-ZÀ-ÖØ-Þ][\w&-]+){0,2}"
_PARTY = re.compile(
    rf"^(?:(?:For|At) (?P<fronted>{_NAME}),|(?:(?:The|My|Our) (?:[a-z]+ )?)?(?P<owner>{_NAME})(?:['’]s |"
    r"(?: [a-z]+)?? (?:(?:only|always|never|usually|also) )?(?:requires|prefers|wants|likes|loves|hates|dislikes|pays|"
    r"needs|expects|asks|insists|works|lives|drinks|eats|answers|signs|approves|accepts|bills|gets|takes|"
    r"is (?:allergic|vegan|vegetarian|based|billed|invoiced))\b))"
)
_NAMED = re.compile(rf"(?<=[\w,] )(?P<name>{_NAME})|\b(?P<owner>[^\W\d]{{3,}})['’]s\b")
_NOT_NAMES = word_set(
    "monday tuesday wednesday thursday friday saturday sunday january february march april june july august "
    "september october november december today tomorrow yesterday tonight week month year quarter everyone nobody "
    "team client customer company project user staging code api app server finance legal marketing security"
)


class Named(NamedTuple):
    text: str
    labelled: dict[str, set[str]]  # "client": {"a", "b"}
    names: set[str]


def named_in(request: str, memories: Iterable[str]) -> Named:
    """A name in lower case counts when some memory is about it."""
    names = {fold(match["name"] or match["owner"]) for match in _NAMED.finditer(_LABELLED.sub("", request))}
    parties = {party for text in memories if (party := _party(text))}
    known = {party for party in parties if Subject(party.split()[0]).occurs_in(request)}
    return Named(request, _labelled(request), known | set(filter(_could_be_name, names)))


def about_another(memory: str, named: Named) -> bool:
    """Whether the memory is about some named subject, and the request only about others."""
    own = _labelled(memory)
    if shared := own.keys() & named.labelled.keys():
        return any(_none_named(label, own[label], named) for label in shared)
    party = _party(memory)
    if party is None or not (named.names or named.labelled) or Subject(party.split()[0]).occurs_in(named.text):
        return False
    return not any(Subject(name).occurs_in(memory) for name in named.names)


def _none_named(label: str, names: set[str], named: Named) -> bool:
    return names.isdisjoint(named.labelled[label]) and not any(
        Subject(f"{label} {name}").occurs_in(named.text) for name in names
    )


def _labelled(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for match in _LABELLED.finditer(text):
        # In "Clients A and B" or "Client A or B", the label stands for each.
        others = re.match(r"(?:(?:,| and| or|, and) [A-Z0-9]\w*)*", text[match.end() : match.end() + 200])
        names = [match["name"], *re.findall(r"[A-Z0-9]\w*", others[0] if others else "")]
        found.setdefault(match["label"].lower(), set()).update(map(fold, names))
    return found


def _party(memory: str) -> str | None:
    """The person or organisation whose wish or habit a memory states."""
    match = _PARTY.match(memory)
    name = fold(match["fronted"] or match["owner"]) if match else None
    return name if name and _could_be_name(name) else None


def _could_be_name(name: str) -> bool:
    first = name.split()[0]
    return not (
        is_light(first)
        or first in _NOT_NAMES
        or re.fullmatch(rf"{_LABELS}|\w{{3,}}(?:ing|tion|ment)", first)
        or term_code(stem(first)) in topics().vocabulary
    )
