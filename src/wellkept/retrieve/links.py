"""Following one link: from the subject that a question names to another that a memory ties to it."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from wellkept.core.kinds import Sensitivity
from wellkept.core.records import Memory
from wellkept.text.names import NameMatcher
from wellkept.text.terms import terms

LONGEST = 200  # characters of a question whose links are followed
MAX_STEPS = 2
LIKE = 5  # letters that two words must start with alike, or all of the shorter one's: "owner" and "own"


class Step(NamedTuple):
    bridge: Memory  # "Rui owns Casa Verde."
    name: str  # "Rui"
    question: str  # "Where does Rui live?"


def steps(question: str, nominees: Iterable[Memory]) -> list[Step]:
    """For each memory that says who is meant by a part of the question, the question with that name in its place."""
    if len(question) > LONGEST:
        return []
    found = []
    is_named = cache(lambda name: NameMatcher(name).occurs_in(question))
    for memory in nominees:
        people = [link for link in memory.links or () if link.kind != "tool"]
        if memory.sensitivity is not Sensitivity.NORMAL or not people:
            continue
        for link in people:
            # An alias works both ways.
            for asked, name in ((link.alias, link.name), (link.name, link.alias)):
                if asked and name and is_named(asked) and not is_named(name):
                    found.append(Step(memory, name, name.join(re.split(re.escape(asked), question, flags=re.I))))
        known = [link.name for link in memory.links or () if is_named(link.name)]
        for link in people:
            if not is_named(link.name) and not (link.alias and is_named(link.alias)):
                reworded = _with_name(question, memory.attributed, known, link.name)
                found += [Step(memory, link.name, reworded)] if reworded else []
    return list({step.name: step for step in reversed(found)}.values())[::-1][:MAX_STEPS]


def _with_name(question: str, bridge: str, known: list[str], name: str) -> str | None:
    """The question with `name` for a description such as "the owner of Casa Verde" or "Acme's contact"."""
    for subject in map(re.escape, known):
        description = (
            rf"(?:the|my|our) ((?:\w+ ){{1,3}}?)(?:of|at|for|from|who \w+) (?:the )?{subject}|{subject}['’]s (\w+)"
        )
        if match := re.search(description, question, re.IGNORECASE):
            role = terms(match[0].replace(re.sub(r"\\(.)", r"\1", subject), ""))
            if any(_is_like(word, other) for word in role for other in terms(bridge)):
                return question[: match.start()] + name + question[match.end() :]
    return None


def _is_like(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > 2 and longer.startswith(shorter[:LIKE])
