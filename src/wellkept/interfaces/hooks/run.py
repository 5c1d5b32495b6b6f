"""The hook as a process. Whatever happens it exits 0, soon: any other status would trouble or block the agent."""

import gc
import json
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from wellkept.core.errors import BadInput, TooLarge, WellkeptError
from wellkept.core.handover import LONGEST_LIFE, wait_for_hooks
from wellkept.interfaces.hooks import background, clients
from wellkept.interfaces.hooks.state import INSIDE_DISTILLING, HookState

if TYPE_CHECKING:
    from wellkept.core.config import Config
    from wellkept.interfaces.hooks.moments import Turn

OPTIONS = ("store", "tenant", "user", "project", "session", "config")
LOCK_TIMEOUT = 0.7  # seconds, for another writer; with the model's loading it must stay under two
LONGEST_RUN = 8.0  # seconds; `setup` gives the client ten
WAITING_SHARE = 0.6  # of its time, the most that a hook spends waiting for earlier ones
EVENT_BYTES = 64 * 1024 * 1024
NOT_KEPT = "this message may not have been kept; `wellkept doctor` says why"


def main(arguments: Sequence[str]) -> NoReturn:
    if os.environ.get(INSIDE_DISTILLING):
        sys.exit(0)
    gc.disable()  # the process is short, and collecting while importing takes a tenth of it
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its other threads spin on the core that loads the models
    hook = Hook()
    try:
        hook.run(arguments)
    except BaseException as error:
        hook.log(error)
    finally:
        hook.finish()


class Hook:
    def __init__(self) -> None:
        self._options = {name: value for name in OPTIONS if (value := os.environ.get(f"WELLKEPT_{name.upper()}"))}
        self._where = "hook"
        self._asked: tuple[str, clients.Event] | None = None  # the agent and its event, if it is to be answered
        self._turn: Turn | None = None
        self._finishing = threading.Lock()
        self._mark: Path | None = None  # while it works in the background
        self._start_watchdog(LONGEST_RUN)

    def run(self, arguments: Sequence[str]) -> None:
        from wellkept.core.location import resolve

        agent = self._where = self._read_arguments(arguments)
        event = clients.read_event(agent, _read_payload())
        store = resolve(self._options.get("store"))
        with suppress(OSError):  # a store that is read-only can still be read
            HookState(store).note_run(agent)
        if event and event.moment == clients.COMMAND:  # the agent waits for this before each command
            event = event if HookState(store).is_new_command(event.listener, event.action.command) else None
        if event:
            self._where = f"{agent} {event.name}"
            self._asked = agent, event
            if isinstance(store, Path):
                self._take_turn(agent, event, store)
            self._act(agent, event, store)

    def _start_watchdog(self, seconds: float) -> None:
        self._watchdog = threading.Timer(seconds, self.give_up)
        self._watchdog.daemon = True
        self._watchdog.start()

    def _take_turn(self, agent: str, event: clients.Event, store: Path) -> None:
        """Let the agent go on if there is nothing to tell it, then wait for the earlier hooks that did so."""
        if background.is_silent(agent, event, store):
            self._watchdog.cancel()  # a thread does not survive a fork
            self._watchdog.join()
            self._mark = background.detach(store, WAITING_SHARE * LONGEST_RUN)
            self._start_watchdog(LONGEST_LIFE if self._mark else LONGEST_RUN)
        wait_for_hooks(store, WAITING_SHARE * self._watchdog.interval, before=self._mark)

    def _act(self, agent: str, event: clients.Event, store: Path | str) -> None:
        from wellkept.core.config import load_config
        from wellkept.core.folders import is_excluded
        from wellkept.core.options import RunOptions
        from wellkept.interfaces.hooks.moments import Turn
        from wellkept.open import connect

        options, here = self._options, Path(event.folder or Path.cwd())
        config = load_config(store if isinstance(store, Path) else None, options.get("config"))
        folder = _project_folder(here, event, HookState(store))
        if any(is_excluded(path, config.hooks.exclude) for path in {here, folder}):
            self._asked = None
            return
        if event.moment == clients.PROMPT:
            self._log_warnings()
        if event.moment in (clients.START, clients.COMPACTED, clients.END):
            self._start_distilling(agent, HookState(store), config, folder)  # first, since a client ends soon
        is_midway = event.moment in (clients.COMMAND, clients.TOOL)
        with connect(
            store,
            config=options.get("config"),
            run_options=RunOptions(LOCK_TIMEOUT, low_latency=True, sweeps=not is_midway, embeds=not is_midway),
        ) as opened:
            mem = opened.scoped(
                **{name: options[name] for name in ("tenant", "user") if name in options},
                project=options.get("project", folder) or None,
                session=event.session or options.get("session"),
            )
            self._turn = Turn(mem, agent, event, None if "project" in options else folder, config, store, self.log)
            self._turn.take()

    def _start_distilling(self, agent: str, state: HookState, config: "Config", folder: Path) -> None:
        from wellkept.interfaces.hooks import distilling

        try:
            if distilling.is_on(agent, state, config) and not state.paused:
                distilling.start(agent, state, self._options, folder)
        except OSError as error:
            self.log(error)

    def finish(self) -> NoReturn:
        """Give the answer as far as it has come, and exit. The user is told of a prompt that may be lost."""
        self._finishing.acquire()  # the watchdog may get here at the same moment
        try:
            if self._mark:
                self._mark.unlink()
            elif self._asked:
                (agent, event), turn = self._asked, self._turn
                context, notices = (turn.context, turn.notices) if turn else ("", [])
                if event.moment == clients.PROMPT and event.is_typed and not (turn and turn.is_kept):
                    notices = [NOT_KEPT, *notices]
                _say(clients.answer(agent, event, context, _one_line(notices)))
        finally:
            os._exit(0)

    def _read_arguments(self, arguments: Sequence[str]) -> str:
        words, rest = [], iter(arguments)
        for argument in rest:
            name, equals, value = argument.removeprefix("--").partition("=")
            if argument.startswith("--") and name in OPTIONS:
                self._options[name] = value if equals else next(rest, "")
            elif argument != "--json":
                words.append(clients.ALIASES.get(argument, argument))
        if len(words) != 1 or words[0] not in clients.CLIENTS:
            raise BadInput(f"Usage: wellkept hook {'|'.join(clients.CLIENTS)} [--store STORE] [--user USER]")
        return words[0]

    def log(self, error: BaseException) -> None:
        line = f"{self._where}: {_cause(error)}"
        try:
            from wellkept.core.location import resolve

            HookState(resolve(self._options.get("store"))).log(line)
        except (OSError, WellkeptError):
            print(f"wellkept: {line}", file=sys.stderr, flush=True)

    def _log_warnings(self) -> None:
        """Such as that the model is missing. The quicker hooks load no model, and are spared the import."""
        import logging

        def divert(record: logging.LogRecord) -> bool:
            self.log(WellkeptError(record.getMessage()))
            return False

        logging.getLogger("wellkept").addFilter(divert)

    def give_up(self) -> None:
        try:
            self.log(WellkeptError(f"Gave up after {self._watchdog.interval:g} seconds."))
        finally:
            self.finish()


