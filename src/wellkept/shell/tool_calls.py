"""What a tool's message says of its call, by its metadata. Hooks write these keys, and any caller may."""

import re
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from wellkept.core.records import Message
from wellkept.shell.commands import programs
from wellkept.shell.failures import error_key, reports_failure, shares_an_error

COMMAND = "command"  # the command line that was run
ERROR = "error"  # if it failed: `shell.failures.error_key` of its output
EDITED = "edited"  # the paths of the files that it changed
SILENT_FAILURE = "-"  # the error of a command that failed in silence
_AFTER_A_COMMAND = r"\|\|?|;|\n"  # unlike `&&`, these drop its exit status
_SELECTORS = ("-k", "-t", "-run", "--grep", "--filter")  # the options by which test runners pick tests


class ToolCall(NamedTuple):
    at: datetime
    command: str
    error: str
    edited: list[str]
    output: str = ""

    def settles(self, failed: "ToolCall") -> bool:
        """Whether this is a success of the command that had failed, on all that it had failed on."""
        ran = programs(failed.command)[-1:]
        if self.error or not ran or ran[0] not in programs(self.command):
            return False
        if hides_status(self.command) and shares_an_error(self.output, failed.output):
            return False
        tried, passed = _targets(failed.command, ran[0]), _targets(self.command, ran[0])
        if not tried:  # it ran everything, so a narrower run counts only if it is of what failed
            return not passed or any(target.partition("::")[0] in failed.output for target in passed)
        return not passed or all(any(_is_within(target, other) for other in passed) for target in tried)


def hides_status(command: str) -> bool:
    """Whether it exits with the status of something that only looks on, as `pytest | tail` and `make || true` do."""
    *before, last = re.split(_AFTER_A_COMMAND, re.sub(r"""'[^']*'|"[^"]*\"""", "''", command.strip()))
    return bool(programs(";".join(before))) and all(name.split()[0] in ("true", ":", "tee") for name in programs(last))


def tool_call(message: Message) -> ToolCall:
    command, error, edited = (message.metadata.get(key) for key in (COMMAND, ERROR, EDITED))
    command, error = (value if isinstance(value, str) else "" for value in (command, error))
    output = message.text.replace(command, "", 1)
    if not error and hides_status(command) and reports_failure(output):
        error = error_key(output) or SILENT_FAILURE
    paths = [path for path in edited if isinstance(path, str)] if isinstance(edited, list) else []
    return ToolCall(message.at, command, error, paths, output)


def _targets(command: str, program: str) -> set[str]:
    """The files, folders and tests to which a run of the program is narrowed."""
    found = set()
    for part in re.split(f"&&|{_AFTER_A_COMMAND}", command):
        if programs(part) == [program]:
            words = re.findall(r"""'[^']*'|"[^"]*"|\S+""", re.sub(r"\d?>+&? ?\S+", "", part))
            start = max(
                (place for place, word in enumerate(words) if word.rpartition("/")[2] == program.split()[-1]), default=0
            )
            for option, word in pairwise(words[start:]):
                is_path = re.match(r"[\w./]\S*[./:]\w|\w+/$", word) and "=" not in word
                is_test = program.endswith(" test") and not option.startswith("-") and word[0].isalpha()
                if option in _SELECTORS or is_path or is_test:
                    found.add(word.strip("'\"").removeprefix("./").removesuffix("...").rstrip("/"))
    return found


def _is_within(target: str, other: str) -> bool:
    return target == other or target.startswith((f"{other}/", f"{other}::"))
