"""The write flow for things that were said or done."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import TYPE_CHECKING

from wellkept.core.errors import BadInput
from wellkept.core.ids import keyed_digest, new_id
from wellkept.core.kinds import Role, Source, member
from wellkept.core.records import Message
from wellkept.core.results import Observed, Outcome
from wellkept.core.scope import Scope
from wellkept.core.time import to_micros
from wellkept.engine import Engine
from wellkept.governance.ledger import open_ledger
from wellkept.governance.projects import save_if_new
from wellkept.governance.retention import sweep_in_passing
from wellkept.safety.fence import without_injected
from wellkept.storage.store import Transaction
from wellkept.storage.tables.shelf import Derived

if TYPE_CHECKING:
    from wellkept.intake.drafts import Draft

BATCH = 256  # messages to a transaction, so that a long import neither starves other writers nor starts over


@dataclass(frozen=True)
class Arrival:
    """A message that has been checked and scrubbed."""

    message: Message
    identity: tuple[str, ...] | None  # what makes it the same message when it comes again
    redactions: int
    is_statement: bool = False  # another tool's memory: a candidate as a whole, whatever its role
    expires: datetime | None = None


def observe(
    engine: Engine, scope: Scope, arrivals: Iterable[Arrival], source: Source = Source.USER, *, embed: bool = True
) -> list[Observed]:
    """Keep messages as history, and admit what deserves to last."""
    results: list[Observed] = []
    remaining = iter(arrivals)
    while batch := list(islice(remaining, BATCH)):
        results += _observe_batch(engine, scope, batch, source, embed and not engine.pace.hurried)
    sweep_in_passing(engine, scope, engine.now())
    return results


def _observe_batch(
    engine: Engine, scope: Scope, batch: Sequence[Arrival], source: Source, embed: bool
) -> list[Observed]:
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        repeats = _repeats(engine, tx, scope, batch)
    fresh = [each for each in batch if each.message.id not in repeats]
    if not fresh:
        return [repeats[each.message.id] for each in batch]
    derived = _meanwhile(lambda: engine.derive([each.message.text for each in fresh], embed=embed), len(fresh) > 16)
    drafts = _drafts(engine, scope, fresh, source, now)
    rows = derived()

    with open_ledger(engine, scope, now) as ledger:
        repeats |= _repeats(engine, ledger.tx, scope, fresh)
        kept = [(each.message, row) for each, row in zip(fresh, rows, strict=True) if each.message.id not in repeats]
        results = {each.message.id: Observed(each.message.id, [], each.redactions) for each in fresh} | repeats
        if drafts := [each for each in drafts if each.origin.message not in repeats]:
            from wellkept.intake.remember import record

            for each, outcome in zip(drafts, record(engine, ledger, drafts), strict=True):
                results[str(each.origin.message)].outcomes.append(outcome)
        if kept:
            save_if_new(ledger)
            ledger.tx.messages.add(kept)
            ledger.audit("observed", kept[0][0].id, str(len(kept)))
    return [results[each.message.id] for each in batch]


def _meanwhile(work: Callable[[], list[Derived]], is_long: bool) -> Callable[[], list[Derived]]:
    """The embedder runs outside Python's lock, so detection can go on beside it."""
    if not is_long:
        return work
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future.result


def rehearse(engine: Engine, scope: Scope, batch: Sequence[Arrival], source: Source) -> list[Observed]:
    """What the gate would make of the messages. Conflicts with what is stored show only in a real run."""
    with engine.store.reading(scope.tenant) as tx:
        repeats = _repeats(engine, tx, scope, batch)
    results = {each.message.id: Observed(None, [], each.redactions) for each in batch} | repeats
    for each in _drafts(
        engine, scope, [each for each in batch if each.message.id not in repeats], source, engine.now()
    ):
        results[str(each.origin.message)].outcomes.append(Outcome(each.verdict.decision, each.verdict.reason))
    return list(results.values())


