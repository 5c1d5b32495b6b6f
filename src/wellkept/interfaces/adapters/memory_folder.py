"""The folder `/memories` of Anthropic's memory tool. A directory is a conversation, and holds uploaded files.

Each method returns what the model is told.
"""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath as Path
from urllib.parse import unquote

from wellkept.core.errors import BadInput, NotFound
from wellkept.core.records import File
from wellkept.handle import Handle
from wellkept.interfaces.adapters.common import require_verified
from wellkept.prompt.screened_files import WITHHELD, screened_lines

ROOT = Path("/memories")
LISTED_DEPTH = 2
AROUND_AN_EDIT = 2  # lines
MOVED_VERSIONS = 100
_SCRUBBED = (
    "\nNote: what looked like a secret was replaced with [REDACTED], or left out if it was marked private. "
    "Memory does not keep such values."
)

Files = Mapping[Path, File]


class MemoryFolder:
    def __init__(self, mem: Handle) -> None:
        self._mem = mem

    def view(self, given: object, span: object = None) -> str:
        path, files = _confined(given), self._files()
        if path not in files and (path == ROOT or _under(path, files)):
            return _listing(path, files)
        lines = screened_lines(self._read(_existing(path, files)))
        first, last = _checked_span(span, len(lines))
        return f"Here's the content of {path} with line numbers:\n{_numbered(lines, first, last)}"

    def create(self, given: object, text: object) -> str:
        path = self._vacant(given, self._files())
        clean, note = self._scrubbed(_string(text, "file_text"))
        self._mem.upload_file(str(path.parent), path.name, clean)
        return f"File created successfully at: {path}{note}"

    def replace(self, given: object, old: object, new: object) -> str:
        path, old, new = _confined(given), _string(old, "old_str"), _string("" if new is None else new, "new_str")
        file = _existing(path, self._files())
        before, *after = self._read(file).split(old) if old else [""]
        if not after:
            raise BadInput(f"No replacement was performed: old_str did not appear verbatim in {path}.")
        if len(after) > 1:
            raise BadInput(f"No replacement was performed: old_str occurs {len(after)} times. Make it unique.")
        clean, note = self._scrubbed(before + new + after[0])
        self._mem.update_file(file.id, clean)
        line = before.count("\n") + 1
        edit = (line - AROUND_AN_EDIT, line + new.count("\n") + AROUND_AN_EDIT)
        return f"The memory file has been edited.\n{_numbered(screened_lines(clean.decode()), *edit)}{note}"

    def insert(self, given: object, after: object, text: object) -> str:
        path = _confined(given)
        file = _existing(path, self._files())
        content = self._read(file)
        lines = content.removesuffix("\n").split("\n") if content else []
        if type(after) is not int or not 0 <= after <= len(lines):
            raise BadInput(f"insert_line must be a whole number from 0 to {len(lines)}.")
        lines.insert(after, _string(text, "insert_text").rstrip("\n"))
        clean, note = self._scrubbed("\n".join(lines) + "\n")
        self._mem.update_file(file.id, clean)
        return f"The file {path} has been edited.{note}"

    def delete(self, given: object) -> str:
        path = _confined(given)
        self._erase(_movable(path, self._files()))
        return f"Successfully deleted {path}"

    def rename(self, old: object, new: object) -> str:
        """A file cannot change its name, so its versions are committed again under the new one."""
        source, files = _confined(old), self._files()
        moved, target = _movable(source, files), self._vacant(new, files)
        if target.is_relative_to(source):
            raise BadInput(f"{source} cannot be moved into itself.")
        for path, file in moved.items():
            place = target / path.relative_to(source)
            for content in self._versions(file):
                self._mem.upload_file(str(place.parent), place.name, content)
        self._erase(moved)
        return f"Successfully renamed {source} to {target}"

    def clear(self) -> str:
        for file in self._mem.files():
            if _path_of(file).is_relative_to(ROOT):
                require_verified(self._mem.forget(file.id))
        return "All memory cleared"

    def _files(self) -> Files:
        """A project's file hides a personal one of the same path."""
        personal_first = sorted(self._mem.files(), key=lambda file: file.project_id is not None)
        live = {_path_of(file): file for file in personal_first if not file.deleted}
        return {path: file for path, file in live.items() if path.parent.is_relative_to(ROOT)}

    def _read(self, file: File) -> str:
        return self._mem.read_file(file.id).decode(errors="replace")

    def _versions(self, file: File) -> list[bytes]:
        contents = []
        for commit in reversed(self._mem.file_history(file.id, limit=MOVED_VERSIONS)):
            try:
                contents.append(self._mem.read_file(file.id, commit.hash))
            except NotFound:  # this commit removed it
                continue
        return contents

    def _erase(self, files: Files) -> None:
        for file in files.values():
            require_verified(self._mem.forget(file.id))

    def _scrubbed(self, text: str) -> tuple[bytes, str]:
        clean = self._mem.scrub(text)
        return clean.encode(), "" if clean == text else _SCRUBBED

    def _vacant(self, given: object, files: Files) -> Path:
        """A path for something new. Listings show it as it is, so it may hold neither a secret nor an order."""
        path = _confined(given)
        if path == ROOT or _under(path, files):
            raise BadInput(f"{path} already exists.")
        if blocking := next((parent for parent in path.parents if parent in files), None):
            raise BadInput(f"{blocking} is a file, not a directory.")
        names = list(path.parts[2:])
        if self._mem.scrub(names) != names or WITHHELD in screened_lines("\n".join(names)):
            raise BadInput("That path looks like a secret or an instruction. Choose a plainer one.")
        return path