def _project_folder(here: Path, event: clients.Event, state: HookState) -> Path:
    """The folder whose project the event belongs to.

    A `cd` below the session's own folder does not change it, unless it leads from no repository into one.
    """
    from wellkept.core.folders import can_be_a_project, checkout_of

    real = Path(os.path.realpath(here))
    checkout = checkout_of(real)
    if event.first_folder:
        first = Path(os.path.realpath(event.first_folder))
        if checkout_of(first) or (not checkout and can_be_a_project(first)):
            return Path(event.first_folder)
    if not event.session or not can_be_a_project(real):
        return here
    if (held := state.root_of(event.session, real)) and (not checkout or checkout_of(held)):
        return here if held in (checkout, real) else held
    with suppress(OSError):
        state.set_root(event.session, checkout or real)
    return here


def _read_payload() -> dict[str, Any]:
    data = sys.stdin.buffer.read(EVENT_BYTES + 1)
    if len(data) > EVENT_BYTES:
        raise TooLarge(f"The event is over the limit of {EVENT_BYTES // 2**20} MiB.")
    try:
        payload = json.loads(data.decode(json.detect_encoding(data), errors="replace"), strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise BadInput("Standard input is not one JSON object.")
    return payload


def _cause(error: BaseException) -> str:
    """A foreign error's message may quote what was said, so only its kind and place are given."""
    if isinstance(error, WellkeptError):
        from wellkept.secrets.scrubber import scrub

        return scrub(str(error))
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    detail = f" ({error.strerror})" if isinstance(error, OSError) else ""
    return f"{type(error).__name__}{detail} at {Path(frame.filename).name}:{frame.lineno}"


def _one_line(notices: Sequence[str]) -> str:
    if not notices:
        return ""
    from wellkept.text.terminal import printable

    more = f"; and {len(notices) - 3} more" if notices[3:] else ""
    return " ".join(printable(f"wellkept: {'; '.join(notices[:3])}{more}").split())


def _say(answer: dict[str, Any]) -> None:
    if answer:
        print(json.dumps(answer), flush=True)
