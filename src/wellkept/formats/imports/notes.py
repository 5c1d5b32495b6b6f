"""Markdown: Hermes's and pi's `§` files, instruction files such as `AGENTS.md`, and agents' memory folders."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import IO

from wellkept.core.errors import TooLarge
from wellkept.formats import memory_markdown
from wellkept.formats.entries import NOTES, Entry, FileEntries, Format, MemoryEntry, NotesFile
from wellkept.formats.imports import instruction_files
from wellkept.formats.imports.outline import Statement, statements

LARGEST = 4 * 2**20
_FRONT_MATTER = re.compile(r"\n*---[ \t]*\n((?:[\w#][^\n]*\n|[ -][ \t][^\n]*\n|\n){1,50}?)---[ \t]*(?:\n|\Z)")
_SETTING = re.compile(r"(?m)^(\w[\w-]*):(.*(?:\n[ \t]*- .*)*)")
_ONLY_SETTINGS = re.compile(r"(?:[a-z][\w-]*:.*\n(?:[ -].*\n)*)+")
_PREAMBLE = re.compile(r"This file provides guidance to .{1,60} when working with code in this repository\.")
_EXPLANATION = re.compile(r"\*{0,2}(?:Why|How to apply)\*{0,2}:")


def read_notes(
    file: IO[str], name: str, notes: NotesFile, project: str | None, topics: Collection[str]
) -> Iterator[Entry]:
    """`topics` are the files beside it that are read too, so that an index's lines about them can be left out."""
    text, ref = file.read(LARGEST + 1), PurePosixPath(name).name
    if len(text) > LARGEST:
        raise TooLarge(f"It is over the limit of {LARGEST // 2**20} MiB for Markdown.")
    if re.search(r"^[^\S\n]*§[^\S\n]*$|<!-- ?created=", text, re.MULTILINE):
        yield Format("Hermes memory")
        for number, entry in enumerate(memory_markdown.parse(text).entries, 1):
            yield MemoryEntry(
                f"{name}, entry {number}", entry.text, "Hermes", entry.created and entry.created.isoformat(), ref
            )
        return
    yield Format("Markdown notes")
    settings, body = _front_matter(text)
    found = [statement for statement in statements(body, project) if not _PREAMBLE.fullmatch(statement.text)]
    above = _reach(notes.name, settings)
    if ref == instruction_files.INDEX:
        found = [statement for statement in found if not _points_to(statement, topics)]
    elif "name" in settings and not instruction_files.is_instructions(notes.name):  # a memory folder's topic
        found = list(_with_explanations(found))
        above += [re.sub("[_-]", " ", settings["name"])] if len(found) > 1 else []
    entries = [
        MemoryEntry(
            f"{name}, line {statement.line}",
            ": ".join([*above, statement.in_full]),
            NOTES,
            ref=notes.name,
            metadata={"section": statement.headings[-1]} if statement.headings else {},
            bare=statement.text,
        )
        for statement in found
    ]
    yield FileEntries(notes, entries)


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    """Its settings, each list as one line, and the text with blank lines in its place. Cursor's is not valid YAML."""
    settings: dict[str, str] = {}
    end = 0
    # A tool that finds no front matter of its own may put a block above the author's.
    while (front := _FRONT_MATTER.match(text, end)) and (found := _SETTING.findall(front[1])):
        if end and not _ONLY_SETTINGS.fullmatch(front[1]):  # prose between two rules
            break
        settings |= {key: re.sub(r"\n[ \t]*- ", ", ", re.sub("[\"']", "", value)).strip(" ,[]") for key, value in found}
        end = front.end()
    return settings, "\n" * text.count("\n", 0, end) + text[end:]


def _reach(name: str, settings: dict[str, str]) -> list[str]:
    """Where the file's rules hold, unless that is everywhere."""
    folder = instruction_files.folder_ruled(name)
    patterns = settings.get("globs") or settings.get("applyTo") or settings.get("paths") or ""
    is_limited = patterns.strip("*/.") and settings.get("alwaysApply") != "true"
    return [*([f"In {folder}"] if folder else []), *([f"For {patterns}"] if is_limited else [])]


def _points_to(statement: Statement, topics: Collection[str]) -> bool:
    names = instruction_files.linked_names(statement.text)
    return bool(names) and names[0] in topics and (statement.text.startswith("[") or statement.text.endswith(".md)"))


def _with_explanations(found: list[Statement]) -> Iterator[Statement]:
    """The paragraphs that say why, and how to apply it, stay with the rule above them."""
    held = None
    for statement in found:
        if held and _EXPLANATION.match(statement.text):
            held = held._replace(text=f"{held.text} {statement.text}")
            continue
        yield from [held] if held else ()
        held = statement
    yield from [held] if held else ()
