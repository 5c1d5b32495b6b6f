"""Making one candidate of each deadline, task, move and ending that a text tells of.

The reader finds what lasts. It takes two deadlines in a breath for one, and "sent the photos" for nothing.
"""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from wellkept.agenda.clauses import Clause, clauses_in, parts_of, read_clause
from wellkept.agenda.things import thing_in, thing_of
from wellkept.core.kinds import Kind, MemoryType
from wellkept.core.lifetime import is_deadline
from wellkept.core.records import Memory
from wellkept.models import wording
from wellkept.models.agenda import Act
from wellkept.models.guards import quoted_spans
from wellkept.models.protocol import Candidate, Stance
from wellkept.text.dates import find_duration
from wellkept.text.terms import is_stop_word, terms, words
from wellkept.write.agenda_changes import moved_by

LONGEST = 600  # characters; a longer text is a brief or a paste, and is left to the reader
CONFIDENCE, DEADLINE_IMPORTANCE, TASK_IMPORTANCE, EVENT_IMPORTANCE = 0.9, 0.85, 0.55, 0.3
PLAINLY_NOTED = 0.9  # a request taken for a task would be listed for months
LISTED_WORDS = 6  # with no more, a clause in a list of dates can be little but a thing and its date
_LABEL = r"([^:\n\"]{1,40}?)(?::| [-–—])\s+"  # "todo: " or "Acme: "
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
    endings, missed = [], list[Candidate]()
    for clause, act in _acts(text, setting, is_among_deadlines=is_among_deadlines):
        plain = Candidate(clause.text, clause.text, Stance.ASSERTED, MemoryType.SEMANTIC, Kind.FACT, CONFIDENCE, 0)
        covering = [one for one in found if _overlap(clause, text, one)]
        if act in _ENDINGS:
            if all(one.stance is not Stance.HEDGED for one in covering):
                endings.append(plain._replace(stance=Stance.FINISHED, act=act))
        elif act and not any(one.act or one.stance is Stance.HEDGED for one in covering):
            missed += [news] if (news := _as_news(plain, clause, act, setting, [*found, *missed])).act else []
    if covered := set(terms(" ".join(news.evidence for news in missed))):
        found = [one for one in found if one.act or not covered.issuperset(terms(one.evidence))]
    for ending in (ending for ending in endings if _ends_something(ending, setting)):
        # The reader may take such news for a rule or a decision.
        found = [_as_an_event(one) if not one.act and _overlaps(ending, one) else one for one in found]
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
            return [_as_an_event(candidate)]
        if candidate.kind is Kind.DEADLINE:
            return [candidate._replace(act=Act.DUE)]
        return [candidate._replace(kind=Kind.TODO) if is_task else candidate]
    if len(news) == 1:
        whole = news[0][0]._replace(text=text, date=read_clause(text, setting.at).date)
        return [_as_news(candidate, whole, news[0][1], setting)]
    # Each takes along the words that follow it, and the words that lead to them all.
    starts, lead = [clause.start for clause, _ in news], _lead(text, news[0][0], news[0][1], setting.at)
    pieces: list[Candidate] = []
    for (clause, act), end in zip(news, [*starts[1:], len(text)], strict=True):
        last = max(other.end for other, _ in acts if other.start < end)
        said = text[:last] if clause.start == starts[0] else lead + text[clause.start : last]
        subjects = tuple(subject for subject in candidate.subjects if subject.name in said)
        evidence = text[clause.start : last] if text == candidate.evidence else candidate.evidence
        piece = candidate._replace(evidence=evidence, subjects=subjects)
        piece = piece._replace(text=said, kind=Kind.FACT, deadline=None)
        pieces.append(_as_news(piece, read_clause(said, setting.at), act, setting, pieces))
    return pieces


def _as_an_event(candidate: Candidate) -> Candidate:
    return candidate._replace(type=MemoryType.EPISODIC, kind=Kind.FACT, deadline=None, importance=EVENT_IMPORTANCE)


def _overlaps(ending: Candidate, other: Candidate) -> bool:
    return other.evidence in ending.text or (
        ending.text in other.evidence and 3 * len(ending.text) > len(other.evidence)
    )


def _lead(text: str, first: Clause, act: Act, at: datetime) -> str:
    label = re.match(_LABEL, first.text) if act is not Act.NOTED else None
    is_shared = label and thing_in(first.text[label.end() :], at).words
    return text[: first.start] + (label[0] if label and is_shared else "") if first.start <= 40 else ""


