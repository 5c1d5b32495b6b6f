"""JSON and JSON Lines: each value is handed to the reader that knows its shape."""

import json
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any

import ijson

from wellkept.core.errors import BadInput, TooLarge
from wellkept.formats.entries import Entry, Format, Note, Problem
from wellkept.formats.imports import chat_exports, memory_tools
from wellkept.formats.imports.transcripts import Transcript
from wellkept.formats.json_layout import first_tokens, is_json_lines
from wellkept.formats.messages import LARGEST_JSON, json_lines, messages_in

DEEPEST = 128
LARGEST_ITEM = 64 * 2**20  # one conversation, of a list of any length


def read_json_file(file: IO[str], name: str, start: str, user: str) -> Iterator[Entry]:
    transcript, listed = Transcript(name), list[tuple[str, Any]]()
    known = strange = skipped = 0
    for found in _values(file, name, start):
        if isinstance(found, Problem):
            yield found
            continue
        where, value = found
        if memory_tools.is_mem0_record(value):  # whose they are is known only once all have been seen
            listed.append(found)
        elif (entries := _entries(value, where, user, transcript)) is not None:
            known += 1
            yield from _guarded(entries, where)
        elif isinstance(value, dict) and "type" in value:  # a transcript's bookkeeping has a type
            skipped += 1
        else:
            strange += 1
            yield from [Problem(where, "Its shape is not known.")] if known else ()
    if listed:
        yield from memory_tools.mem0(listed, user)
    elif strange and not known:
        raise BadInput("It is JSON, but not of any tool that wellkept knows.")
    elif skipped and not known:
        yield Note(f"Nothing in {name} is of a known shape. If it holds messages, `wellkept ingest` reads them.")


def _entries(value: Any, where: str, user: str, transcript: Transcript) -> Iterator[Entry] | None:
    if isinstance(value, str):
        return memory_tools.facts({"facts": [value]}, where)
    if not isinstance(value, dict):
        return None
    if (entries := transcript.read(value, where)) is not None:
        return entries
    if isinstance(records := value.get("results", value.get("memories")), list):
        return memory_tools.mem0(
            [(f"{where}, item {number}", record) for number, record in enumerate(records, 1)], user
        )
    readers = {
        "mapping": chat_exports.chatgpt,
        "chat_messages": chat_exports.claude,
        "conversations_memory": chat_exports.claude_memories,
        "project_memories": chat_exports.claude_memories,
        "facts": memory_tools.facts,
        "entities": memory_tools.whole_graph,
    }
    if reader := next((reader for key, reader in readers.items() if key in value), None):
        return reader(value, where)
    if value.get("type") in ("entity", "relation"):
        return memory_tools.graph_item(value, where)
    if "type" not in value and {"text", "content", "messages"} & {key.lower() for key in value}:
        return iter([Format("messages"), *messages_in(value, where, None)])
    return None


def _guarded(entries: Iterator[Entry], where: str) -> Iterator[Entry]:
    """A reader takes the documented shape for granted; a value of another costs only itself."""
    try:
        yield from entries
    except (AttributeError, KeyError, TypeError):
        yield Problem(where, "A field in it is missing, or not of the expected kind.")


def _values(file: IO[str], name: str, start: str) -> Iterator[tuple[str, Any] | Problem]:
    if first_tokens(start)[:1] == ("start_array",):
        return _items(file, name)
    if is_json_lines(start, PurePosixPath(name).suffix.lower()):
        return json_lines(file, name)
    text = file.read(LARGEST_JSON + 1)
    if len(text) > LARGEST_JSON:
        raise TooLarge(f"It is over the limit of {LARGEST_JSON // 2**20} MiB for one JSON object.")
    try:
        return iter([(name, json.loads(text, strict=False))])
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"It is not JSON: line {getattr(error, 'lineno', 1)}, {getattr(error, 'msg', 'too deep')}."
        ) from None


class _Utf8:
    """The text as the parser wants it. It counts, so that an item's size is known before it is whole."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self.since_item = file, 0

    def read(self, size: int = -1) -> bytes:
        chunk = self._file.read(size // 4).encode(errors="replace")
        self.since_item += len(chunk)
        if self.since_item > LARGEST_ITEM:
            raise TooLarge(f"An item in it is over the limit of {LARGEST_ITEM // 2**20} MiB.")
        return chunk


def _items(file: IO[str], name: str) -> Iterator[tuple[str, Any] | Problem]:
    """The items of a list, one in memory at a time."""
    source, depth, number, builder = _Utf8(file), 0, 0, ijson.ObjectBuilder()
    try:
        for event, value in ijson.basic_parse(source, use_float=True):
            before = depth
            depth += (event in ("start_map", "start_array")) - (event in ("end_map", "end_array"))
            if depth > DEEPEST:
                raise TooLarge(f"It is nested over the limit of {DEEPEST} levels.")
            if before and depth:
                builder.event(event, value)
                if depth == 1:
                    number += 1
                    yield f"{name}, item {number}", builder.value
                    source.since_item, builder = 0, ijson.ObjectBuilder()
    except (ijson.JSONError, UnicodeDecodeError):
        yield Problem(f"{name}, item {number + 1}", "From here on it is cut off, or not JSON.")
