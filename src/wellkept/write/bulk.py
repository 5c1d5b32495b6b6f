"""Writing what is read from files: a bad entry is reported, and the rest goes in."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from wellkept.access.projects import ownership_note
from wellkept.core.errors import BadInput
from wellkept.core.kinds import Change, Decision, MemoryScope, Role, Source
from wellkept.core.limits import OVER_STATEMENTS
from wellkept.core.records import Message
from wellkept.core.results import Outcome, Progress, Report
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.formats.entries import FILE_ID, Entry, FileEntries, Format, MemoryEntry, MessageEntry, Note, Problem
from wellkept.formats.moments import end_in_file, moment_in_file
from wellkept.write.file_edits import FileEdits
from wellkept.write.flow import write
from wellkept.write.requests import BATCH, IncomingMessage, UnreadMessage, WriteOptions

MAX_PROBLEMS = 1000
PREVIEWED = 20  # memories
LEARNED_AT_ONCE = 128  # messages


class IngestOptions(NamedTuple):
    source: Source = Source.USER
    keep_days: float | None = None  # for the history
    embed_first: int | None = None  # messages; the vectors of any more are left for later
    dry_run: bool = False


DEFAULTS = IngestOptions()


def ingest_entries(
    engine: Engine,
    scope: Scope,
    entries: Iterable[Entry],
    asked: IngestOptions = DEFAULTS,
    progress: Progress | None = None,
) -> Report:
    """Store a file's entries, so that the history is searchable soon. Then learn from them, and count it all."""
    report = Report(history_days=engine.policy.history_days if asked.keep_days is None else asked.keep_days)
    options = WriteOptions(
        asked.source, asked.keep_days, learn=asked.dry_run, dry_run=asked.dry_run, occurrences=Counter()
    )
    edited: list[FileEdits] = []

    def follow(found: FileEntries) -> FileEdits:
        edited.append(FileEdits(engine, scope, found, dry_run=asked.dry_run))
        return edited[-1]

    requests = _requests(engine, scope, entries, report, follow)
    while batch := list(islice(requests, BATCH)):
        embed = asked.embed_first is None or report.messages < asked.embed_first
        _write_batch(engine, scope, batch, options._replace(embed=embed), report)
        if not (embed or asked.dry_run):
            _note(report, "Some of the history is found only by its words until `wellkept doctor --rebuild` embeds it.")
    for edits in edited:
        if count := len(edits.gone) - len(edits.replaces) if asked.dry_run else edits.retire():
            _note(report, f"{edits.name}: entries that have left the file, and so go out of use: {count}.")
    for message, outcome in () if asked.dry_run else learn_from_unread(engine, scope, progress):
        _count(report, scope, outcome, message.ref or message.session or message.id)
    return report


def learn_from_unread(engine: Engine, scope: Scope, progress: Progress | None) -> Iterator[tuple[Message, Outcome]]:
    """Read the scope's unread messages in order. Each batch commits alone, so an interrupted run goes on from there."""
    space = scope.history_spaces[-1]
    with engine.store.reading(scope.tenant) as tx:
        done, total = 0, tx.unread.count(space)
    while done < total:
        with engine.store.reading(scope.tenant) as tx:
            sources = tx.unread.first(space, LEARNED_AT_ONCE)
            messages = tx.messages.get([space], sources)
        if gone := sources.keys() - messages.keys():  # retention has taken them
            with engine.store.writing(scope.tenant, [space]) as tx:
                tx.unread.remove(gone)
        requests = [UnreadMessage(messages[id], Source(sources[id])) for id in sources if id in messages]
        for request, written in zip(requests, write(engine, scope, requests), strict=True):
            yield from ((request.message, outcome) for outcome in written.observed.outcomes)
        done = min(done + len(sources), total) if sources else total
        if progress:
            progress(done, total)


