"""The erase flow."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from wellkept.access.authorization import all_spaces
from wellkept.core.errors import Unavailable
from wellkept.core.ids import new_id
from wellkept.core.records import FileVersion, Memory, Message
from wellkept.core.results import NEAR_NAMES, Check, Receipt
from wellkept.core.scope import TENANT_SPACE, Scope, Space, space_of
from wellkept.engine import Engine
from wellkept.erase.attached import attached_to
from wellkept.erase.delete import delete_selection, spaces_of
from wellkept.erase.remaining import learned_in_erased_projects
from wellkept.erase.requests import Request
from wellkept.erase.select import Selection, summaries_of
from wellkept.erase.sparing import without
from wellkept.erase.verify import clean_and_verify
from wellkept.ledger import open_ledger
from wellkept.storage.store import Transaction
from wellkept.storage.tables.erasures import Job

PREVIEWED = 200
NEAR_MISS = Check(NEAR_NAMES, False, "something with that name, or nearly that name, remains")


class _PreviewRow(NamedTuple):
    id: str
    kind: str
    text: str
    project_id: str | None


def erase(
    engine: Engine, scope: Scope, request: Request, *, keep: Collection[str] = (), dry_run: bool = False
) -> Receipt:
    """Delete what the request selects, clean every target that holds copies, look for it, and give a receipt."""
    if dry_run:
        with engine.store.reading(scope.tenant) as tx:
            selection = _select(tx, scope, request, keep)
        preview = replace(_preview(scope, selection), notes=_notes_on_deferred(engine, scope, request))
        return _described(preview, request, selection)
    now = engine.now()
    kept_until = now + timedelta(days=engine.policy.receipt_days)
    with open_ledger(engine, scope, now, request.spaces) as ledger:
        selection = _select(ledger.tx, scope, request, keep)
        delete_selection(engine, ledger, selection)
        # The job commits with the deletion and stays until every target is clean, so a crash only delays that.
        job = Job(scope.tenant, new_id("e"), scope.person, tuple(sorted({*request.spaces, *spaces_of(selection)})))
        ledger.tx.erasures.begin(job)
        ledger.add_tombstones("erasure", [job.id])
        ledger.audit("erased", job.id, request.code)
        receipt = _described(Receipt(job.id, False, selection.counts(), at=now), request, selection)
        if is_kept := not selection.is_empty:
            ledger.tx.receipts.save(scope.person, receipt, kept_until)
    checked = clean_and_verify(engine, job, selection.counts(), selection.ids(), selection.words())
    checks = [*checked.checks, *[NEAR_MISS] * selection.remains.is_near_miss]
    receipt = replace(receipt, verified=all(check.ok for check in checks), checks=checks, notes=checked.notes)
    if is_kept:
        with suppress(Unavailable), engine.store.writing(scope.tenant, ()) as tx:
            tx.receipts.save(scope.person, receipt, kept_until)
    return receipt


def _described(receipt: Receipt, request: Request, selection: Selection) -> Receipt:
    remains = selection.remains
    return replace(
        receipt,
        selector=request.code,
        unquoted=selection.unquoted,
        remaining=remains.sentences,
        related_projects=remains.projects,
        related_subjects=remains.subjects,
        related_ids={id: offer.text for id, offer in list(selection.offered.items())[:PREVIEWED]},
        similar_names=remains.similar_names,
    )


def _select(tx: Transaction, scope: Scope, request: Request, keep: Collection[str]) -> Selection:
    selection = request.select(tx)
    selection.add(summaries_of(tx, request.spaces, selection))
    selection.add(attached_to(tx, selection.messages.values()))
    if keep:  # whoever erases a memory and keeps its message does not mean to keep the memory
        selection = without(tx, selection, keep, with_learned=request.code != "id")
    if request.remains:
        selection.remains = request.remains(tx, selection)
    if selection.kept:
        selection.remains.sentences.append(f"Rows kept as asked, or learned from those: {len(selection.kept)}.")
    selection.remains.sentences += learned_in_erased_projects(tx, scope, selection)
    return selection


def _notes_on_deferred(engine: Engine, scope: Scope, request: Request) -> list[str]:
    count = len(engine.store.deferred.waiting(scope.tenant, request.people))
    note = f"Messages that wait to be stored are not in this preview ({count}). The erasure takes those that match."
    return [note] if count else []


def _preview(scope: Scope, selection: Selection) -> Receipt:
    """The receipt of a dry run. Others' private records are counted, not shown."""
    said = (message for message in selection.messages.values() if not message.is_file_passage)
    records: list[Memory | Message] = [*selection.memories.values(), *said]
    shared = {*all_spaces(scope), TENANT_SPACE}

    def is_readable(space: Space) -> bool:
        return space.person == scope.person or space in shared

    rows = [
        _PreviewRow(record.id, "memory" if isinstance(record, Memory) else "message", record.text, record.project_id)
        for record in records
        if is_readable(space_of(record))
    ]
    files = (file for file in selection.files.values() if is_readable(space_of(file)))
    rows += dict.fromkeys(
        _PreviewRow(file.file, "file", _file_line(selection, file), file.project_id) for file in files
    )
    shown = rows[:PREVIEWED]
    names: dict[str | None, str] = {project.id: project.name for project in scope.projects}
    return Receipt(
        None,
        False,
        selection.counts(),
        preview=[row.text for row in shown],
        not_previewed=len(rows) - len(shown),
        preview_projects=[names.get(row.project_id) for row in shown],
        preview_ids=[row.id for row in shown],
        preview_kinds=[row.kind for row in shown],
    )


def _file_line(selection: Selection, file: FileVersion) -> str:
    if file.file in selection.partly:
        return f"Earlier versions of {file.name} that name it. The file stays."
    return f"File: {file.name}"
