"""Asking the store whether a tool call breaks a rule, and saying so."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from wellkept.core import limits
from wellkept.core.folders import branch_of, checkout_of
from wellkept.core.records import Memory
from wellkept.handle import Handle
from wellkept.interfaces.hooks.clients import REFUSED, Event
from wellkept.prompt.fence import defuse

CHECKED = limits.ACTION_BYTES // 4  # characters; only the start of a longer text is looked at
QUOTED = 2  # rules


def broken(mem: Handle, agent: str, event: Event, here: Path) -> Iterator[tuple[Memory, str]]:
    """Each rule, with the command or the path that would break it."""
    root, branch = checkout_of(here) or here, branch_of(here)
    if command := event.action.command:
        # On Windows the other clients' shell is PowerShell, whatever they call their tool.
        is_windows = sys.platform == "win32" and agent in ("codex", "gemini", "cursor")
        shell = "powershell" if event.tool.lower() == "powershell" or is_windows else "bash"
        line = command[:CHECKED].replace(str(root), ".") if root.parent != root else command[:CHECKED]
        yield from ((rule, command) for rule in mem.broken_rules(line, tool=shell, branch=branch))
    for name, added in event.additions:
        path = Path(os.path.normpath(here / name))
        shown = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
        tool = "edit" if os.path.exists(path) else "create"  # noqa: PTH110 (does not raise)
        found = mem.broken_rules(shown, tool=tool, content=_not_yet_in(path, added[:CHECKED]), branch=branch)
        yield from ((rule, shown) for rule in found)


def reason(rules: Sequence[Memory], *, is_asked: bool) -> str:
    """For the model."""
    said = "\n".join(f'"{defuse(rule.text)}"' for rule in rules[:QUOTED])
    if is_asked:
        return f"The user is asked about this call, since it seems to break their own rule:\n{said}"
    return (
        f"{REFUSED}, since it seems to break the user's own rule:\n{said}\n"
        "Find a way that keeps to the rule, or ask the user. Only if the rule does not apply here, or the user has "
        "asked for exactly this, repeat the same call: it is not stopped twice."
    )


def notice(rules: Sequence[Memory], *, is_asked: bool) -> str:
    verb = "this seems to break" if is_asked else "stopped a call that seems to break"
    return f'{verb} your rule "{rules[0].text}" ({rules[0].id})'


def _not_yet_in(path: Path, text: str) -> str:
    """A tool that writes a whole file repeats its old lines, which are not the agent's doing."""
    old = set[str]()
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= limits.FILE_BYTES:
            old = set(path.read_text(encoding="utf-8", errors="replace").splitlines())
    return "\n".join(line for line in text.splitlines() if line not in old)
