"""What a tool call did, in any client's terms: its command, whether that failed, and the files that it changed."""

import re
from typing import NamedTuple

from wellkept.shell.commands import command_in

MAX_PATHS = 20
ENDS = 400  # characters at each end of an output, where a client puts the exit status
_EDITING = r"(?i)edit|write|replace|patch|create"
_PATH_FIELDS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_PATCHED = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$"
_EXIT_STATUS = r"(?im)(?:^exit[ _]?code:?|(?:exited|completed) with (?:exit )?code) -?[1-9]"


class Action(NamedTuple):
    command: str = ""
    has_failed: bool = False
    edited: tuple[str, ...] = ()


NO_ACTION = Action()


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
