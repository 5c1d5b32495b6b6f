"""Letting the agent go on while a hook that has nothing to tell it stores its event."""

import os
from pathlib import Path

from wellkept.core.handover import announce, running, wait_for_hooks
from wellkept.core.location import MARKDOWN, MARKDOWN_STATE
from wellkept.interfaces.hooks import clients
from wellkept.interfaces.hooks.state import HookState

MAX_RUNNING = 3  # past this the agent waits for the earlier ones, so that it cannot outrun the store


def is_silent(agent: str, event: clients.Event, store: Path) -> bool:
    """Whether the event can bring no context for the agent, and no line or new entry for the user."""
    state = HookState(store)
    if event.moment == clients.TOOL:
        return not (event.action.has_failed or state.owes_rules(agent, event))
    return event.moment == clients.REPLY and _is_written_since(store / MARKDOWN, state.last_learning())


def detach(store: Path, timeout: float) -> Path | None:
    """Exit, and go on in a child where that can be done. The file that is returned is to be removed at the end."""
    if not hasattr(os, "fork"):
        return None
    try:
        mark = announce(store)
    except OSError:
        return None
    try:
        child = os.fork()
    except OSError:
        mark.unlink()
        return None
    if child:
        os.setpgid(child, child)  # a client may end the hook's process group
        if len(running(store)) > MAX_RUNNING:
            wait_for_hooks(store, timeout, before=mark)
        os._exit(0)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # a client waits until they close
        os.dup2(nowhere, stream)
    return mark


def _is_written_since(root: Path, moment: float) -> bool:
    """Whether Markdown files were written after the moment, and none was edited after its folder's record."""
    written: dict[str, float] = {}
    try:
        for folder, _, names in os.walk(root):
            above = written.get(os.path.dirname(folder), 0)  # noqa: PTH120
            written[folder] = Path(folder, MARKDOWN_STATE).stat().st_mtime if MARKDOWN_STATE in names else above
            if any(Path(folder, name).stat().st_ctime > written[folder] for name in names if name.endswith(".md")):
                return False
    except OSError:
        return False
    return max(written.values(), default=0) > moment
