"""Opening a user's file as text, however it was saved."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from wellkept.core.errors import BadInput
from wellkept.formats.entries import Note, NotesFile
from wellkept.text.decoding import NOT_TEXT, UTF8, as_text, decode, encoding_of, first_undecodable


class Source(NamedTuple):
    """A file to read, wherever it lies."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    notes: NotesFile | None = None  # if it is Markdown that an import is to read


class Upload(NamedTuple):
    """A file that a client sent. It is not scrubbed yet, so it stays in memory."""

    name: str | None  # None for the client's standard input
    content: bytes


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        yield file


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    with open_binary(path) as file:
        yield text_and_notes(file, path.name, encoding)[0]


def text_and_notes(file: IO[bytes], name: str, encoding: str | None) -> tuple[IO[str], list[Note]]:
    """Decode a file that can seek. Notes name a detected encoding that is not UTF-8, and bytes that are lost."""
    if encoding:
        text = as_text(file, encoding)
        try:
            text.read(1)  # UTF-16 and UTF-32 refuse a file without a byte order mark
        except UnicodeError as error:
            raise BadInput(f"It is not {encoding}: {getattr(error, 'reason', error)}.") from None
        text.seek(0)
        return text, _notes_on_lost_bytes(file, name, encoding)
    detected = encoding_of(file)
    lost = _notes_on_lost_bytes(file, name, detected)
    if lost and detected == UTF8:
        raise BadInput(f"{NOT_TEXT} If it is text, name its encoding.")
    note = Note(f"{name} was read as {detected}. If that is wrong, name its encoding.")
    return as_text(file, detected), [] if detected == UTF8 else [note, *lost]


def _notes_on_lost_bytes(file: IO[bytes], name: str, encoding: str) -> list[Note]:
    offset = first_undecodable(file, encoding)
    note = Note(f"{name} has bytes that are not {encoding}, the first at offset {offset}. They were read as U+FFFD.")
    return [] if offset is None else [note]


def text_of(data: bytes, name: object, *, keep_newlines: bool = False) -> str:
    """Decode the whole of `data`. `name` is what an error calls it."""
    try:
        return decode(data, keep_newlines=keep_newlines)
    except UnicodeError:
        raise BadInput(f"{name}: {NOT_TEXT}") from None


def checked_encoding(name: str | None) -> str | None:
    """Return the standard name of the encoding that a caller asked for."""
    if name is None:
        return None
    try:
        b"text".decode(name, errors="replace")  # refuses codecs that are not for files of text, such as base64 and idna
        return codecs.lookup(name).name
    except (LookupError, TypeError, ValueError):
        raise BadInput("encoding must name a text encoding, such as utf-8, utf-16 or cp1250.") from None
