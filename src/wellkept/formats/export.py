"""wellkept's own export: JSON Lines for `import`, and Markdown and CSV for people."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from wellkept.core.codec import from_json, to_json
from wellkept.core.errors import BadInput
from wellkept.core.records import Event, FileVersion, Memory, Message, Project, Tombstone
from wellkept.formats.entries import Note
from wellkept.formats.sources import open_binary, text_and_notes
from wellkept.text.terminal import printable

FORMAT, VERSION = "wellkept", 1
ASKS_TO_SHARE = "shares_need_acceptance"  # in the header; an export without it is from when they did not


@dataclass(frozen=True)
class Person:
    """Heads a person's events. Their keys let another store recognise the messages that they ingested."""

    tenant: str
    id: str
    keys: tuple[str, ...]


@dataclass(frozen=True)
class TenantProject:
    tenant: str
    project: Project


Item = Person | TenantProject | Memory | Message | FileVersion | Event | Tombstone
SHAPES: dict[str, Any] = {
    "person": Person,
    "project": TenantProject,
    "memory": Memory,
    "message": Message,
    "file_version": FileVersion,
    "event": Event,
    "tombstone": Tombstone,
}
_NAMES = {shape: name for name, shape in SHAPES.items()}
_FORMULA = r"\t|\s*[=+\-@＝＋－＠]"
CSV_COLUMNS = (
    "id",
    "text",
    "type",
    "status",
    "project",
    "user",
    "source",
    "stated_at",
    "expires_at",
    "version",
    "evidence",
    "deadline",
)


def format_for(path: Path) -> str:
    return {".md": "markdown", ".markdown": "markdown", ".csv": "csv"}.get(path.suffix.lower(), "jsonl")


def write_jsonl(file: IO[str], items: Iterable[Item], *, user: str | None) -> None:
    """`user` is whose records these are, or `None` for everyone's. The last line shows that the file is whole."""
    file.write(json.dumps({"format": FORMAT, "version": VERSION, "user": user, ASKS_TO_SHARE: True}) + "\n")
    count = 0
    for item in items:
        file.write(json.dumps({_NAMES[type(item)]: to_json(item)}, ensure_ascii=False) + "\n")
        count += 1
    file.write(json.dumps({"end": count}) + "\n")


def header_of(first_line: str) -> dict[str, Any] | None:
    """The header, if the line is that of an export."""
    try:
        header = json.loads(first_line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        return None
    if header.get("version") != VERSION:
        raise BadInput("This export was written by a newer wellkept. Upgrade to read it.")
    return header


def read_jsonl(lines: Iterable[str]) -> Iterator[Item]:
    """`lines` are those after the header."""
    numbered = ((number, line) for number, line in enumerate(lines, 2) if line.strip())
    for number, line in numbered:
        try:
            ((name, value),) = json.loads(line).items()
            if name == "end":
                break
            yield from_json(SHAPES[name], value)
        except BadInput as error:
            raise BadInput(f"Line {number} of the export is damaged: {error}") from None
        except (ValueError, KeyError, AttributeError, RecursionError):
            raise BadInput(f"Line {number} of the export is damaged.") from None
    else:
        raise BadInput("The export is cut off: its last line is missing.")
    if further := next(numbered, None):
        raise BadInput(f"Line {further[0]} follows the export's end. Import each export from a file of its own.")


def write_csv(file: IO[str], memories: Iterable[Memory]) -> None:
    file.write("\ufeff")  # without it, Excel reads UTF-8 as a Windows code page
    writer = csv.writer(file)
    writer.writerow(CSV_COLUMNS)
    writer.writerows([_cell(to_json(getattr(memory, name))) for name in CSV_COLUMNS] for memory in memories)


def without_formula_guard(cell: str) -> str:
    """A cell's text, less the apostrophe that `write_csv` or a spreadsheet put before a formula's sign."""
    return cell[1:] if cell.startswith("'") and re.match(_FORMULA, cell[1:]) else cell


def _cell(value: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    text = "" if value is None else printable(str(value))
    return f"'{text}" if re.match(_FORMULA, text) else text


def write_markdown(file: IO[str], memories: Iterable[Memory]) -> None:
    file.write("# Memories\n")
    heading = None
    for memory in sorted(
        memories, key=lambda memory: (memory.user, memory.project or "", memory.chain, memory.version)
    ):
        if heading != (memory.user, memory.project):
            heading = (memory.user, memory.project)
            file.write(f"\n## {_plain(memory.project or 'Personal')} ({_plain(memory.user)})\n\n")
        facts = f"{memory.type}, {memory.status}, from {memory.source}, {memory.stated_at:%Y-%m-%d}"
        file.write(f"- {_plain(memory.text)} *({facts})*\n")


def _plain(text: str) -> str:
    """One line that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>&|~]|^[#+-]", r"\\\g<0>", " ".join(printable(text).split()))


def own_header(path: Path, encoding: str | None) -> tuple[dict[str, object] | None, list[Note]]:
    """The first line, if this is a wellkept export, and what there is to say of its encoding."""
    try:
        with open_binary(path) as raw:
            file, notes = text_and_notes(raw, path.name, encoding)
            first_line = file.readline(4096)
    except BadInput:
        return None, []  # a folder, an archive, or something that the other readers will explain
    return header_of(first_line), notes
