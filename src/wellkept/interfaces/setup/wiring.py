"""Where each agent keeps its settings, and what `setup` would change there."""

import difflib
import os
import re
import shutil
import stat
import sys
import sysconfig
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wellkept.core.errors import BadInput
from wellkept.core.private_files import expanded, replacing
from wellkept.interfaces.setup import settings
from wellkept.interfaces.setup.settings import Command
from wellkept.interfaces.setup.undo import Undo
from wellkept.secrets.scrubber import scrub

NEXT_STEP = {
    "claude-code": "Start a new session. Claude Code runs hooks only in folders that you have trusted.",
    "codex": "Start Codex, type /hooks and trust wellkept's hooks. Until then Codex skips them.",
    "gemini": "Start a new session. Gemini CLI loads hooks and MCP servers only in folders that you have trusted.",
    "cursor": "Restart Cursor, and enable the wellkept server in its MCP settings if it asks.",
    "pi": "Start pi again, or type /reload.",
    "opencode": "Start OpenCode again.",
    "copilot": "Start Copilot CLI again.",
}
_FOLDERS = {  # the variable that moves it, the default, and what lies below either
    "claude-code": ("CLAUDE_CONFIG_DIR", "~/.claude", ""),
    "codex": ("CODEX_HOME", "~/.codex", ""),
    "gemini": ("GEMINI_CLI_HOME", "~", ".gemini"),
    "cursor": ("", "~/.cursor", ""),
    "pi": ("PI_CODING_AGENT_DIR", "~/.pi/agent", ""),
    "opencode": ("XDG_CONFIG_HOME", "~/.config", "opencode"),
    "copilot": ("COPILOT_HOME", "~/.copilot", ""),
}
_FILES = {
    "claude-code": ("settings.json", ".claude.json"),
    "codex": ("hooks.json", "config.toml"),
    "gemini": ("settings.json", "settings.json"),
    "cursor": ("hooks.json", "mcp.json"),
    "pi": ("extensions/wellkept.ts", None),
    "opencode": ("plugins/wellkept.js", "opencode.json"),
    "copilot": ("hooks/wellkept.json", "mcp-config.json"),
}
_NOTHING_LEFT = r'\s*(?:\{\s*(?:"version": 1\s*)?\}\s*)?'


class Change(NamedTuple):
    path: Path
    before: str
    after: str  # if it is empty, the file goes
    note: Path  # where `undo` is kept while the agent is wired
    undo: Undo | None
    is_removal: bool

    def diff(self) -> str:
        """Scrubbed, since settings hold keys."""
        before, after, name = self.before.splitlines(), self.after.splitlines(), str(self.path)
        return scrub("\n".join(difflib.unified_diff(before, after, name, name, n=1, lineterm="")))

    def apply(self) -> None:
        """Through a link, and with the file's own permissions."""
        target, undo = self.path.resolve(), self.undo
        if self.is_removal:
            self.note.unlink(missing_ok=True)
        elif undo:
            undo.write(self.note)
        if not (self.after or self.path.is_symlink() or (undo and undo.existed)):
            self.path.unlink()
            with suppress(OSError):  # the agent has put files of its own there since
                for folder in self.path.parents[: undo.folders_made if undo else 0]:
                    folder.rmdir()
            return
        with replacing(target) as draft:
            draft.write_bytes(self.after.encode())
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))


def agent_folder(agent: str) -> Path:
    """Where it keeps its settings."""
    variable, default, below = _FOLDERS[agent]
    return expanded(Path(os.environ.get(variable) or default, below))


def settings_files(agent: str) -> tuple[Path, Path | None]:
    """The files for its hooks, and for its MCP servers."""
    folder = agent_folder(agent)
    hooks, servers = _FILES[agent]
    if agent == "claude-code" and not os.environ.get("CLAUDE_CONFIG_DIR"):
        return folder / hooks, folder.with_name(".claude.json")
    return folder / hooks, folder / servers if servers else None


def program() -> list[str]:
    """By its full path, since an agent's PATH may differ. `-P` keeps a repository's own modules from being run."""
    script = shutil.which("wellkept", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", "wellkept"]


def plan(agent: str, hook: Command, server: Command, variables: Sequence[str] = ()) -> list[Change]:
    """Every file is parsed before any is written. A command of `None` is taken out."""
    hooks_file, servers_file = settings_files(agent)
    with_hooks = settings.plugin if agent in settings.PLUGINS else settings.with_hooks

    def wired(path: Path, text: str, hook: Command, server: Command) -> str:
        if path == hooks_file:
            text = _edited(path, text, lambda plain: with_hooks(plain, agent, hook))
        if path == servers_file:
            text = _edited(path, text, lambda plain: settings.with_server(plain, agent, server, variables))
        return text

    changes = []
    for path in dict.fromkeys(filter(None, (hooks_file, servers_file))):
        before = _read(path)
        if (after := wired(path, before, hook, server)) == before:
            continue
        note = agent_folder(agent) / f".wellkept-undo-{path.stem.lstrip('.')}"
        if hook is None:
            undo = Undo.read(note)
            after = _as_found(after, undo)
        else:
            is_first = wired(path, before, None, None) == before
            undo = Undo.between(path, wired(path, after, None, None), before) if is_first else None
        changes.append(Change(path, before, after, note, undo, hook is None))
    # The hooks' file is the deepest, so it goes last, and takes the folders that were made for both.
    return changes if hook else changes[::-1]


def read_settings(path: Path) -> str:
    return _plain(path, _read(path))


def _as_found(unwired: str, undo: Undo | None) -> str:
    if undo and (found := undo.applied_to(unwired)) is not None:
        return found
    return "" if re.fullmatch(_NOTHING_LEFT, unwired) and not (undo and undo.existed) else unwired


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Nothing was changed.") from None


def _edited(path: Path, text: str, changed: Callable[[str], str]) -> str:
    """A byte-order mark and Windows line endings stay."""
    plain = _plain(path, text)
    try:
        after = changed(plain)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} cannot be used: {error}. Nothing was changed.") from None
    if after == plain:
        return text
    return ("\ufeff" if text.startswith("\ufeff") else "") + (after.replace("\n", "\r\n") if "\r\n" in text else after)


def _plain(path: Path, text: str) -> str:
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return "{}\n" if path.suffix == ".json" and not plain.strip() else plain
