"""What a deadline or a task is about, and whether some news is about the same."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from wellkept.agenda.clauses import clauses_in, masked
from wellkept.core.kinds import MemoryType
from wellkept.core.lifetime import is_deadline
from wellkept.core.records import Memory
from wellkept.models.agenda import agenda_model, in_context, tokens
from wellkept.models.wording import without_fixed_dates
from wellkept.text.dates import find_dates
from wellkept.text.terms import stem

_PREPOSITIONS = frozenset({"to", "for", "with", "from", "by", "at", "on", "of", "in", "about"})


class Thing(NamedTuple):
    """The stems that name it. In "Henrik sent the logo files to Marta", the head is "logo files"."""

    head: frozenset[str]
    words: frozenset[str]
    names: frozenset[str]  # those that have a capital, less whoever acts
    verb: str | None  # of a task

    def is_meant_by(self, news: "Thing") -> bool:
        are_others = self.names - news.words and news.names - self.words
        return bool(news.head & self.head) and news.head <= self.words and not are_others

    def has_all_of(self, news: "Thing") -> bool:
        return bool(news.words) and news.words <= self.words


def thing_in(text: str, at: datetime, *, has_verb: bool = False) -> Thing:
    """With `has_verb`, its first unfamiliar word may be what is to be done, or was."""
    lexicon, text = agenda_model().lexicon, without_fixed_dates(text)
    words = in_context(tokens(masked(text, find_dates(text, at)).replace("'s ", " ")))
    verb = next((word for word in words if word in lexicon.verbs or lexicon.names_something(word)), None)
    is_verb = verb in lexicon.verbs or (has_verb and verb and _takes_an_object(words, verb))
    is_verb = is_verb and any(lexicon.names_something(word) for word in words if word != verb)  # not "book due DATE"
    last = words[-1] if len(words) > 1 and has_verb else ""
    participle = last if last.endswith("ed") or lexicon.verbs.get(last) == "PAST" else None  # "domain renewed"
    runs: list[list[str]] = [[]]
    gaps: list[set[str]] = [set()]  # the words before each run
    for word in words:
        if lexicon.names_something(word) and not (is_verb and word == verb) and word != participle:
            runs[-1].append(stem(word.removeprefix("the ")))
        elif runs[-1]:
            runs, gaps = [*runs, []], [*gaps, {word}]
        else:
            gaps[-1].add(word)
    runs = [run for run in runs if run]
    acts_on_it = len(runs) > 1 and (gaps[1].isdisjoint(_PREPOSITIONS) or not gaps[1].isdisjoint(("us", "me")))
    has_actor = acts_on_it and not (is_verb and verb in gaps[0])
    objects = runs[1:] if has_actor else runs
    capitals = {stem(word) for name in re.findall(r"(?<=\w )[A-Z]\w+", text) for word in tokens(name)}
    head = next((run for run in objects if not capitals.issuperset(run)), objects[0] if objects else [])
    names = frozenset(word for run in objects for word in run if word in capitals)
    return Thing(frozenset(head), frozenset().union(*runs), names, stem(verb) if verb and is_verb else None)


def thing_of(memory: Memory) -> Thing:
    """Of a deadline, the clause with its date names it, unless that only says "it"."""
    text, at = memory.text, memory.stated_at
    clauses = (clause for sentence in clauses_in(text, at) for clause in sentence) if is_deadline(memory) else ()
    dated = (thing for clause in clauses if clause.date and (thing := thing_in(clause.text, at)).words)
    return next(dated, None) or thing_in(text, at, has_verb=memory.type is MemoryType.TASK)


def best_fit(news: Thing, fitting: Sequence[Memory]) -> Memory | None:
    """The one that the news names most exactly, unless two are alike in that."""

    def fit(memory: Memory) -> tuple[bool, int, bool]:
        thing = thing_of(memory)
        return thing.head == news.head, len(thing.words & news.words), bool(news.verb) and thing.verb == news.verb

    ranked = sorted(fitting, key=fit, reverse=True)
    return ranked[0] if ranked and not (ranked[1:] and fit(ranked[0]) == fit(ranked[1])) else None


def _takes_an_object(words: Sequence[str], verb: str) -> bool:
    return " " not in verb and any(" " in word for word in words[words.index(verb) + 2 :][:1])
