"""`import`: tell what a file is, and send it down the right flow."""

from pathlib import Path

from wellkept.admin.own_export import import_export
from wellkept.core import limits
from wellkept.core.errors import BadInput
from wellkept.core.kinds import Source
from wellkept.core.results import Progress, Report
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.formats.entries import Importer, Note
from wellkept.formats.export import header_of
from wellkept.formats.imports import imported_entries
from wellkept.formats.sources import checked_encoding, open_binary, text_and_notes
from wellkept.write.bulk import IngestOptions, ingest_entries

EMBEDDED_AT_ONCE = 1000  # messages; embedding years of chat takes an hour, which an import should not wait for


def import_from(
    engine: Engine,
    scope: Scope,
    path: Path,
    dry_run: bool,
    keep_days: float | None,
    encoding: str | None,
    progress: Progress | None,
) -> Report:
    if keep_days is not None and not (isinstance(keep_days, int | float) and 0 < keep_days <= limits.DAYS):
        raise BadInput(f"keep_days must be more than 0 and at most {limits.DAYS}.")
    encoding = checked_encoding(encoding)
    header, notes = _own_header(path, encoding)
    if header is not None:
        report = import_export(engine, scope, path, header.get("user") is None, dry_run, encoding, progress)
        report.notes += [str(engine.fields.scrub(note.text)) for note in notes]
        return report
    options = IngestOptions(Source.IMPORT, keep_days, EMBEDDED_AT_ONCE, dry_run)
    importer = Importer(scope.user, scope.project.name if scope.project else None)
    return ingest_entries(engine, scope, imported_entries(path, importer, encoding, progress), options, progress)


def _own_header(path: Path, encoding: str | None) -> tuple[dict[str, object] | None, list[Note]]:
    """The first line, if this is a wellkept export, and what there is to say of its encoding."""
    try:
        with open_binary(path) as raw:
            file, notes = text_and_notes(raw, path.name, encoding)
            first_line = file.readline(4096)
    except BadInput:
        return None, []  # a folder, an archive, or something that the other readers will explain
    return header_of(first_line), notes
