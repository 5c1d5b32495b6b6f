"""Moving the deadline, or ending the task, that some news is about. When that is unclear, nothing is lost."""

from collections.abc import Sequence
from dataclasses import replace

from wellkept.agenda.clauses import parts_of, read_clause
from wellkept.agenda.listing import open_items
from wellkept.agenda.things import Thing, best_fit, thing_in, thing_of
from wellkept.core.kinds import Change, Decision, Kind, Source, Status
from wellkept.core.lifetime import is_deadline
from wellkept.core.records import Memory
from wellkept.core.results import Outcome
from wellkept.engine import Engine
from wellkept.ledger import Ledger
from wellkept.models import wording
from wellkept.models.agenda import Act, tokens
from wellkept.models.protocol import COMPATIBLE, SAME, Candidate, Comparison, Relation
from wellkept.text.dates import find_dates
from wellkept.text.terms import stem
from wellkept.write.items import Origin
from wellkept.write.reconcile import Incoming, Related, trust, trust_in

MOVED = Comparison(Relation.REPLACES, "It moves that deadline.")
MAY_MOVE = Comparison(Relation.CLASHES, "It may change that deadline, so both are shown.")


def finish(ledger: Ledger, ending: Candidate, origin: Origin) -> Outcome | None:
    """End the open items that the clause says are done, if whoever says so is trusted as much as they are."""
    verbs, ended = set(map(stem, tokens(ending.text))), None
    for part in parts_of(ending.text):
        news = thing_in(part, origin.at, has_verb=ending.act is Act.DID)
        fitting = [
            item
            for item in open_items(ledger.tx, ledger.spaces, ledger.now)
            if item.status is not Status.CONFLICTED and item.stated_at <= origin.at
            if trust_in(origin.source) >= max(trust(item), trust_in(Source.AGENT))
            if (ledger.scope.may_write or not item.project_id) and (thing := thing_of(item)).is_meant_by(news)
            if ending.act is Act.DONE or thing.verb in verbs
        ]
        if item := best_fit(news, fitting):
            ended = ledger.complete(item, "The user said that it is done, or called off.")
    if ended is None:
        return None
    return Outcome(Decision.ACCEPT, "It ends that task or deadline.", Change.COMPLETED, ledger.shown(ended))


def moved_by(news: Thing, deadlines: Sequence[Memory]) -> Memory | None:
    """News that names nothing can mean only the one deadline that there is."""
    standing = [one for one in deadlines if one.status is not Status.CONFLICTED]
    if not news.words:
        return standing[0] if len(standing) == 1 else None
    meant = [one for one in standing if thing_of(one).is_meant_by(news)]
    return best_fit(news, meant or [one for one in standing if thing_of(one).has_all_of(news)])


def moved(engine: Engine, ledger: Ledger, incoming: Memory) -> tuple[Memory, Related] | None:
    """The deadline that `incoming` moves, and `incoming` in that one's words, which say what is due."""
    items = open_items(ledger.tx, ledger.spaces, ledger.now)
    deadlines = [item for item in items if is_deadline(item) and item.scope is incoming.scope]
    deadlines = [item for item in deadlines if set(item.supports).isdisjoint(incoming.supports)]
    if (old := moved_by(thing_of(incoming), deadlines)) is None:
        return None
    standing = replace(old, status=Status.CURRENT)  # a missed one may be in the archive
    if old.deadline == incoming.deadline:
        return incoming, Related(standing, SAME)
    said, text = wording.without_fixed_dates(incoming.text), wording.without_fixed_dates(old.text)
    date = read_clause(said, engine.local(incoming.stated_at)).date
    former = find_dates(text, engine.local(old.stated_at), "future")
    if date and len(former) == 1:
        words = f"{date.last:%Y-%m-%d}" if date.relative and date.unit == "day" else said[date.start : date.end]
        text = engine.fields.scrub(wording.edited(text, {former[0].start: (former[0].end, words)}))
        if not date.relative or date.unit == "day":
            incoming = replace(incoming, text=text, links=engine.fields.links(old.links or (), text))
    return None if _has_several_dates(old) else (incoming, Related(standing, MOVED))


def restated(ledger: Ledger, task: Memory) -> list[Related]:
    """The same task, in whichever session it was noted."""
    new = thing_of(task)
    others = (item for item in open_items(ledger.tx, ledger.spaces, ledger.now) if item.kind is Kind.TODO)
    same = (one for one in others if (old := thing_of(one)).words == new.words and old.verb == new.verb)
    return [Related(one, SAME) for one in same if new.words and one.scope is task.scope][:1]


def _has_several_dates(memory: Memory) -> bool:
    """Replacing it for one of them would take the others along."""
    parts = parts_of(wording.without_fixed_dates(memory.text))
    return sum(bool(read_clause(part, memory.stated_at).date) for part in parts) > 1


def as_deadlines_allow(new: Incoming, other: Memory, judged: Comparison) -> Comparison:
    """The relater sees little but two dates, and so takes one deadline for a change of another."""
    memory = new.memory
    if judged.relation is Relation.REPLACES and is_deadline(memory) and _has_several_dates(other):
        return COMPATIBLE
    if not is_deadline(other):
        return judged
    if not is_deadline(memory):
        dates = find_dates(memory.text, memory.stated_at, "future")
        is_dated = dates and all(date.last > memory.stated_at for date in dates)
        return MAY_MOVE if judged.relation is Relation.REPLACES and not is_dated else judged
    old, news = thing_of(other), thing_of(memory)
    is_the_same_thing = old.is_meant_by(news) or not old.words or new.corrects in other.supports
    if memory.deadline == other.deadline:
        return SAME if old.is_meant_by(news) and old.head == news.head else judged
    if judged.relation is Relation.COMPATIBLE or not set(memory.supports).isdisjoint(other.supports):
        return COMPATIBLE
    if is_the_same_thing:
        return MAY_MOVE if judged.relation is Relation.SAME else judged
    return COMPATIBLE  # both stay in use, since a disputing date would be hidden once the other had passed
