"""Making one candidate of each deadline, task, move and ending that a text tells of.

The reader finds what lasts. It takes two deadlines in a breath for one, and "sent the photos" for nothing.
"""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from wellkept.agenda.clauses import Clause, clauses_in, read_clause
from wellkept.agenda.things import thing_in
from wellkept.core.kinds import Kind, MemoryType
from wellkept.core.lifetime import is_deadline
from wellkept.core.records import Memory
from wellkept.models import wording
from wellkept.models.agenda import Act
from wellkept.models.guards import quoted_spans
from wellkept.models.protocol import Candidate, Stance
from wellkept.text.dates import find_duration
from wellkept.write.agenda_changes import moved_by

LONGEST = 600  # characters; a longer text is a brief or a paste, and is left to the reader
CONFIDENCE, DEADLINE_IMPORTANCE, TASK_IMPORTANCE = 0.9, 0.85, 0.55
_LABEL = r"[^:\n]{1,40}:\s+"  # "todo: " or "Acme: "
_ENDINGS = (Act.DONE, Act.DID)


class Setting(NamedTuple):
    at: datetime  # in the user's time zone
    is_in_a_project: bool
    open_items: Callable[[], Sequence[Memory]]
    may_be_open: bool  # something that was said just before may be, which is not stored yet


def with_agenda_news(text: str, candidates: Sequence[Candidate], setting: Setting) -> list[Candidate]:
    """The reader's candidates, cut to one item each, and one for each item that it passed over. Endings come first."""
    found = [piece for candidate in candidates for piece in _cut(candidate, setting)]
    if len(text) > LONGEST or quoted_spans(text) or any(one.stance is Stance.RETRACTED for one in candidates):
        return found
    is_among_deadlines = any(one.kind is Kind.DEADLINE for one in found)
    endings, missed = [], []
    for clause, act in _acts(text, setting, is_among_deadlines=is_among_deadlines):
        plain = Candidate(clause.text, clause.text, Stance.ASSERTED, MemoryType.SEMANTIC, Kind.FACT, CONFIDENCE, 0)
        covering = [one for one in found if _overlap(clause, text, one)]
        if act in _ENDINGS:
            if all(one.stance is not Stance.HEDGED for one in covering):
                endings.append(plain._replace(stance=Stance.FINISHED, act=act))
        elif act and not any(one.act or one.stance is Stance.HEDGED for one in covering):
            missed += [news] if (news := _as_news(plain, clause, act, setting)).act else []
            found = [one for one in found if not (news.act and one.evidence in clause.text)]
    return [*(endings if endings and (setting.may_be_open or setting.open_items()) else ()), *found, *missed]


def _cut(candidate: Candidate, setting: Setting) -> list[Candidate]:
    text = wording.without_fixed_dates(candidate.text)
    if len(text) > LONGEST or candidate.stance in (Stance.RETRACTED, Stance.GUESSED, Stance.PASSING):
        return [candidate]
    is_task = candidate.type is MemoryType.TASK
    is_due = candidate.kind is Kind.DEADLINE or (setting.is_in_a_project and not candidate.personal)
    acts = _acts(text, setting, is_among_deadlines=is_due, is_among_tasks=is_task)
    news = [(clause, act) for clause, act in acts if act and act not in _ENDINGS]
    if not news:
        if any(act for _, act in acts) and (is_task or candidate.kind is Kind.DEADLINE):  # finished work
            return [candidate._replace(type=MemoryType.EPISODIC, kind=Kind.FACT, deadline=None)]
        if candidate.kind is Kind.DEADLINE:
            return [candidate._replace(act=Act.DUE)]
        return [candidate._replace(kind=Kind.TODO) if is_task else candidate]
    if len(news) == 1:
        whole = news[0][0]._replace(text=text, date=read_clause(text, setting.at).date)
        return [_as_news(candidate, whole, news[0][1], setting)]
    # Each takes along the words that follow it, and the words that lead to them all.
    starts, lead = [clause.start for clause, _ in news], _lead(text, news[0][0], news[0][1], setting.at)
    pieces = []
    for (clause, act), end in zip(news, [*starts[1:], len(text)], strict=True):
        last = max(other.end for other, _ in acts if other.start < end)
        words = text[:last] if clause.start == starts[0] else lead + text[clause.start : last]
        subjects = tuple(subject for subject in candidate.subjects if subject.name in words)
        evidence = text[clause.start : last] if text == candidate.evidence else candidate.evidence
        piece = candidate._replace(evidence=evidence, subjects=subjects)
        pieces.append(_as_news(piece, read_clause(words, setting.at), act, setting))
    return pieces


