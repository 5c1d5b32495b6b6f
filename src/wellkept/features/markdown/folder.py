"""One person's Markdown files for one project, or for none, and the record of what was last written there."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress

from wellkept.core.errors import TooLarge
from wellkept.core.ids import keyed_digest
from wellkept.core.location import MARKDOWN
from wellkept.core.private_files import private_folder, replacing
from wellkept.core.scope import Space
from wellkept.engine import Engine

STATE = ".state.json"  # within each folder of files
USER_FILE, MEMORY_FILE = "USER.md", "MEMORY.md"
SKILLS = "skills"
FILE_BYTES = 1024 * 1024
REVISIONS = 20


def skill_file(name: str) -> str:
    return f"{SKILLS}/{name}/SKILL.md"


class MarkdownFolder:
    """The record holds ids and keyed digests, never words."""

    def __init__(self, engine: Engine, person: str, project: str) -> None:
        assert engine.store.backend.folder
        self.store = engine.store.backend.folder
        self.path = self.store.joinpath(MARKDOWN, person, project)
        self.person, self.project = person, project
        self.spaces = (Space(person, project), Space(project=project)) if project else (Space(person),)
        self._key = engine.key_of(person)
        self.load()

    def load(self) -> None:
        try:
            state = dict(json.loads((self.path / STATE).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            state = {}
        self.has_changed = False  # whether a file was written or removed since
        self.stamp: str = state.get("stamp", "")
        self.written: dict[str, str] = state.get("written", {})  # each file's digest
        self.shown: dict[str, str] = state.get("shown", {})  # each entry that was ever here, and its memory
        self.revisions: dict[str, list[tuple[int, list[str]]]] = state.get("revisions", {})  # usage, and entries
        self.left: list[str] = state.get("left", [])  # the files that hold an edit which could not be taken in

    def save(self) -> None:
        state = {name: getattr(self, name) for name in ("stamp", "written", "shown", "revisions", "left")}
        self._replace(STATE, json.dumps(state))

    def digest(self, *texts: str) -> str:
        """Editors change spacing, and that is no edit."""
        return keyed_digest(self._key, *(" ".join(text.split()) for text in texts))

    def fingerprint(self, content: bytes) -> str:
        return keyed_digest(self._key, content.decode("latin-1"))

    def names(self) -> list[str]:
        """The files that are there. An erasure asks this of every project, so it lists the folder only once."""
        try:
            present = {entry.name.casefold(): entry.is_file() for entry in os.scandir(self.path)}
        except (FileNotFoundError, NotADirectoryError):
            return []
        skills = sorted(self.path.glob(skill_file("*"))) if SKILLS in present else []
        return [
            *(name for name in (USER_FILE, MEMORY_FILE) if present.get(name.casefold())),
            *(skill_file(path.parent.name) for path in skills if path.is_file()),
        ]

    def read(self, name: str) -> bytes | None:
        try:
            with (self.path / name).open("rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > FILE_BYTES:
                    raise TooLarge(f"{self.path / name} is over the limit of {FILE_BYTES // 1024} KiB.")
                return file.read()
        except FileNotFoundError:
            return None

    def write(self, name: str, text: str | None) -> None:
        """`None` removes the file."""
        self.has_changed = True
        if text is None:
            self.written.pop(name, None)
            (self.path / name).unlink(missing_ok=True)
            if "/" in name:
                with suppress(OSError):  # the person keeps other files there
                    (self.path / name).parent.rmdir()
            return
        if self.read(name) != text.encode():
            self._replace(name, text)
        self.written[name] = self.fingerprint(text.encode())

    def add_revision(self, name: str, used: int, digests: Sequence[str]) -> None:
        others = [revision for revision in self.revisions.get(name, []) if revision[0] != used]
        self.revisions[name] = [*others[-REVISIONS:], (used, list(digests))]

    def revision(self, name: str, used: int | None) -> list[str] | None:
        """The entries that the editor began with. The usage header tells, even if the file was rewritten since."""
        known = self.revisions.get(name, [])
        return next((digests for usage, digests in reversed(known) if used in (None, usage)), None)

    def _replace(self, name: str, text: str) -> None:
        private_folder((self.path / name).parent)
        with replacing(self.path / name) as draft:
            draft.write_bytes(text.encode())