def _acts(
    text: str, setting: Setting, *, is_among_deadlines: bool, is_among_tasks: bool = False
) -> list[tuple[Clause, Act | None]]:
    """A list goes on as it began: after "todo:", each action is a task, and beside a deadline each date is one."""
    sentences = [clauses for clauses in clauses_in(text, setting.at) if not clauses[-1].text.endswith("?")]
    dated = [clause for clauses in sentences for clause in clauses if clause.date]
    is_among_deadlines |= any(clause.is_surely(Act.DUE, Act.MOVED) for clause in dated)
    acts: list[tuple[Clause, Act | None]] = []
    is_listing = is_among_tasks  # over several lines
    for clauses in sentences:
        label = _tasks_label(text[clauses[0].start : clauses[-1].end], setting.at)
        is_labelled, label_end = bool(label), clauses[0].start + len(label)
        is_listing |= clauses[-1].end <= label_end
        is_in_a_list = is_listing or is_labelled
        is_a_bullet = text[: clauses[0].start].rpartition("\n")[2].strip() != "" and "\n" in text[: clauses[0].start]
        first = next((clause for clause in clauses if clause.end > label_end), None)
        lists_dates = is_among_deadlines and sum(bool(clause.date) for clause in clauses) > 1
        before = None
        for clause in clauses:
            is_in_a_list |= _is_noted(clause)
            act = None if clause.end <= label_end else _act(clause, is_among_deadlines, is_in_a_list)
            if clause is first and (is_labelled or (is_listing and is_a_bullet)):
                act = Act.DUE if clause.date else Act.NOTED
            elif act is None and is_labelled and clause.end > label_end and not _opens_with_a_small_word(clause):
                act = Act.NOTED
            elif lists_dates and clause.date and len(clause.text.split()) <= LISTED_WORDS:
                # "Move the emails to April 2, and the training to April 15"
                act = Act.MOVED if before is Act.MOVED and " to " in clause.text else act or Act.DUE
            before = act
            acts.append((clause, act))
    return acts


def _tasks_label(text: str, at: datetime) -> str:
    """The "todo: " that the text opens with, whatever follows it."""
    label = re.match(_LABEL, f"{text} ")
    return label[0] if label and _is_noted(read_clause(f"{label[1]}: check the plot", at)) else ""


def _opens_with_a_small_word(clause: Clause) -> bool:
    return all(map(is_stop_word, words(clause.text)[:1]))


def _ends_something(ending: Candidate, setting: Setting) -> bool:
    things = [thing_in(part, setting.at, has_verb=ending.act is Act.DID) for part in parts_of(ending.text)]
    return any(thing_of(item).is_meant_by(thing) for item in setting.open_items() for thing in things)


def _is_noted(clause: Clause) -> bool:
    return clause.acts[Act.NOTED] >= PLAINLY_NOTED


def _act(clause: Clause, is_among_deadlines: bool, is_among_tasks: bool) -> Act | None:
    if clause.is_surely(*_ENDINGS) or clause.is_surely(Act.LATER) or clause.is_surely(Act.EARLIER):
        return clause.likeliest
    is_task = is_among_tasks and not clause.is_surely(Act.OTHER) and any(map(str.isalpha, clause.text))
    if clause.date and clause.is_surely(Act.MOVED):
        return Act.MOVED
    dated = (Act.DUE, Act.MOVED, *((Act.DATED, Act.FRAGMENT) if is_among_deadlines else ()))
    if clause.date and (is_task or clause.is_surely(*dated)):
        return Act.DUE
    return Act.NOTED if is_task else None


def _as_news(
    candidate: Candidate, clause: Clause, act: Act, setting: Setting, beside: Sequence[Candidate] = ()
) -> Candidate:
    at, text = setting.at, clause.text
    thing = thing_in(text, at)
    # "They want the wireframes on Friday" is clear enough.
    is_clear = candidate.stance is Stance.UNCLEAR and (thing.words or act is not Act.DUE)
    news = candidate._replace(stance=Stance.ASSERTED if is_clear else candidate.stance, act=act)
    if act is Act.NOTED:
        text = text.removeprefix(_tasks_label(text, at))
        return news._replace(text=text, type=MemoryType.TASK, kind=Kind.TODO, importance=TASK_IMPORTANCE)
    if act in (Act.LATER, Act.EARLIER):
        moved, duration = moved_by(thing, list(filter(is_deadline, setting.open_items()))), find_duration(text)
        # "The draft by Friday, and the final a week later" counts from the deadline beside it.
        counted_from = moved.deadline if moved else max(filter(None, (one.deadline for one in beside)), default=None)
        if not (counted_from and duration):
            return candidate
        span, start = duration
        day = (counted_from + (span if act is Act.LATER else -span)).astimezone(at.tzinfo)
        lead = f"{text.rstrip('.')} to" if moved else f"{text[:start].rstrip()}:"
        clause = read_clause(f"{lead} {day:%Y-%m-%d}", at - timedelta(days=1))
        act = Act.MOVED if moved else Act.DUE
    # "Invoices are due in 30 days" is a term of business, unless the reader takes it for a date.
    is_a_term = clause.date and clause.text[clause.date.start :].lower().startswith("in ") and " are " in clause.text
    if clause.date is None or (is_a_term and candidate.kind is not Kind.DEADLINE):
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
