"""Cutting a text into clauses, each with its dates and with what it does to the agenda."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from wellkept.models.agenda import DATE, Act, agenda_model, in_context, tokens
from wellkept.models.wording import dates_in, edited
from wellkept.text.dates import DateMention
from wellkept.text.sentences import sentence_spans

SURE = 0.7
FEW = len("at the ")  # characters beside a date, which name nothing that could be due then
_JOINT = r"(?i)(?:\s*(?:[;,](?!\d)|\s[-–—/+&•]\s|\b(?:and|but|then|plus)\s))+\s*"
_BULLET = r"(?:[-*•]|\d+[.)])\s+(?:\[ \]\s+)?"
_FORMER = r"(?i)\b(?:from|not|was|of|than)\s+(?:the\s+)?$"  # before a date that no longer holds


class Clause(NamedTuple):
    start: int
    end: int
    text: str
    date: DateMention | None  # the one that it sets, if that is still to come; its span is within `text`
    acts: dict[Act, float]

    @property
    def likeliest(self) -> Act:
        return max(self.acts, key=self.acts.__getitem__)

    def is_surely(self, *acts: Act) -> bool:
        return sum(map(self.acts.__getitem__, acts)) >= SURE


def read_clause(text: str, at: datetime, start: int = 0) -> Clause:
    """The whole text as one clause. `at` is when it was said, in the user's time zone."""
    dates = dates_in(text, at, is_deadline=True)
    coming = [date for date in dates if date.last >= at]
    holding = [date for date in dates if not re.search(_FORMER, text[: date.start])] or coming
    # With a date that is over, it tells of the past: "last year the audit was due in September".
    date = max(holding, key=lambda date: date.last) if holding and all(one in coming for one in holding) else None
    return Clause(start, start + len(text), text, date, agenda_model().read(masked(text, dates)))


def masked(text: str, dates: Sequence[DateMention]) -> str:
    return edited(text, {date.start: (date.end, DATE) for date in dates})


def clauses_in(text: str, at: datetime) -> list[list[Clause]]:
    """The clauses of each sentence. What only goes on from a clause, as "and the venue" does, stays with it."""
    sentences = []
    for start, end in sentence_spans(text):
        start += len(bullet[0]) if (bullet := re.match(_BULLET, text[start:end])) else 0
        clauses: list[Clause] = []
        for first, last in _pieces(text, start, end, at):
            clause = read_clause(text[first:last], at, first)
            if clauses and _are_one(clauses[-1], clause):
                first = clauses.pop().start
                clause = read_clause(text[first:last], at, first)
            clauses.append(clause)
        sentences += [clauses] if clauses else []
    return sentences


def parts_of(text: str) -> list[str]:
    """The things that one clause lists: "sent the photos and the contract"."""
    return list(filter(None, re.split(_JOINT, text)))


def _are_one(before: Clause, clause: Clause) -> bool:
    if clause.likeliest is Act.FRAGMENT or (before.likeliest is Act.DONE and _only_names_things(clause.text)):
        return not (before.date and clause.date and len(clause.text) > clause.date.end - clause.date.start + FEW)
    # "The logo and the flyer are due on Friday"
    return before.likeliest is Act.FRAGMENT and not before.date and clause.likeliest is not Act.NOTED


def _only_names_things(text: str) -> bool:
    names_something = agenda_model().lexicon.names_something
    first, *rest = in_context(tokens(text)) or [""]
    return first == "the" and "to" in rest and all(word == "to" or names_something(word) for word in rest)


def _pieces(text: str, start: int, end: int, at: datetime) -> Iterator[tuple[int, int]]:
    sentence, position = text[start:end], 0
    dates = dates_in(sentence, at, is_deadline=True)
    for joint in re.finditer(_JOINT, sentence):
        if not any(date.start < joint.end() and joint.start() < date.end for date in dates):
            if joint.start() > position:
                yield start + position, start + joint.start()
            position = joint.end()
    if position < len(sentence):
        yield start + position, end
