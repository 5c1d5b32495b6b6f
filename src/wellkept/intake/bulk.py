"""The write flow for what is read from files: a bad entry is reported, and the rest goes in."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from wellkept.core import limits
from wellkept.core.errors import BadInput
from wellkept.core.kinds import Change, Decision, Role, Source
from wellkept.core.results import Outcome, Report
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.formats.documents import PASSAGE, passages
from wellkept.formats.entries import Entry, Format, Note, Problem, Said, Stated
from wellkept.formats.moments import moment_in_file
from wellkept.intake.observe import BATCH, Arrival, arrival, observe, rehearse
from wellkept.safety.fence import without_injected

MOST_PROBLEMS = 1000


@dataclass(frozen=True)
class Intake:
    source: Source = Source.USER
    keep_days: float | None = None  # for the history
    embed_first: int | None = None  # messages; the vectors of any more are left for later
    dry_run: bool = False


INGESTING = Intake()


def take_in(engine: Engine, scope: Scope, entries: Iterable[Entry], how: Intake = INGESTING) -> Report:
    report = Report(history_days=engine.policy.history_days if how.keep_days is None else how.keep_days)
    for batch in _batches(_arrivals(engine, scope, entries, report)):
        embed = how.embed_first is None or report.messages < how.embed_first
        if how.dry_run:
            results = rehearse(engine, scope, batch, how.source)
        else:
            results = observe(engine, scope, batch, how.source, embed=embed)
        for each, result in zip(batch, results, strict=True):
            report.messages += result.new and not each.is_statement
            report.known += not result.new
            report.scrubbed += result.redactions
            for outcome in result.outcomes:
                _count(report, outcome)
        if not (embed or how.dry_run):
            _note(report, "Some of the history is found only by its words until `wellkept doctor --rebuild` embeds it.")
    return report


def _batches(arrivals: Iterator[Arrival]) -> Iterator[list[Arrival]]:
    while batch := list(islice(arrivals, BATCH)):
        yield batch


def _count(report: Report, outcome: Outcome) -> None:
    if outcome.change is Change.REINFORCED:
        return
    report.accepted += outcome.decision is Decision.ACCEPT
    report.held += outcome.decision is Decision.CONFIRM
    report.temporary += outcome.decision is Decision.TEMPORARY
    report.rejected += outcome.decision is Decision.REJECT


def _note(report: Report, text: str) -> None:
    if len(report.notes) < MOST_PROBLEMS and text not in report.notes:
        report.notes.append(text)


def _problem(engine: Engine, report: Report, where: str, reason: str) -> None:
    if len(report.problems) < MOST_PROBLEMS:
        report.problems.append(str(engine.fields.scrub(f"{where}: {reason}")))
    else:
        _note(report, f"Only the first {MOST_PROBLEMS} problems are listed.")


def _arrivals(engine: Engine, scope: Scope, entries: Iterable[Entry], report: Report) -> Iterator[Arrival]:
    occurrences: Counter[bytes] = Counter()
    for entry in entries:
        if isinstance(entry, Format):
            report.formats = list(dict.fromkeys([*report.formats, entry.name]))
        elif isinstance(entry, Note):
            _note(report, str(engine.fields.scrub(entry.text)))
        elif isinstance(entry, Problem):
            _problem(engine, report, entry.where, entry.reason)
        else:
            try:
                if isinstance(entry, Stated):
                    yield _statement(engine, scope, entry, report.history_days)
                else:
                    yield from list(_pieces(engine, scope, entry, occurrences, report.history_days))
            except BadInput as error:
                _problem(engine, report, entry.where, str(error))


def _statement(engine: Engine, scope: Scope, entry: Stated, keep_days: float) -> Arrival:
    """It enters the history too, whose key makes an import repeatable and keeps what was erased from returning."""
    message = {"text": entry.text, "role": Role.SYSTEM, "ref": entry.ref or entry.origin, "session": entry.origin}
    message |= {"at": moment_in_file(entry.at), "metadata": {**entry.metadata, "imported_from": entry.origin}}
    expires = engine.moment(moment_in_file(entry.expires), "Its end date")
    return replace(arrival(engine, scope, message, engine.now(), keep_days), is_statement=True, expires=expires)


def _pieces(
    engine: Engine, scope: Scope, entry: Said, occurrences: Counter[bytes], keep_days: float
) -> Iterator[Arrival]:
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
        checked = arrival(engine, scope, fields | {"position": occurrences[same]}, now, keep_days)
        yield replace(checked, redactions=checked.redactions + redactions)
        occurrences[same] += 1
        redactions = 0