def _confined(given: object) -> Path:
    text = _string(given, "The path")
    path = Path(text)
    if not path.is_relative_to(ROOT) or ".." in Path(unquote(text)).parts or "\\" in unquote(text):
        raise BadInput(f"The path must be {ROOT} or lie inside it, without .. or backslashes.")
    if not text.isprintable() or any(part != " ".join(part.split()) for part in path.parts):
        raise BadInput("A path may hold no control character, and only single spaces between words.")
    return path


def _string(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise BadInput(f"{name} must be a string.")
    return value


def _path_of(file: File) -> Path:
    return Path(file.conversation, file.name)


def _under(path: Path, files: Files) -> Files:
    """The file at the path, or all those in that directory."""
    return {other: file for other, file in files.items() if other.is_relative_to(path)}


def _existing(path: Path, files: Files) -> File:
    if path in files:
        return files[path]
    if path == ROOT or _under(path, files):
        raise BadInput(f"{path} is a directory, not a file.")
    raise NotFound(f"The path {path} does not exist.")


def _movable(path: Path, files: Files) -> Files:
    if path == ROOT:
        raise BadInput(f"{ROOT} itself cannot be deleted or renamed.")
    return _under(path, files) or {path: _existing(path, files)}


def _listing(top: Path, files: Files) -> str:
    sizes = {str(top): 0}
    for path, file in sorted(_under(top, files).items()):
        parts = path.relative_to(top).parts
        sizes[str(top)] += file.size
        for depth in range(1, min(len(parts), LISTED_DEPTH) + 1):
            if parts[depth - 1].startswith("."):
                break
            entry = f"{top.joinpath(*parts[:depth])}{'/' * (depth < len(parts))}"
            sizes[entry] = sizes.get(entry, 0) + file.size
    rows = screened_lines("\n".join(f"{_in_units(size)}\t{entry}" for entry, size in sizes.items()))
    heading = f"Here're the files and directories up to {LISTED_DEPTH} levels deep in {top}, excluding hidden items:"
    return "\n".join([heading, *rows])


def _in_units(size: int) -> str:
    return f"{size}B" if size < 1024 else f"{size / 1024:.1f}K"


def _checked_span(span: object, length: int) -> tuple[int, int]:
    if not span:
        return 1, length
    if not isinstance(span, list | tuple) or [type(number) for number in span] != [int, int]:
        raise BadInput("view_range must be the numbers of a first and a last line; -1 stands for the end.")
    return span[0], length if span[1] == -1 else span[1]


def _numbered(lines: Sequence[str], first: int, last: int) -> str:
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines, 1) if first <= number <= last)
