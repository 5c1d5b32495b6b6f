"""What hooks keep between runs, in small private files: ids, times and causes, never anyone's words."""

import os
import time
from contextlib import suppress
from pathlib import Path

from wellkept.core.handover import wait_for_hooks
from wellkept.core.private_files import private_folder
from wellkept.interfaces.hooks.clients import CLIENTS, COMMAND, Event

LOG_BYTES = 256 * 1024
SESSION_SECONDS = 30 * 86400
AGAIN = "again"  # among a session's ids: its context was compacted away
RAN = "ran-"  # among them too, it starts the mark of a kind of command that the session has run
INSIDE_DISTILLING = "WELLKEPT_DISTILLING"  # is set for an agent that wellkept runs, whose hooks must do nothing


def command_mark(kind: str) -> str:
    return RAN + _digest(kind)[:12]


class HookState:
    def __init__(self, store: Path | str) -> None:
        self._store = store
        if isinstance(store, Path):
            self.folder = store / "hooks"
        else:
            from platformdirs import user_state_path

            self.folder = user_state_path("wellkept", appauthor=False) / _digest(store)
        self.log_file = self.folder / "hooks.log"

    @property
    def paused(self) -> bool:
        return (self.folder / "paused").exists()

    def pause(self) -> None:
        wait_for_hooks(self._store)  # what happened before now is still to be kept
        _write(self.folder / "paused", "")

    def resume(self) -> None:
        wait_for_hooks(self._store)  # or still to be left out
        (self.folder / "paused").unlink(missing_ok=True)

    def note_run(self, agent: str) -> None:
        _write(self.folder / f"{agent}.ran", "\n")

    def last_run(self, agent: str) -> float | None:
        return _written_at(self.folder / f"{agent}.ran")

    def consent(self, agent: str) -> bool | None:
        """Whether the user lets the agent's sessions be distilled; `None` if they have not said."""
        try:
            return (self.folder / f"{agent}.distill").read_text(encoding="ascii", errors="replace") == "yes"
        except OSError:
            return None

    def set_consent(self, agent: str, answer: bool | None) -> None:
        if answer is None:
            (self.folder / f"{agent}.distill").unlink(missing_ok=True)
        elif answer != self.consent(agent):
            _write(self.folder / f"{agent}.distill", "yes" if answer else "no")

    def consented_at(self, agent: str) -> float | None:
        return _written_at(self.folder / f"{agent}.distill") if self.consent(agent) else None

    def last_told(self, project: str) -> str:
        """The id of the last of a project's distillations that the user was told of."""
        try:
            return (self.folder / "told" / _digest(project)).read_text(encoding="ascii", errors="replace")
        except OSError:
            return ""

    def set_last_told(self, project: str, id: str) -> None:
        _write(self.folder / "told" / _digest(project), id)

    def note_learning(self) -> None:
        _write(self.folder / "learned", "\n")

    def last_learning(self) -> float:
        """When a prompt last changed a memory."""
        return _written_at(self.folder / "learned") or 0

    def seen(self, session: str | None) -> list[str]:
        try:
            return self._session(session).read_text(encoding="ascii", errors="replace").split() if session else []
        except FileNotFoundError:
            return []

    def is_new_command(self, session: str | None, command: str) -> bool:
        """Whether it does something that the session has not done yet."""
        from wellkept.shell.commands import programs

        marks = set(map(command_mark, programs(command))) if session and command else set()
        return bool(marks) and not marks <= set(self.seen(session))

    def owes_rules(self, agent: str, event: Event) -> bool:
        """Whether a tool has run a new kind of command, in a client that gave no chance to speak beforehand."""
        asks_first = COMMAND in CLIENTS[agent].moments.values()
        return not asks_first and self.is_new_command(event.listener, event.action.command)

    def set_seen(self, session: str | None, ids: list[str]) -> None:
        if session:
            _write(self._session(session), " ".join(dict.fromkeys(ids)))

    def root_of(self, session: str, folder: Path) -> Path | None:
        """The folder, or the one above it, where the session's project begins. Only a digest of its path is kept."""
        try:
            kept = self._session(session).with_suffix(".repository").read_text(encoding="ascii", errors="replace")
        except OSError:
            return None
        return next((path for path in (folder, *folder.parents) if _digest(str(path)) == kept), None)

    def set_root(self, session: str, root: Path) -> None:
        _write(self._session(session).with_suffix(".repository"), _digest(str(root)))

    def end(self, session: str) -> None:
        """Sessions that never said that they ended go too, once they are old."""
        for suffix in ("", ".repository"):
            self._session(session).with_suffix(suffix).unlink(missing_ok=True)
        for file in self.folder.glob("sessions/*"):
            with suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - SESSION_SECONDS:
                    file.unlink()

    def log(self, cause: str) -> None:
        with suppress(FileNotFoundError):
            if self.log_file.stat().st_size > LOG_BYTES:
                self.log_file.replace(self.log_file.with_suffix(".old"))
        _write(self.log_file, f"{time.strftime('%Y-%m-%d %H:%M:%S')} {' '.join(cause.split())}\n", "a")

    def _session(self, session: str) -> Path:
        return self.folder / "sessions" / _digest(session)


def _digest(text: str) -> str:
    from wellkept.core.ids import digest  # a hook that lets its agent go on is spared the import

    return digest(text)


def _written_at(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None


def _write(path: Path, text: str, mode: str = "w") -> None:
    private_folder(path.parent)
    with open(path, mode, encoding="utf-8", errors="replace", opener=lambda at, flags: os.open(at, flags, 0o600)) as f:
        f.write(text)