def _drafts(engine: Engine, scope: Scope, arrivals: Sequence[Arrival], source: Source, now: datetime) -> "list[Draft]":
    if not (spoken := [each for each in arrivals if each.is_statement or each.message.role is Role.USER]):
        return []  # a tool hook, which has no user's words, is spared the import
    from wellkept.intake.overhear import overhear

    return overhear(engine, scope, spoken, source, now)


def _repeats(engine: Engine, tx: Transaction, scope: Scope, batch: Sequence[Arrival]) -> dict[str, Observed]:
    """The results for messages not to be stored: blank once scrubbed, stored before, or erased."""
    repeats = {
        each.message.id: Observed(None, [], each.redactions, new=False)
        for each in batch
        if not each.message.text.strip()
    }
    keyed = [each for each in batch if each.identity and each.message.id not in repeats]
    if not keyed:
        return repeats
    adopted = tx.people.adopted_keys(scope.person)
    keys = {
        each.message.id: [
            str(each.message.key),
            *(keyed_digest(key, *each.identity or ()) for key in adopted),
        ]
        for each in keyed
    }
    every_key = [key for each in keys.values() for key in each]
    known: dict[str, str | None] = dict.fromkeys(tx.erasures.buried("key", every_key))
    known |= tx.messages.ids_by_key(every_key)
    for id, its_keys in keys.items():
        if seen := [key for key in its_keys if key in known]:
            repeats[id] = Observed(known[seen[0]], new=False)
        known.setdefault(its_keys[0], id)
    return repeats


def arrivals(engine: Engine, scope: Scope, messages: Iterable[object]) -> list[Arrival]:
    """All the messages, checked before any is stored."""
    now, checked, listed = engine.now(), [], list(messages)
    for number, message in enumerate(listed, 1):
        try:
            checked.append(arrival(engine, scope, message, now))
        except BadInput as error:
            if len(listed) == 1:
                raise
            raise type(error)(f"Message {number}: {error}") from None
    return checked


def arrival(engine: Engine, scope: Scope, given: object, now: datetime, keep_days: float | None = None) -> Arrival:
    """Check and scrub one of `observe_many`'s dicts."""
    if not isinstance(given, Mapping):
        raise BadInput(f"A message must be a dict with text or content, not {type(given).__name__}.")
    fields, key = engine.fields, engine.key_of(scope.person)
    text = fields.text(_text_of(given))
    own_words = without_injected(text)
    metadata = fields.metadata(given.get("metadata"))
    ref, session, position = given.get("ref"), given.get("session"), given.get("position")
    said_at = engine.moment(given.get("at"), "at")
    message = Message(
        id=new_id("h"),
        tenant=scope.tenant,
        user=scope.user,
        project=scope.project.name if scope.project else None,
        project_id=scope.project.id if scope.project else None,
        session=scope.session if session in (None, "") else fields.identifier(session, "session"),
        role=member(Role, given.get("role") or Role.USER, "role"),
        speaker=fields.label(given.get("speaker"), "speaker"),
        text=text if own_words == text else fields.scrub(own_words.strip()),
        ref=None if ref in (None, "") else fields.reference(ref, "ref", key),
        at=said_at or now,
        created_at=now,
        expires_at=now + timedelta(days=engine.policy.history_days if keep_days is None else keep_days),
        metadata=metadata,
    )
    redactions = text.redactions + metadata.redactions
    if message.ref is None and position is None:
        return Arrival(message, None, redactions)
    place = f"{message.ref or ''}#{position or 0}"
    when = str(to_micros(said_at)) if said_at else ""
    identity = (message.project_id or "", message.session or "", place, when, message.text)
    return Arrival(replace(message, key=keyed_digest(key, *identity)), identity, redactions)


def _text_of(given: Mapping[str, object]) -> object:
    content = given.get("text") if given.get("text") is not None else given.get("content")
    if content is None:
        raise BadInput("A message needs text or content.")
    if isinstance(content, list):
        from wellkept.formats.messages import text_of_parts

        return text_of_parts(content)
    return content
