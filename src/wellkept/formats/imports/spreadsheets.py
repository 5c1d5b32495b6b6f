"""CSV: a memory a row, or a message a row if there is a column of roles or speakers."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import IO

from wellkept.core.errors import BadInput, TooLarge
from wellkept.formats.entries import Entry, Format, Importer, MemoryEntry, Note, Problem
from wellkept.formats.export import without_formula_guard
from wellkept.formats.messages import messages_in
from wellkept.formats.moments import end_in_file, is_day_first, moment_in_file

LARGEST = 64 * 2**20
SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
HEADER_WITHIN = 20  # rows, since a title may stand above it
MAX_OPEN_QUOTES = 100  # after each, the file is read again from the next line
SEPARATORS = "\t;|,"  # the rarer first: a header that holds a tab and a comma is split at the tab
COLUMNS = {
    "text": ("text", "memory", "fact", "content", "note", "message", "statement", "memories", "facts", "notes"),
    "at": ("statedat", "at", "updatedat", "createdat", "created", "date", "timestamp", "time"),
    "time": ("time",),
    "ref": ("id", "ref"),
    "expires": ("expires", "expirationdate", "deadline", "expiresat", "expiry", "expirydate", "expiration"),
    "status": ("status",),
    "project": ("project",),
    "user": ("user", "userid"),
    "role": ("role",),
    "speaker": ("speaker", "sender"),
    "session": ("session", "sessionid", "conversationid"),
}
NOT_IN_FORCE = {"pending", "conflicted", "superseded", "invalidated", "expired", "archived"}
_TIME_OF_DAY = re.compile(r"(?i)(?:[01]?\d|2[0-3])(?::[0-5]\d){1,2}(?:\s?[ap]m)?")


def read_csv(file: IO[str], name: str, importer: Importer) -> Iterator[Entry]:
    text = file.read(LARGEST + 1).replace("\0", "")
    if len(text) > LARGEST:
        raise TooLarge(f"It is over the limit of {LARGEST // 2**20} MiB for CSV.")
    yield Format("CSV")
    lines = io.StringIO(f"{text}\n").readlines()
    delimiter, header_line, header = _layout(lines)
    rows = list(_rows(lines, header_line, delimiter))
    positions = {
        field: position for field, names in COLUMNS.items() if (position := _position_of(header, names)) is not None
    }
    if "stated_at" in header and "deadline" not in header:  # in wellkept's own export, `expires_at` is retention's
        positions.pop("expires", None)

    def column(field: str) -> set[str]:
        filled = (row for _, row in rows if row and field in positions and len(row) > positions[field])
        return {row[positions[field]].strip() for row in filled} - {""}

    day_first = is_day_first(column("at") | column("expires"))
    are_messages = bool(column("role") or column("speaker"))
    # Several clients' or users' rows are never poured into one. Messages keep their speakers apart already.
    own = {"user": importer.user, "project": importer.project}
    apart = [field for field in own if len(column(field)) > (field == "user") and not are_messages]
    for line, row in rows:
        where = f"{name}, line {line}"
        if row is None:
            yield Problem(where, "It has a quote that is never closed, or a cell over the limit of 128 KiB.")
            continue
        row = [delimiter.join(row)] if len(header) == 1 else row
        cells = {
            field: row[position].strip()
            for field, position in positions.items()
            if position < len(row) and row[position].strip()
        }
        if any(cell.strip() for cell in row[len(header) :]):
            yield Problem(where, "It has more cells than the header. Put quotes around text that holds the separator.")
        elif other := next((cell for cell in apart if not _is(cells.get(cell), own[cell])), None):
            yield Note(
                f"Rows of the {other} {cells[other]} were left out. Import the file again with --{other} for them."
            )
        elif cells.get("status", "").lower() in NOT_IN_FORCE and not are_messages:
            yield Note("Rows whose status is not current were left out.")
        elif any(cell.strip() for cell in row) and row != header and not re.fullmatch(r"```\w*", "".join(row)):
            yield from _entries(cells, where, day_first, are_messages=are_messages)


def _entries(cells: dict[str, str], where: str, day_first: bool | None, *, are_messages: bool) -> Iterator[Entry]:
    text, day, time = without_formula_guard(cells.get("text", "")), cells.get("at", ""), cells.get("time", "")
    has_time_apart = re.search(r"\D.*\D", day) and ":" not in day and _TIME_OF_DAY.fullmatch(time)
    try:
        at = moment_in_file(_spelled(f"{day} {time}" if has_time_apart else day), day_first)
        expires = end_in_file(_spelled(cells.get("expires", "")), day_first)
    except BadInput as error:
        yield Problem(where, str(error))
        return
    if are_messages:
        yield from messages_in(cells | {"text": text, "at": at, "time": None}, where, None)
    else:
        yield MemoryEntry(where, text, "CSV", at, cells.get("ref"), expires)


def _is(cell: str | None, own: str | None) -> bool:
    return cell is None or cell.casefold() == (own or "").casefold()


def _spelled(cell: str) -> str:
    """The cell, or the date that it stands for if it is a spreadsheet's count of days."""
    if not re.fullmatch(r"\d{5}(\.\d+)?", cell):
        return cell
    moment = SPREADSHEET_EPOCH + timedelta(days=float(cell))
    return (moment.date() if float(cell).is_integer() else moment).isoformat()


def _layout(lines: list[str]) -> tuple[str, int, list[str]]:
    """The separator, and the header's line and cells: the first row that names a column of text, and is no title."""
    sniffer, found = csv.Sniffer(), []
    sniffer.preferred = list(SEPARATORS)
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        start, delimiter = line[:4096], ","
        with suppress(csv.Error):  # a single column has no separator
            delimiter = sniffer.sniff(start, SEPARATORS).delimiter
        row = next(csv.reader([start], delimiter=delimiter, skipinitialspace=True))
        if _position_of(row, COLUMNS["text"]) is not None:
            found.append((delimiter, number, row))
    if not found:
        raise BadInput(f"It needs a header with a column called one of: {', '.join(COLUMNS['text'][:5])}.")
    chosen = found[0]
    for delimiter, number, row in found[1:]:
        # A title is narrower than most rows below the header. A row of data may have a cell such as "note" too.
        below = [cells for _, cells in islice(_rows(lines, number, delimiter), HEADER_WITHIN) if cells and any(cells)]
        width = _width(chosen[2])
        if _width(row) > width and 2 * sum(len(cells) > width for cells in below) > len(below):
            chosen = delimiter, number, row
    return chosen


def _width(row: list[str]) -> int:
    """Without the empty cells with which a spreadsheet pads it."""
    return max(number for number, cell in enumerate(row, 1) if cell.strip())


def _position_of(header: list[str], names: tuple[str, ...]) -> int | None:
    spelled = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
    return next((spelled.index(name) for name in names if name in spelled), None)


def _rows(lines: list[str], position: int, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row after line `position`, with the line on which it starts. One whose quote is never closed is `None`."""
    open_quotes = 0
    while position < len(lines):
        rest = map(lines.__getitem__, range(position, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
        try:
            row = next(reader)
            # A stray quote within a line does no harm. One that runs past the line's end must be closed properly.
            if any("\n" in cell for cell in row):
                next(csv.reader(lines[position : position + reader.line_num], reader.dialect, strict=True))
        except csv.Error:
            open_quotes += 1
            if open_quotes > MAX_OPEN_QUOTES:
                raise BadInput(f"Over {MAX_OPEN_QUOTES} lines have a quote that is never closed.") from None
            yield position + 1, None
            position += 1
        else:
            yield position + 1, row
            position += reader.line_num
