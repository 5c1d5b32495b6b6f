"""What hooks keep between runs, in small private files: ids, times and causes, never anyone's words."""

import os
import time
from contextlib import suppress
from pathlib import Path

from wellkept.core.ids import digest
from wellkept.core.private_files import private_folder

LOG_BYTES = 256 * 1024
SESSION_SECONDS = 30 * 86400
AGAIN = "again"  # among a session's ids: its context was compacted away
RAN = "ran-"  # among them too, it starts the mark of a kind of command that was run, or of a call that was refused


def command_mark(kind: str) -> str:
    return RAN + digest(kind)[:12]


class HookState:
    def __init__(self, store: Path | str) -> None:
        if isinstance(store, Path):
            self.folder = store / "hooks"
        else:
            from platformdirs import user_state_path

            self.folder = user_state_path("wellkept", appauthor=False) / digest(store)
        self.log_file = self.folder / "hooks.log"

    @property
    def paused(self) -> bool:
        return (self.folder / "paused").exists()

    @property
    def is_writable(self) -> bool:
        return os.access(self.folder, os.W_OK)

    def pause(self) -> None:
        _write(self.folder / "paused", "")

    def resume(self) -> None:
        (self.folder / "paused").unlink(missing_ok=True)

    def note_run(self, agent: str, *, is_warm: bool) -> None:
        _write(self.folder / f"{agent}.ran", "warm" if is_warm else "cold")

    def ran_warm(self, agent: str) -> bool:
        """Whether a server took the agent's last event."""
        return _read(self.folder / f"{agent}.ran") == "warm"

    def last_run(self, agent: str) -> float | None:
        return _written_at(self.folder / f"{agent}.ran")

    def consent(self, agent: str) -> bool | None:
        """Whether the user lets the agent's sessions be distilled; `None` if they have not said."""
        return {"yes": True, "": None}.get(_read(self.folder / f"{agent}.distill"), False)

    def set_consent(self, agent: str, answer: bool | None) -> None:
        if answer is None:
            (self.folder / f"{agent}.distill").unlink(missing_ok=True)
        elif answer != self.consent(agent):
            _write(self.folder / f"{agent}.distill", "yes" if answer else "no")

    def consented_at(self, agent: str) -> float | None:
        return _written_at(self.folder / f"{agent}.distill") if self.consent(agent) else None

    def last_told(self, project: str) -> str:
        """The id of the last of a project's distillations that the user was told of."""
        return _read(self.folder / "told" / digest(project))

    def set_last_told(self, project: str, id: str) -> None:
        _write(self.folder / "told" / digest(project), id)

    def seen(self, session: str | None) -> list[str]:
        return _read(self._session(session)).split() if session else []

    def set_seen(self, session: str | None, ids: list[str]) -> None:
        if session:
            _write(self._session(session), " ".join(dict.fromkeys(ids)))

    def root_of(self, session: str, folder: Path) -> Path | None:
        """The folder, or the one above it, where the session's project begins. Only a digest of its path is kept."""
        kept = _read(self._session(session).with_suffix(".repository"))
        return next((path for path in (folder, *folder.parents) if digest(str(path)) == kept), None)

    def set_root(self, session: str, root: Path) -> None:
        _write(self._session(session).with_suffix(".repository"), digest(str(root)))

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
        return self.folder / "sessions" / digest(session)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="ascii", errors="replace")
    except OSError:
        return ""


def _written_at(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None


def _write(path: Path, text: str, mode: str = "w") -> None:
    private_folder(path.parent)
    with open(path, mode, encoding="utf-8", errors="replace", opener=lambda at, flags: os.open(at, flags, 0o600)) as f:
        f.write(text)