def _lead(text: str, first: Clause, act: Act, at: datetime) -> str:
    label = re.match(_LABEL, first.text) if act is not Act.NOTED else None
    is_shared = label and thing_in(first.text[label.end() :], at).words
    return text[: first.start] + (label[0] if label and is_shared else "") if first.start <= 40 else ""


def _acts(
    text: str, setting: Setting, *, is_among_deadlines: bool, is_among_tasks: bool = False
) -> list[tuple[Clause, Act | None]]:
    """A list goes on as it began: after "todo:", each action is a task, and beside a deadline each date is one."""
    sentences = [clauses for clauses in clauses_in(text, setting.at) if not clauses[-1].text.endswith("?")]
    every = [clause for clauses in sentences for clause in clauses]
    is_among_deadlines |= any(clause.date and clause.is_surely(Act.DUE, Act.MOVED) for clause in every)
    acts: list[tuple[Clause, Act | None]] = []
    is_listing = is_among_tasks  # over several lines
    for clauses in sentences:
        is_in_a_list = is_listing
        for clause in clauses:
            is_label = clause.text.endswith(":")
            if is_label and read_clause(f"{clause.text} check it", setting.at).is_surely(Act.NOTED):
                is_listing = is_in_a_list = True
            is_in_a_list |= clause.is_surely(Act.NOTED)
            acts.append((clause, None if is_label else _act(clause, is_among_deadlines, is_in_a_list)))
    return acts


def _act(clause: Clause, is_among_deadlines: bool, is_among_tasks: bool) -> Act | None:
    if clause.is_surely(*_ENDINGS) or clause.is_surely(Act.LATER) or clause.is_surely(Act.EARLIER):
        return clause.likeliest
    is_task = is_among_tasks and not clause.is_surely(Act.OTHER)
    if clause.date and clause.is_surely(Act.MOVED):
        return Act.MOVED
    dated = (Act.DUE, Act.MOVED, *((Act.DATED,) if is_among_deadlines else ()))
    if clause.date and (is_task or clause.is_surely(*dated)):
        return Act.DUE
    return Act.NOTED if is_task else None


def _as_news(candidate: Candidate, clause: Clause, act: Act, setting: Setting) -> Candidate:
    at, text = setting.at, clause.text
    thing = thing_in(text, at)
    # "They want the wireframes on Friday" is clear enough.
    is_clear = candidate.stance is Stance.UNCLEAR and (thing.words or act is not Act.DUE)
    news = candidate._replace(stance=Stance.ASSERTED if is_clear else candidate.stance, act=act)
    if act is Act.NOTED:
        text = re.sub(f"^{_LABEL}", "", text)
        return news._replace(text=text, type=MemoryType.TASK, kind=Kind.TODO, importance=TASK_IMPORTANCE)
    if act in (Act.LATER, Act.EARLIER):
        moved, duration = moved_by(thing, list(filter(is_deadline, setting.open_items()))), find_duration(text)
        if not (moved and moved.deadline and duration):
            return candidate
        day = (moved.deadline + (duration if act is Act.LATER else -duration)).astimezone(at.tzinfo)
        clause, act = read_clause(f"{text}, to {day:%Y-%m-%d}", at - timedelta(days=1)), Act.MOVED
    if clause.date is None:
        return candidate
    return news._replace(
        text=wording.fix_dates(clause.text, [clause.date], happens_once=True),
        type=MemoryType.PROJECT,
        kind=Kind.DEADLINE,
        deadline=clause.date.last,
        importance=max(candidate.importance, DEADLINE_IMPORTANCE),
        announces_change=candidate.announces_change or act is Act.MOVED,
        act=act,
    )


def _overlap(clause: Clause, text: str, candidate: Candidate) -> bool:
    said = candidate.evidence.rpartition("\n")[2]
    start = text.find(said)
    return clause.text in candidate.evidence or (start >= 0 and start < clause.end and clause.start < start + len(said))
