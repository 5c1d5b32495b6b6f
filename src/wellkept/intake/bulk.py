"""The write flow for what is read from files: a bad entry is reported, and the rest goes in."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from wellkept.core import limits
from wellkept.core.errors import BadInput
from wellkept.core.kinds import Change, Decision, Source
from wellkept.core.results import Outcome, Report
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.formats.documents import PASSAGE, passages
from wellkept.formats.entries import Entry, Problem, Said
from wellkept.intake.observe import BATCH, Arrival, arrival, observe
from wellkept.safety.fence import without_injected

MOST_PROBLEMS = 1000


def take_in(
    engine: Engine, scope: Scope, entries: Iterable[Entry], source: Source = Source.USER, keep_days: float | None = None
) -> Report:
    report = Report(history_days=engine.policy.history_days if keep_days is None else keep_days)
    arrivals = _arrivals(engine, scope, entries, report)
    while batch := list(islice(arrivals, BATCH)):
        for each, result in zip(batch, observe(engine, scope, [each for each, _ in batch], source), strict=True):
            report.messages += result.new
            report.known += not result.new
            report.scrubbed += (result.redactions + each[1]) * result.new
            for outcome in result.outcomes:
                count(report, outcome)
    return report


def count(report: Report, outcome: Outcome) -> None:
    if outcome.change is Change.REINFORCED:
        return
    report.accepted += outcome.decision is Decision.ACCEPT
    report.held += outcome.decision is Decision.CONFIRM
    report.temporary += outcome.decision is Decision.TEMPORARY
    report.rejected += outcome.decision is Decision.REJECT


def note_problem(engine: Engine, report: Report, where: str, reason: str) -> None:
    if len(report.problems) < MOST_PROBLEMS:
        report.problems.append(str(engine.fields.scrub(f"{where}: {reason}")))
    elif not report.notes:
        report.notes.append(f"Only the first {MOST_PROBLEMS} problems are listed.")


def _arrivals(engine: Engine, scope: Scope, entries: Iterable[Entry], report: Report) -> Iterator[tuple[Arrival, int]]:
    """Each with the count of secrets that were removed before it was cut."""
    occurrences: Counter[bytes] = Counter()
    for entry in entries:
        if isinstance(entry, Problem):
            note_problem(engine, report, entry.where, entry.reason)
            continue
        try:
            yield from list(_pieces(engine, scope, entry, occurrences, report.history_days))
        except BadInput as error:
            note_problem(engine, report, entry.where, str(error))


def _pieces(
    engine: Engine, scope: Scope, entry: Said, occurrences: Counter[bytes], keep_days: float
) -> Iterator[tuple[Arrival, int]]:
    message, now = entry.message, engine.now()
    if message.get("text") is None:
        raise BadInput("It has no text or content.")
    clean = engine.fields.text(message["text"], limit=2**28)
    text, redactions = without_injected(clean), clean.redactions
    file = entry.file and engine.fields.reference(entry.file, "The file's name", engine.key_of(scope.person))
    session = message.get("session")
    if session in (None, "") and scope.session is None:
        session = file
    whole = not entry.document and len(text.encode()) <= limits.TEXT_BYTES
    for piece in [text] if whole and text.strip() else passages(text, PASSAGE, limits.TEXT_BYTES):
        fields = message | {"text": piece, "session": session, "ref": file if entry.document else message.get("ref")}
        # Its position is how often the same thing came before it, which lines added elsewhere do not change.
        same = hashlib.blake2b(
            ascii((session, fields["ref"], message.get("at"), piece)).encode(), digest_size=12
        ).digest()
        yield arrival(engine, scope, fields | {"position": occurrences[same]}, now, keep_days), redactions
        occurrences[same] += 1
        redactions = 0
