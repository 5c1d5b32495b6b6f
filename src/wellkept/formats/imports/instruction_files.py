"""Which files hold an agent's instructions or memory, whose they are, and how one is known when it comes again."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from wellkept.core.folders import checkout_of, locate
from wellkept.core.ids import digest
from wellkept.core.kinds import MemoryScope
from wellkept.core.private_files import expanded
from wellkept.formats.entries import NotesFile

MARKDOWN = (".md", ".markdown", ".mdc")
HIDDEN_FOLDERS = (".cursor", ".github", ".claude", ".gemini")
_INSTRUCTIONS = re.compile(
    r"(?i)(?:^|/)(?:(?:claude|claude\.local|agents|agents\.override|gemini|copilot-instructions)\.md|\.cursorrules)$"
    r"|\.(?:mdc|instructions\.md)$|(?:^|/)\.(?:cursor|claude)/rules/.*\.md$"
)
_USERS_OWN = r"(?:\.(?:claude|codex|gemini|copilot|cursor|config/opencode|pi/agent)/(?:rules/.*/|rules/)?)?[^/]+"
_LINK = re.compile(r"\[[^\[\]\n]*\]\((?:\./)?([^()/\\:\n]+\.md)\)")
INDEX = "MEMORY.md"


def is_instructions(name: str) -> bool:
    return bool(_INSTRUCTIONS.search(name))


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN) or is_instructions(name)


def hidden_files(folder: Path) -> Iterator[Path]:
    """Those of a folder's instruction files that have a hidden name, or lie in a client's hidden folder."""
    for parent, subfolders, names in os.walk(folder):
        is_inside = any(part.startswith(".") for part in Path(parent).relative_to(folder).parts)
        skipped = ("node_modules", "worktrees", "plugins", "skills") if is_inside else ("node_modules",)
        subfolders[:] = [
            name for name in subfolders if name not in skipped and (name in HIDDEN_FOLDERS or not name.startswith("."))
        ]
        files = (Path(parent, name) for name in names if is_inside or name.startswith("."))
        yield from (file for file in files if is_instructions(file.as_posix()) and file.is_file())


def linked_names(index: str) -> list[str]:
    """The files beside it that a `MEMORY.md` links to."""
    return list(dict.fromkeys(_LINK.findall(index)))


def is_in_memory_folder(name: str) -> bool:
    return PurePosixPath(name).parent.name == "memory" and name.endswith(".md")


def described(file: Path, name: str, *, is_memory: bool) -> NotesFile:
    """A file on this machine. In a repository it is known by its path there, wherever the repository moves."""
    path = Path(os.path.realpath(file.parent), file.name)
    if _is_users_own(file):
        return NotesFile(file.name, _id(str(path)), MemoryScope.PERSONAL)
    if checkout := checkout_of(path.parent):
        name, repository = path.relative_to(checkout).as_posix(), locate(checkout)
        return NotesFile(name, _id((*repository.marks, str(repository.root))[0], name), MemoryScope.PROJECT)
    return described_by_name(path, name, is_memory=is_memory)


def described_by_name(file: Path, name: str, *, is_memory: bool) -> NotesFile:
    """A file that belongs to no repository, such as the copy of one that a client sent."""
    is_projects = is_memory or is_instructions(file.as_posix())
    return NotesFile(name, _id(str(file)), MemoryScope.PROJECT if is_projects else None)


def _is_users_own(file: Path) -> bool:
    """It is for every project, even if the folder that holds it is a link into a repository of dotfiles."""
    home = expanded("~")
    below = file.relative_to(home).as_posix() if file.is_relative_to(home) else ""
    return is_instructions(below) and bool(re.fullmatch(_USERS_OWN, below))


def described_in_archive(archive: Path, name: str, *, is_memory: bool) -> NotesFile:
    """Its first folder is likely the archive's own, and no part of the project."""
    layer = MemoryScope.PROJECT if is_memory or is_instructions(name) else None
    return NotesFile(re.sub(r"^[^./][^/]*/", "", name), _id(str(archive), name), layer)


def folder_ruled(name: str) -> str:
    """The part of the project that a nested instruction file is for, such as `backend/`."""
    parts = PurePosixPath(name).parent.parts if is_instructions(name) else ()
    visible = parts[: next((at for at, part in enumerate(parts) if part.startswith(".")), len(parts))]
    return "".join(f"{part}/" for part in visible)


def _id(*parts: str) -> str:
    """Short, so that the scrubber does not take it for a key."""
    return digest(*parts)[:10]
