"""Other tools' files, as entries: telling their formats."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO

from wellkept.core.errors import BadInput
from wellkept.core.results import Progress
from wellkept.formats.entries import Entry, Importer, Note, NotesFile, Problem
from wellkept.formats.imports.finding import DAMAGE, sources_to_read
from wellkept.formats.imports.json_files import read_json_file
from wellkept.formats.imports.notes import read_notes
from wellkept.formats.imports.spreadsheets import read_csv
from wellkept.formats.json_layout import START, first_tokens
from wellkept.formats.sources import Source, text_and_notes

_JSON_FIRST_TOKENS = {("start_map", "map_key"), ("start_array", "start_map"), ("start_array", "string")}


def imported_entries(
    path: Path, importer: Importer, encoding: str | None, progress: Progress | None
) -> Iterator[Entry]:
    """`progress` counts bytes."""
    with ExitStack() as stack:
        sources, alone = sources_to_read(path, stack, is_upload=importer.is_upload)
        done, total = 0, sum(source.size for source in sources)
        topics = {PurePosixPath(source.name).name for source in sources if source.notes}
        for source in sources:
            try:
                with source.open() as raw:
                    text, notes = text_and_notes(raw, source.name, encoding)
                    yield from notes
                    for entry in _read(text, source, importer, topics):
                        yield entry
                        if progress:
                            progress(done + raw.tell(), total)
            except BadInput as error:
                if alone:
                    raise type(error)(f"{source.name}: {error}") from None
                yield Problem(source.name, str(error))
            except DAMAGE:
                yield Problem(source.name, "It is damaged, encrypted or packed in an unknown way.")
            done += source.size


def _read(file: IO[str], source: Source, importer: Importer, topics: set[str]) -> Iterator[Entry]:
    name = source.name
    start, suffix = file.read(START).lstrip(), PurePosixPath(name).suffix.lower()
    file.seek(0)
    if not start:
        return iter([Note(f"{name} is empty.")])
    if suffix in (".json", ".jsonl", ".ndjson") or first_tokens(start) in _JSON_FIRST_TOKENS:
        return read_json_file(file, name, start, importer.user)
    if suffix in (".csv", ".tsv"):
        return read_csv(file, name, importer)
    if source.notes or re.search(r"^\s*§\s*$", start, re.MULTILINE):
        return read_notes(file, name, source.notes or NotesFile(name, "", None), importer.project, topics)
    raise BadInput("Its format is not known. `wellkept ingest` reads plain text as history.")
