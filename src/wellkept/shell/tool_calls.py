"""What a tool's message says of its call, by its metadata. Hooks write these keys, and any caller may."""

from datetime import datetime
from typing import NamedTuple

from wellkept.core.records import Message
from wellkept.shell.commands import programs

COMMAND = "command"  # the command line that was run
ERROR = "error"  # if it failed: `shell.failures.error_key` of its output
EDITED = "edited"  # the paths of the files that it changed
SILENT_FAILURE = "-"  # the error of a command that failed in silence


class ToolCall(NamedTuple):
    at: datetime
    command: str
    error: str
    edited: list[str]

    def settles(self, failed: "ToolCall") -> bool:
        """Whether this is a success of the command that had failed."""
        ran = programs(failed.command)[-1:]
        return not self.error and bool(ran) and ran[0] in programs(self.command)


def tool_call(message: Message) -> ToolCall:
    command, error, edited = (message.metadata.get(key) for key in (COMMAND, ERROR, EDITED))
    return ToolCall(
        message.at,
        command if isinstance(command, str) else "",
        error if isinstance(error, str) else "",
        [path for path in edited if isinstance(path, str)] if isinstance(edited, list) else [],
    )
