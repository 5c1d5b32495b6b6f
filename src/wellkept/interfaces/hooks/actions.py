"""What a tool call did, in any client's terms: its command, whether that failed, and the files that it changed."""

import re
from typing import Any, NamedTuple

from wellkept.shell.commands import command_in

MAX_PATHS = 20
ENDS = 400  # characters at each end of an output, where a client puts the exit status
_EDITING = r"(?i)edit|write|replace|patch|create"
_PATH_FIELDS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_NEW_FIELDS = ("content", "contents", "file_text", "new_string", "newString", "newText", "new_str", "new_source")
_OLD_FIELDS = ("old_string", "oldString", "oldText", "old_str")
_PATCHED = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$"
_EXIT_STATUS = r"(?im)(?:^exit[ _]?code:?|(?:exited|completed) with (?:exit )?code) -?[1-9]"


class Action(NamedTuple):
    command: str = ""
    has_failed: bool = False
    edited: tuple[str, ...] = ()


NO_ACTION = Action()


def read_additions(given: object) -> list[tuple[str, str]]:
    """Each file that an editing tool is about to change, with the lines that it would add."""
    fields: dict[str, Any] = given if isinstance(given, dict) else {"input": given}
    if path := next((fields[name] for name in _PATH_FIELDS if isinstance(fields.get(name), str)), None):
        edits = [fields, *(fields["edits"] if isinstance(fields.get("edits"), list) else ())]
        new, old = (_lines_of(edits, names) for names in (_NEW_FIELDS, _OLD_FIELDS))
        return [(path, "\n".join(line for line in new if line not in old))]
    patches = (re.split(_PATCHED, text)[1:] for text in fields.values() if isinstance(text, str))
    files = (pair for parts in patches for pair in zip(parts[::2], parts[1::2], strict=True))
    return [(path.strip(), "\n".join(re.findall(r"(?m)^\+(.*)", patch))) for path, patch in files][:MAX_PATHS]


def _lines_of(edits: list[object], names: tuple[str, ...]) -> dict[str, None]:
    texts = (edit.get(name) for edit in edits if isinstance(edit, dict) for name in names)
    return dict.fromkeys(line for text in texts if isinstance(text, str) for line in text.splitlines())


def read_action(tool: str, given: object, output: str, *, has_failed: bool) -> Action:
    """Most clients report a command that exits with an error as a tool that worked, and say so only in its output."""
    fields = given if isinstance(given, dict) else {"input": given}
    if re.search(_EDITING, tool) and not tool.lower().startswith("mcp"):
        texts = [value for value in fields.values() if isinstance(value, str)]
        paths = [str(fields[name]) for name in _PATH_FIELDS if isinstance(fields.get(name), str)]
        paths = paths or [path.strip() for text in texts for path in re.findall(_PATCHED, text)]
        return NO_ACTION if has_failed else Action(edited=tuple(paths[:MAX_PATHS]))
    if not (command := command_in(fields)):
        return NO_ACTION
    return Action(command, has_failed or bool(re.search(_EXIT_STATUS, f"{output[:ENDS]}\n{output[-ENDS:]}")))
