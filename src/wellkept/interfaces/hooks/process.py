"""The hook as a process. Whatever happens it exits 0, soon: any other status would trouble or block the agent.

It hands its event to a running `wellkept mcp`, and does the work itself only if none takes it. The agent waits for
each import, and `json`, `pathlib` or `typing` takes about as long as Python's own start, so this file has none.
"""

from __future__ import annotations

import _thread
import gc
import os
import sys
import time

from wellkept.interfaces.hooks import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

OPTIONS = ("store", "tenant", "user", "project", "session", "config")
INSIDE_DISTILLING = "WELLKEPT_DISTILLING"  # is set for an agent that wellkept runs, whose hooks must do nothing
LONGEST_RUN = 8.0  # seconds; `setup` gives the client ten


def main(arguments: list[str]) -> NoReturn:
    try:
        if not os.environ.get(INSIDE_DISTILLING):
            _run(arguments)
    finally:
        os._exit(0)


def _run(arguments: list[str]) -> None:
    deadline = time.monotonic() + LONGEST_RUN
    words, options = _read_arguments(arguments)
    request: channel.Request = {
        "id": os.urandom(12).hex(),
        "words": words,
        "options": options,
        "environment": dict(os.environ),
        "cwd": _working_folder(),
        "payload": _read_payload(),
    }
    if (reply := channel.ask(request)) is None:
        gc.disable()  # the process is short, and collecting while importing takes a tenth of it
        from wellkept.interfaces.hooks import cold

        cold.run(request, deadline, _deliver)
    _deliver(request, reply)


def _deliver(request: channel.Request, reply: channel.Reply) -> None:
    if reply["answer"]:
        print(reply["answer"], flush=True)
    if reply["distilling"]:  # from here, so that it finds the agent's own program and sign-in
        from wellkept.interfaces.hooks.detached import start_distilling

        start_distilling(request["options"], *reply["distilling"])


def _read_arguments(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    options = {name: value for name in OPTIONS if (value := os.environ.get(f"WELLKEPT_{name.upper()}"))}
    words, rest = [], iter(arguments)
    for argument in rest:
        name, equals, value = argument.removeprefix("--").partition("=")
        if argument.startswith("--") and name in OPTIONS:
            options[name] = value if equals else next(rest, "")
        elif argument != "--json":
            words.append(argument)
    for name in ("store", "config"):  # they are opened from other folders too
        if (path := options.get(name)) and "://" not in path:
            options[name] = os.path.join(_working_folder(), os.path.expanduser(path))
    return words, options


def _working_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # it was deleted
        return os.sep


def _read_payload() -> bytes:
    """Exits if the client never ends it."""
    reading = _thread.allocate_lock()
    with reading:
        _thread.start_new_thread(lambda: reading.acquire(timeout=LONGEST_RUN) or os._exit(0), ())
        return sys.stdin.buffer.read(channel.EVENT_BYTES + 1)
