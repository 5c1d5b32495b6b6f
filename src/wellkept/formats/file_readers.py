"""From paths to entries, for `ingest`: finding the files and choosing each one's reader."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from wellkept.core.errors import BadInput
from wellkept.core.kinds import Role, member
from wellkept.core.private_files import user_path
from wellkept.core.results import Progress
from wellkept.formats.documents import read_document
from wellkept.formats.entries import Entry, MessageEntry, Problem
from wellkept.formats.export import header_of
from wellkept.formats.json_layout import START, first_tokens, is_json_lines
from wellkept.formats.messages import read_json, read_json_lines
from wellkept.formats.sources import Source, Upload, checked_encoding, open_binary, text_and_notes

Reader = Callable[[IO[str], str, str | None], Iterator[Entry]]
DOCUMENTS = {".txt", ".text", ".md", ".markdown", ".rst"}
MESSAGES = {".jsonl", ".ndjson", ".json"}
STANDARD_INPUT = "-"


def entries_of(
    paths: Iterable[object], role: str | None, encoding: str | None, progress: Progress | None
) -> Iterator[Entry]:
    """Read each file, folder or stream. `progress` counts bytes."""
    role, encoding = role and member(Role, role, "role"), checked_encoding(encoding)
    sources = sources_of(paths)
    done, total = 0, sum(source.size for source in sources)
    for source in sources:
        name = source.name or "standard input"
        try:
            with source.open() as raw:
                text, notes = text_and_notes(raw, name, encoding)
                yield from notes
                for entry in _reader(text, Path(name).suffix.lower())(text, name, role):
                    yield _placed(entry, name) if source.name else entry
                    if progress:
                        progress(done + raw.tell(), max(total, done + raw.tell()))
                done += raw.tell()
        except BadInput as error:
            yield Problem(name, str(error))


def sources_of(paths: Iterable[object]) -> list[Source]:
    """Find what `ingest` reads. Standard input has an empty name."""
    sources = []
    for given in paths:
        if isinstance(given, Upload):
            sources.append(Source(given.name or "", len(given.content), partial(io.BytesIO, given.content)))
        elif given == STANDARD_INPUT:
            sources.append(Source("", 0, partial(_spooled, None)))
        else:
            for file, name in files_in(given, DOCUMENTS | MESSAGES):
                sources.append(
                    Source(name, file.stat().st_size, partial(open_binary if file.is_file() else _spooled, file))
                )
    return sources


def files_in(given: object, suffixes: set[str]) -> list[tuple[Path, str]]:
    """A file, or a folder's files with those suffixes, hidden ones aside. Each has the name to show for it."""
    path = user_path(given)
    if not path.exists():
        raise BadInput(f"There is no file or folder at {path}.")
    if not path.is_dir():
        return [(path, path.name)]
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(
            subfolder for subfolder in subfolders if not subfolder.startswith(".") and subfolder != "node_modules"
        )
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        found += [file for file in files if file.suffix.lower() in suffixes and file.is_file()]
    if not found:
        raise BadInput(f"{path} holds no {', '.join(sorted(suffixes))} files.")
    return [(file, file.relative_to(path).as_posix()) for file in found]


def _spooled(pipe: Path | None) -> IO[bytes]:
    """A pipe cannot seek. Its bytes are not scrubbed yet, so they stay in memory up to the size of any document."""
    spool = tempfile.SpooledTemporaryFile(max_size=256 * 1024 * 1024)  # noqa: SIM115 (the caller closes it)
    with open_binary(pipe) if pipe else open(sys.stdin.fileno(), "rb", closefd=False) as source:
        shutil.copyfileobj(source, spool)
    spool.seek(0)
    return spool


def _reader(file: IO[str], suffix: str) -> Reader:
    """By content where the name does not say, and between JSON and JSON Lines, which are often misnamed."""
    start = file.read(START).lstrip()
    file.seek(0)
    if header_of(start.partition("\n")[0]):
        raise BadInput("It is a wellkept export. Use `wellkept import`.")
    if suffix in DOCUMENTS or (suffix not in MESSAGES and "start_map" not in first_tokens(start)):
        return read_document
    return read_json_lines if is_json_lines(start, suffix) else read_json


def _placed(entry: Entry, name: str) -> Entry:
    """A file is a conversation of its own, unless its messages or the caller say otherwise."""
    return replace(entry, file=Path(name).name) if isinstance(entry, MessageEntry) else entry
