"""Whom a request and a memory are about."""

import re
from collections.abc import Collection
from typing import NamedTuple

from wellkept.retrieve.query_words import is_light
from wellkept.retrieve.synonyms import synonyms
from wellkept.text.names import NameMatcher
from wellkept.text.scanning import word_set
from wellkept.text.terms import normalize, stem, term_code, terms, words

_LABELS = (
    "client|customer|project|team|vendor|supplier|tenant|account|service|server|cluster|site|store|room|building|"
    "product|app|partner|company|patient|student|user|ticket|order|invoice|error|phase|sprint|office|branch|node|host"
)
_LABELLED = re.compile(
    rf"\b(?P<label>(?i:{_LABELS}))[ _-]#?"
    r"(?P<name>(?!I\b)[A-Z0-9][\w-]*|[b-hj-z]\b|a\b(?! \w)|(?<=[_-])a\b|[a-z]+(?=['’]s ))"
)
_NAME = r"[A-ZÀ-ÖØ-Þ][\w&-]+(?: [A-ZÀ-ÖØ-Þ][\w&-]+){0,2}"
_PARTY = re.compile(
    rf"^(?:(?:For|At) (?P<fronted>{_NAME}),|(?:(?:The|My|Our) (?:[a-z]+ )?)?(?P<owner>{_NAME})(?:['’]s |"
    r"(?: [a-z]+)?? (?:(?:only|always|never|usually|also) )?(?:requires|prefers|wants|likes|loves|hates|dislikes|pays|"
    r"needs|expects|asks|insists|works|lives|drinks|eats|answers|signs|approves|accepts|bills|gets|takes|"
    r"is (?:allergic|vegan|vegetarian|based|billed|invoiced))\b))"
)
_NAMED = re.compile(rf"(?<=[\w,] )(?P<name>{_NAME})|\b(?P<owner>[^\W\d]{{3,}})['’]s\b")
_RELATIONS = word_set(
    "mother mom mum father dad sister brother wife husband son daughter grandmother grandfather grandma grandpa aunt "
    "uncle cousin boss manager doctor dentist landlord neighbour neighbor accountant lawyer dog cat horse car bike"
)
_NOT_NAMES = word_set(
    "monday tuesday wednesday thursday friday saturday sunday january february march april june july august "
    "september october november december today tomorrow yesterday tonight week month year quarter everyone nobody "
    "team client customer company project user staging code api app server finance legal marketing security"
)


class Named(NamedTuple):
    text: str
    labelled: dict[str, set[str]]  # "client": {"a", "b"}
    names: set[str]


def named_in(request: str, memories: Collection[str]) -> Named:
    """A name in lower case counts when some memory is about it."""
    names = {normalize(match["name"] or match["owner"]) for match in _NAMED.finditer(_LABELLED.sub("", request))}
    parties = {party for text in memories if (party := _party(text))}
    known = {party for party in parties if _mentions(request, party.split()[0])}
    labelled = _labelled(request)
    may_label = re.search(_LABELS, normalize(request))
    for label, name in {pair for text in memories for pair in _pairs(text)} if may_label else ():
        if _mentions(request, f"{label} {name}"):
            labelled.setdefault(label, set()).add(name)
    return Named(request, labelled, known | set(filter(_could_be_name, names)))


def about_another(memory: str, named: Named) -> bool:
    """Whether the memory is about some named subject, and the request only about others."""
    own = _labelled(memory) if named.labelled else {}
    if shared := own.keys() & named.labelled.keys():
        return any(own[label].isdisjoint(named.labelled[label]) for label in shared)
    party = _party(memory)
    if party is None or not (named.names or named.labelled) or _mentions(named.text, party.split()[0]):
        return False
    return not any(_mentions(memory, name) for name in named.names)


def asks_of_another_relation(question: str, memory: str) -> bool:
    """Nothing but a memory of my mother answers "my mother's name"."""
    held = {term_code(term) for term in terms(memory)}
    asked = (term_code(stem(word)) for word in _RELATIONS.intersection(words(question)))
    return any(held.isdisjoint([code, *synonyms().of.get(code, ())]) for code in asked)


def subject_of(memory: str, named: Named) -> str | None:
    """The one of the request's subjects that the memory is about."""
    pairs = _pairs(memory) if named.labelled else []
    labelled = [f"{label} {name}" for label, name in pairs if name in named.labelled.get(label, ())]
    party = _party(memory)
    return min(labelled, default=party if party in named.names else None)


def _mentions(text: str, name: str) -> bool:
    """The plain test first, since a pattern is slow to make."""
    return re.split("[-_]", name.split()[-1])[0] in normalize(text) and NameMatcher(name).occurs_in(text)


def _pairs(text: str) -> list[tuple[str, str]]:
    return [(label, name) for label, names in _labelled(text).items() for name in names]


def _labelled(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for match in _LABELLED.finditer(text):
        # In "Clients A and B" or "Client A or B", the label stands for each.
        others = re.match(r"(?:(?:,| and| or|, and) [A-Z0-9]\w*)*", text[match.end() : match.end() + 200])
        names = [match["name"], *re.findall(r"[A-Z0-9]\w*", others[0] if others else "")]
        found.setdefault(match["label"].lower(), set()).update(map(normalize, names))
    return found


def _party(memory: str) -> str | None:
    """The person or organisation whose wish or habit a memory states."""
    match = _PARTY.match(memory)
    name = normalize(match["fronted"] or match["owner"]) if match else None
    return name if name and _could_be_name(name) else None


def _could_be_name(name: str) -> bool:
    first = next(iter(name.split()), "")  # some letters fold to nothing
    return not (
        not first
        or is_light(first)
        or first in _NOT_NAMES
        or re.fullmatch(rf"{_LABELS}|\w{{3,}}(?:ing|tion|ment)", first)
        or term_code(stem(first)) in synonyms().vocabulary
    )
