"""Each client's events and answers, translated. Nothing here has been scrubbed yet."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from wellkept.formats.client_text import is_from_a_program, users_words
from wellkept.interfaces.hooks.actions import NO_ACTION, Action, read_action, read_additions
from wellkept.interfaces.hooks.transcripts import copilot_reply, has_codex_command_failed

START, PROMPT, TOOL, REPLY, COMPACTED, END = "start", "prompt", "tool", "reply", "compacted", "end"
MAYBE_COMPACTED, COMMAND, SUBAGENT = "maybe-compacted", "before-tool", "subagent"
REFUSED = "wellkept did not let this run"
MAX_CONTEXT = 10_000  # past this a client may write the text to a file, and show its model only a part


class Client(NamedTuple):
    title: str
    moments: dict[str, str]  # by the client's name for each event
    counts_bytes: bool = False  # towards `MAX_CONTEXT`; the others count as JavaScript does, in UTF-16 units
    acting_tools: str = ""  # a pattern for those that run a command or change a file, where hooks take one
    tells_before_tools: bool = False  # whether a hook can add context before a tool runs
    keeps_context: bool = True  # whether what is added to a prompt is still there in the next turn
    folder_variable: str = ""  # holds the folder that the session began in, while `cwd` follows the agent's shell

    def size(self, text: str) -> int:
        if self.counts_bytes:
            return len(text.encode(errors="replace"))
        return len(text.encode("utf-16-le", errors="replace")) // 2


_CLAUDE = {"SessionStart": START, "UserPromptSubmit": PROMPT, "PostToolUse": TOOL, "Stop": REPLY, "SessionEnd": END}
_GEMINI = {"SessionStart": START, "BeforeAgent": PROMPT, "AfterTool": TOOL, "AfterAgent": REPLY, "SessionEnd": END}
_CURSOR = {"sessionStart": START, "beforeSubmitPrompt": PROMPT, "afterAgentResponse": REPLY, "sessionEnd": END}
_CURSOR_TOOLS = {"postToolUse": TOOL, "postToolUseFailure": TOOL}
_PI = {"session_start": START, "before_agent_start": PROMPT, "tool_result": TOOL, "agent_end": REPLY}
_OPENCODE = {"session.start": START, "chat.message": PROMPT, "tool.execute.after": TOOL, "session.idle": REPLY}
_FAILURES = {"PostToolUseFailure": TOOL}
_AHEAD = {"PreToolUse": COMMAND, "SubagentStart": SUBAGENT}
CLIENTS = {
    "claude-code": Client(
        "Claude Code",
        _CLAUDE | _FAILURES | _AHEAD,
        acting_tools="Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
        tells_before_tools=True,
        folder_variable="CLAUDE_PROJECT_DIR",
    ),
    "codex": Client(
        "Codex", _CLAUDE | _AHEAD, counts_bytes=True, acting_tools="Bash|apply_patch", tells_before_tools=True
    ),
    "gemini": Client(
        "Gemini CLI",
        _GEMINI | {"BeforeTool": COMMAND, "PreCompress": COMPACTED},
        acting_tools="^(?:run_shell_command|write_file|replace)$",
        keeps_context=False,
    ),
    # Its hook before a tool must answer "allow" or "deny", and "allow" could skip the user's own approval.
    "cursor": Client("Cursor", _CURSOR | _CURSOR_TOOLS | {"preCompact": COMPACTED}),
    "pi": Client("pi", _PI | {"tool_call": COMMAND, "session_compact": COMPACTED, "session_shutdown": END}),
    "opencode": Client(
        "OpenCode", _OPENCODE | {"tool.execute.before": COMMAND, "session.compacted": COMPACTED, "session.deleted": END}
    ),
    "copilot": Client(
        "Copilot CLI",
        _CLAUDE | _FAILURES | {"PreToolUse": COMMAND, "PreCompact": COMPACTED},
        counts_bytes=True,
        acting_tools="Bash|PowerShell|Edit|Write|bash|powershell|edit|create|apply_patch",
        folder_variable="COPILOT_PROJECT_DIR",
    ),
}
ALIASES = {"claude": "claude-code", "gemini-cli": "gemini", "copilot-cli": "copilot"}

_TEXT_FIELDS = {PROMPT: ("prompt",), REPLY: ("last_assistant_message", "prompt_response", "text")}
_OUTPUT_FIELDS = ("tool_response", "tool_output", "tool_result", "error", "error_message")
_NOT_TEXT = ("base64", "data", "returnDisplay", "originalFile", "result_type")  # images, copies and bookkeeping
_OWN_TOOL = r"(?i)(?:^|[_:.-])wellkept[_:.-]|^MCP:(?:remember|recall|recap|forget|(?:save|load)_skill)$"
_OWN_COMMAND = (
    r"""(?m)(?:^|[;&|(]|\s-m |\b(?:run|uvx) (?:-\S+ )*|sh -l?c ["'])[ \t]*"""  # where a program is named
    r"(?:(?:\w+=\S*|sudo|env|time|timeout \S+|do|then) +)*"
    r"""(?:"[^"\n]*[/\\]|\S*[/\\])?wellkept(?i:\.exe)?"? """
)


class Event(NamedTuple):
    name: str
    moment: str
    session: str | None
    folder: str | None
    text: str  # the prompt, the reply or the tool's output
    tool: str = ""
    tool_input: str = ""
    is_typed: bool = True  # or the prompt came from a schedule, a job or another agent
    subagent: str = ""  # its id, if the event is a subagent's
    first_folder: str | None = None  # where the session began, if the client says so
    action: Action = NO_ACTION
    additions: tuple[tuple[str, str], ...] = ()  # before an edit: each file, with its new lines
    can_ask: bool = False  # the client would put a hook's question to a person
    id: str = ""  # by which its message is stored once, even if the work is done again

    @property
    def listener(self) -> str | None:
        """Whose context an answer goes into. A subagent has its parent's session, and sees nothing of it."""
        return f"{self.session}/{self.subagent}" if self.session and self.subagent else self.session


def read_event(agent: str, payload: Mapping[str, Any], environment: Mapping[str, str] = {}) -> Event | None:
    """`None` for what is not to be acted on."""
    name = _string(payload, "hook_event_name")
    moment = CLIENTS[agent].moments.get(name)
    if moment is None or (agent != "cursor" and "cursor_version" in payload):  # Cursor also runs Claude Code's hooks
        return None
    if name == "PreCompress" and payload.get("trigger") == "auto":  # Gemini CLI says this before every request
        moment = MAYBE_COMPACTED
    roots = payload.get("workspace_roots")
    root = native_path(roots[0]) if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    event = Event(
        name,
        moment,
        session=_string(payload, "conversation_id", "session_id") or None,
        folder=root or _string(payload, "cwd") or None,
        text=_string(payload, *_TEXT_FIELDS.get(moment, ())),
        subagent=str(payload.get("agent_id") or ""),
        first_folder=environment.get(CLIENTS[agent].folder_variable) or None,
    )
    if moment == COMMAND and agent == "claude-code":
        is_attended = not environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        event = event._replace(can_ask=is_attended and payload.get("permission_mode") in ("default", "acceptEdits"))
    if moment in (TOOL, COMMAND):
        return _with_tool(agent, event, payload)
    if moment == SUBAGENT:
        return event
    if moment == PROMPT:
        is_typed = not (event.subagent or is_from_a_program(agent, payload))
        return event._replace(text=users_words(agent, event.text), is_typed=is_typed)
    if event.subagent:  # its start, replies and end are not the session's
        return None
    if moment == REPLY and agent == "copilot" and not event.text:
        return event._replace(text=copilot_reply(_string(payload, "transcript_path")))
    return event


def native_path(path: str) -> str:
    """On Windows, Cursor gives the path of a URL: `/c:/Repos/app`."""
    drive = re.match(r"/([A-Za-z])(?::|%3[Aa])(?=[/\\]|$)", path)
    return f"{drive[1].upper()}:{path[drive.end() :] or '/'}" if drive else path


def _with_tool(agent: str, event: Event, payload: Mapping[str, Any]) -> Event | None:
    tool, given = _string(payload, "tool_name"), "\n".join(_lines(payload.get("tool_input")))
    if re.search(_OWN_TOOL, tool):
        return None
    output = next((payload[field] for field in _OUTPUT_FIELDS if payload.get(field)), "")
    text = "\n".join(_lines(_unpacked(output)))
    if REFUSED in text[:200]:  # nothing ran, and the rest quotes a memory
        return None
    has_failed = event.name.endswith("Failure") or bool(payload.get("error") or payload.get("is_error"))
    action = read_action(tool, _unpacked(payload.get("tool_input")), text, has_failed=has_failed)
    if event.moment == COMMAND:
        additions = read_additions(_unpacked(payload.get("tool_input"))) if action.edited else []
        return event._replace(tool=tool, action=action, additions=tuple(additions)) if action != NO_ACTION else None
    if "wellkept" in action.command and re.search(_OWN_COMMAND, action.command[:4000]):
        return None
    if agent == "codex" and event.moment == TOOL and action.command and not action.has_failed:
        call = _string(payload, "transcript_path"), _string(payload, "tool_use_id")
        action = action._replace(has_failed=has_codex_command_failed(*call))
    return event._replace(text=text, tool=tool, tool_input=given, action=action)


def _string(payload: Mapping[str, Any], *fields: str) -> str:
    return next((value for field in fields if (value := payload.get(field)) and isinstance(value, str)), "")


def _unpacked(output: object) -> object:
    """Cursor sends a tool's output as JSON inside a string."""
    try:
        return json.loads(output) if isinstance(output, str) and output.startswith(("{", "[")) else output
    except (ValueError, RecursionError):
        return output


def _lines(value: object, key: str = "") -> Iterator[str]:
    """Each value beside its name, which is how the scrubber knows a password."""
    if isinstance(value, dict):
        for name, item in value.items():
            if item and isinstance(item, dict):
                yield from (f"{name}:", *(f"  {line}" for line in _lines(item, name)))
            elif not (name in _NOT_TEXT and isinstance(item, str) and (name != "data" or "mimeType" in value)):
                yield from _lines(item, name)
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        yield from _lines(" ".join(value), key)
    elif isinstance(value, list):
        for item in value:
            yield from _lines(item, key)
    elif value is not None and value is not False and value != "":
        yield f"{key}: {value}" if key else str(value)


def refusal(agent: str, event: Event, reason: str, notice: str) -> dict[str, Any]:
    """`reason` is for the model and `notice` for the user. No answer of a hook's ever allows a tool."""
    if agent == "gemini":
        return {"decision": "deny", "reason": reason, "systemMessage": notice}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    if agent == "copilot":
        return denial
    if event.can_ask:
        question = {"permissionDecision": "ask", "permissionDecisionReason": notice, "additionalContext": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **question}}
    return {"hookSpecificOutput": {"hookEventName": event.name, **denial}, "systemMessage": notice}


def answer(agent: str, event: Event, context: str, notice: str) -> dict[str, Any]:
    """`context` is for the model and `notice` for the user."""
    if agent == "cursor":
        goes_on = {"continue": True} if event.moment == PROMPT else {}
        return goes_on | ({"additional_context": context} if context else {})
    if agent == "copilot":
        return {"additionalContext": context} if context else {}
    for_model = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}} if context else {}
    return for_model | ({"systemMessage": notice} if notice else {})
