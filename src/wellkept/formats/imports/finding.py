"""Finding the files that an import reads, in folders and archives."""

import json
import re
import zipfile
import zlib
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path, PurePosixPath

from wellkept.core.errors import BadInput, TooLarge
from wellkept.core.folders import checkout_of
from wellkept.core.kinds import MemoryScope
from wellkept.formats.entries import NotesFile
from wellkept.formats.file_readers import files_in
from wellkept.formats.imports import instruction_files
from wellkept.formats.imports.instruction_files import INDEX, is_instructions, is_markdown
from wellkept.formats.sources import Source, open_binary, text_and_notes

SUFFIXES = {".json", ".jsonl", ".ndjson", ".md", ".mdc", ".csv", ".tsv"}
MAX_MEMBERS, LARGEST_UNPACKED, MAX_COMPRESSION = 100_000, 16 * 2**30, 200
# In a folder or an archive, Markdown is read only if it is an agent's: a README is not a list of memories.
_NOTES = {"memory.md", "user.md"}
INDEX_BYTES = 2**20
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
_CHATS = re.compile(r"conversations(-\d+)?\.json|memories\.json")


def sources_in(path: Path, *, is_upload: bool = False) -> list[Source]:
    """The file at `path` with any topic files that it links to, or those of the folder that an import reads."""
    if path.is_dir():
        files = {file.relative_to(path).as_posix(): file for file in instruction_files.hidden_files(path)}
        with suppress(*[BadInput] if files else []):  # the hidden ones may be all that it holds
            files |= {name: file for file, name in files_in(path, SUFFIXES)}
    else:
        files = {name: file for file, name in files_in(path, SUFFIXES)}
        linked = _topics([_source(path, path.name)])
        files |= {name: file for name in sorted(linked) if (file := path.with_name(name)).is_file()}
    sources = [_source(file, name) for name, file in files.items()]
    topics = _topics(sources)

    def described(source: Source) -> Source:
        file = files[source.name]
        is_memory = source.name in topics or instruction_files.is_in_memory_folder(file.as_posix())
        if is_markdown(source.name) and (is_memory or _is_notes(file.as_posix()) or not path.is_dir()):
            describe = instruction_files.described_by_name if is_upload else instruction_files.described
            return source._replace(notes=describe(file, source.name, is_memory=is_memory))
        return source

    sources = list(map(described, sources))
    if not path.is_dir():
        return sources
    instructions = [source for source in sources if source.notes and is_instructions(source.notes.name)]
    # A repository's JSON and CSV files are its code and data.
    return _chosen(instructions if instructions and (path / ".git").exists() else sources, path)


def repository_of(path: Path) -> Path | None:
    """The repository whose instructions are all that `path` holds."""
    if (checkout := checkout_of(path.resolve())) is None:
        return None
    files = (source.notes for source in sources_in(path))
    is_all = all(file and file.layer is MemoryScope.PROJECT and is_instructions(file.name) for file in files)
    return checkout if is_all else None


def label_of(notes: NotesFile) -> bytes:
    """For an archive's member: what only the machine that has the file can tell."""
    return json.dumps({"wellkept": notes}).encode()


def _source(file: Path, name: str) -> Source:
    return Source(name, file.stat().st_size, partial(open_binary, file))


def _is_notes(name: str) -> bool:
    return is_instructions(name) or PurePosixPath(name).name.lower() in _NOTES


def _topics(sources: list[Source]) -> set[str]:
    """The names of the files that each `MEMORY.md` links to, and its own if it does."""
    names = set()
    for index in (source for source in sources if PurePosixPath(source.name).name == INDEX):
        with suppress(BadInput, *DAMAGE), index.open() as raw:  # the fault is reported when it is read
            linked = instruction_files.linked_names(text_and_notes(raw, index.name, None)[0].read(INDEX_BYTES))
            names |= {str(PurePosixPath(index.name).parent / name) for name in (*linked, INDEX) if linked}
    return names


def sources_to_read(path: Path, stack: ExitStack, *, is_upload: bool) -> tuple[list[Source], bool]:
    """The files to read, and whether the path named one by itself."""
    files = sources_in(path, is_upload=is_upload)
    if path.is_dir() or len(files) > 1:
        return files, False
    with open_binary(path) as file:
        is_archive = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    return (_chosen(_members(path, stack), path), False) if is_archive else (files, True)


def _members(path: Path, stack: ExitStack) -> list[Source]:
    """They are read where they lie and never unpacked, so their names are only labels. Nested archives are not read."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise BadInput(f"{path.name} is a damaged or cut-off zip archive.") from None
    if len(archive.infolist()) > MAX_MEMBERS:
        raise TooLarge(f"{path.name} is over the limit of {MAX_MEMBERS:,} files.")
    named = ((member, PurePosixPath(member.filename)) for member in archive.infolist())
    members = [
        member
        for member, name in named
        if (name.suffix.lower() in SUFFIXES and not name.name.startswith("."))
        or name.name == ".cursorrules"
        or _labelled(member)
    ]
    if sum(member.file_size for member in members) > min(
        LARGEST_UNPACKED, 2**25 + MAX_COMPRESSION * path.stat().st_size
    ):
        limit = f"{LARGEST_UNPACKED // 2**30} GiB, or {MAX_COMPRESSION} times its own size"
        raise TooLarge(f"{path.name} unpacks to over the limit of {limit}.")
    sources = [Source(item.filename, item.file_size, partial(archive.open, item), _labelled(item)) for item in members]
    topics = _topics(sources)

    def described(source: Source) -> Source:
        is_memory = source.name in topics or instruction_files.is_in_memory_folder(source.name)
        if source.notes is None and (is_memory or _is_notes(source.name)):
            return source._replace(notes=instruction_files.described_in_archive(path, source.name, is_memory=is_memory))
        return source

    return list(map(described, sources))


def _labelled(member: zipfile.ZipInfo) -> NotesFile | None:
    try:
        name, id, layer = json.loads(member.comment)["wellkept"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return NotesFile(str(name), str(id), MemoryScope(layer) if layer in ("personal", "project") else None)


def _chosen(sources: list[Source], path: Path) -> list[Source]:
    """Of a ChatGPT or Claude export, only the conversations and memories: the rest is account data and uploads."""
    names = [
        (source, PurePosixPath(source.name).name.lower()) for source in sorted(sources, key=lambda source: source.name)
    ]
    if any(name.startswith("conversations") and _CHATS.fullmatch(name) for _, name in names):
        return [candidate for candidate, name in names if _CHATS.fullmatch(name)]
    if chosen := [candidate for candidate, name in names if candidate.notes or not is_markdown(name)]:
        return chosen
    raise BadInput(f"{path.name} holds nothing that can be imported. Name a file in it to read that one.")