def _write_batch(
    engine: Engine, scope: Scope, batch: Sequence[tuple[str, IncomingMessage]], options: WriteOptions, report: Report
) -> None:
    def note_problem(index: int, error: BadInput) -> None:
        _problem(engine, report, batch[index][0], str(error))

    messages = [message for _, message in batch]
    results = write(engine, scope, messages, options._replace(on_bad_input=note_problem))
    for (where, message), result in zip(batch, results, strict=True):
        report.messages += 0 if message.is_statement else len(result.stored)
        report.known += result.known
        report.scrubbed += result.observed.redactions if result.stored else 0
        for outcome in result.observed.outcomes:
            if outcome.memory and outcome.memory.text in report.preview:
                continue  # a dry run cannot reinforce what it has not stored
            _count(report, scope, outcome, str(engine.fields.scrub(where)))
            is_foreseen = options.dry_run and outcome.decision is Decision.ACCEPT and len(report.preview) < PREVIEWED
            report.preview += [outcome.memory.text] if is_foreseen and outcome.memory else []


def _count(report: Report, scope: Scope, outcome: Outcome, where: str) -> None:
    if outcome.shared_by:
        _note(report, ownership_note(scope))
    if outcome.reason == OVER_STATEMENTS:
        _note(report, f"{where}: {OVER_STATEMENTS}")
    if outcome.change is Change.REINFORCED:
        return
    report.accepted += outcome.decision is Decision.ACCEPT
    report.held += outcome.decision is Decision.CONFIRM
    report.temporary += outcome.decision is Decision.TEMPORARY
    report.rejected += outcome.decision is Decision.REJECT


def _note(report: Report, text: str) -> None:
    if len(report.notes) < MAX_PROBLEMS and text not in report.notes:
        report.notes.append(text)


def _problem(engine: Engine, report: Report, where: str, reason: str) -> None:
    if len(report.problems) < MAX_PROBLEMS:
        report.problems.append(str(engine.fields.scrub(f"{where}: {reason}")))
    else:
        _note(report, f"Only the first {MAX_PROBLEMS} problems are listed.")


def _requests(
    engine: Engine, scope: Scope, entries: Iterable[Entry], report: Report, follow: Callable[[FileEntries], FileEdits]
) -> Iterator[tuple[str, IncomingMessage]]:
    """Each message with where it stands in its file. All else goes into the report."""
    for entry in entries:
        if isinstance(entry, Format):
            report.formats = list(dict.fromkeys([*report.formats, entry.name]))
        elif isinstance(entry, Note):
            _note(report, str(engine.fields.scrub(entry.text)))
        elif isinstance(entry, Problem):
            _problem(engine, report, entry.where, entry.reason)
        elif isinstance(entry, FileEntries):
            yield from _file_statements(scope, entry, follow(entry))
        else:
            try:
                yield (
                    entry.where,
                    _statement(entry) if isinstance(entry, MemoryEntry) else _message(engine, scope, entry),
                )
            except BadInput as error:
                _problem(engine, report, entry.where, str(error))


def _file_statements(scope: Scope, found: FileEntries, edits: FileEdits) -> Iterator[tuple[str, IncomingMessage]]:
    file = found.file
    layer = file.layer if scope.project or not file.layer else MemoryScope.PERSONAL
    for entry in found.entries:
        message = _statement(replace(entry, metadata=entry.metadata | {FILE_ID: file.id}))
        yield (
            entry.where,
            message._replace(
                fields={**message.fields, "position": 1},  # an earlier release's entries have none
                layer=layer,
                replaces=edits.replaces.get(str(entry.text)),
                formerly=(PurePosixPath(file.name).name, entry.bare),
            ),
        )


def _statement(entry: MemoryEntry) -> IncomingMessage:
    """It enters the history too, whose key makes an import repeatable and keeps what was erased from returning."""
    fields = {
        "text": entry.text,
        "role": Role.SYSTEM,
        "ref": entry.ref or entry.origin,
        "session": entry.origin,
        "at": moment_in_file(entry.at),
        "metadata": {**entry.metadata, "imported_from": entry.origin},
    }
    return IncomingMessage(fields, is_statement=True, expires=end_in_file(entry.expires))


def _message(engine: Engine, scope: Scope, entry: MessageEntry) -> IncomingMessage:
    """The file's name stands in for a session, and is a document's ref."""
    fields = dict(entry.message)
    if fields.get("text") is None:
        raise BadInput("It has no text or content.")
    file = entry.file and engine.fields.reference(entry.file, "The file's name", engine.key_of(scope.person))
    if fields.get("session") in (None, "") and scope.session is None:
        fields["session"] = file
    if entry.document:
        fields["ref"] = file
    return IncomingMessage(fields, split=True, is_document=entry.document, may_recur=entry.may_recur)
