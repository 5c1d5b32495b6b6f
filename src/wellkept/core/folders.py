"""Where a folder's project begins, and how a repository is known again after it has moved. Git itself is never run."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from wellkept.core.ids import digest
from wellkept.core.private_files import expanded
from wellkept.core.records import Project
from wellkept.core.scope import Folder

INODE = "inode"  # the one kind of mark that no copy or clone shares
READ_BYTES = 64 * 1024
_ORIGIN = rb'(?m)^\[remote "origin"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*(\S+)'


def locate(folder: str | os.PathLike[str]) -> Folder:
    """Outside a repository a folder stands alone: nothing shows whether `clients/a` and `clients/b` belong together."""
    path = Path(os.path.realpath(expanded(folder)))
    if (checkout := checkout_of(path)) is None:
        return Folder(str(path), str(path) if can_be_a_project(path) else None)
    root, git = _main_repository(checkout)
    return Folder(str(path), str(root), tuple(_marks(git)))


def can_be_a_project(path: Path) -> bool:
    """Programs start in the home folder, or above it, when they were given no place to work."""
    return path.parent != path and not _home().is_relative_to(path)


def _home() -> Path:
    return Path(os.path.realpath(expanded("~")))


def checkout_of(path: Path) -> Path | None:
    """The nearest folder with a `.git`. A repository of dotfiles in the home folder is no project, nor holds any."""
    home = _home()
    for folder in (path, *path.parents):
        if folder == home:
            return None
        if os.path.exists(folder / ".git"):  # noqa: PTH110 (does not raise on a folder that may not be read)
            return folder
    return None


def branch_of(path: Path) -> str | None:
    """The branch that is checked out in the repository that holds the folder."""
    with suppress(OSError, ValueError):
        if checkout := checkout_of(path):
            git = checkout / ".git"
            git = git if git.is_dir() else checkout / os.fsdecode(_start_of(git)).removeprefix("gitdir:").strip()
            return os.fsdecode(_start_of(git / "HEAD")).strip().partition("ref: refs/heads/")[2] or None
    return None


def is_excluded(given: str | Path, patterns: Sequence[str]) -> bool:
    """Whether the folder, or one above it, is named or matched. A worktree goes with its repository."""
    if not patterns:
        return False
    folder = Path(given)
    places = (folder.absolute(), folder.resolve(), Path(locate(folder).root or folder.absolute()))
    paths_above = {str(parent) for path in places for parent in (path, *path.parents)}
    named = [expanded(pattern) for pattern in patterns]
    wanted = [str(path.resolve() if path.is_absolute() else "*" / path) for path in named]
    return any(
        path_above == pattern or fnmatch(path_above, pattern) for path_above in paths_above for pattern in wanted
    )


def is_another_repository(folder: Folder, project: Project, path: str) -> bool:
    """Whether the project's repository at `path` has made way for an unrelated one, which holds `folder`."""
    known = project.marks.get(path)
    return bool(path == folder.root and known and folder.marks and set(known).isdisjoint(folder.marks))


def related(folder: Folder, projects: Iterable[Project]) -> Iterator[tuple[Project, str, set[str]]]:
    """Each project's folder that holds or held the same repository, a copy or a clone, with the marks in common."""
    for project in projects:
        for path, marks in project.marks.items():
            if shared := set(marks) & set(folder.marks):
                yield project, path, shared


def moved_from(folder: Folder, projects: Iterable[Project], *, sees_folders: bool) -> tuple[Project, str] | None:
    """The project whose repository this is, and where it was. A copy or clone counts once the original is gone."""
    kin = list(related(folder, projects))
    found = [(project, path) for project, path, shared in kin if any(mark.startswith(INODE) for mark in shared)]
    if not found and sees_folders:
        found = [(project, path) for project, path, _ in kin if not os.path.exists(path)]  # noqa: PTH110
    return found[0] if len({project.id for project, _ in found}) == 1 else None


def _main_repository(checkout: Path) -> tuple[Path, Path]:
    """Its root and its git folder. A linked worktree belongs to another checkout; a submodule has no `commondir`."""
    git = checkout / ".git"
    with suppress(OSError, ValueError):
        git = checkout / os.fsdecode(_start_of(git)).removeprefix("gitdir:").strip()
        common = (git / os.fsdecode(_start_of(git / "commondir")).strip()).resolve()
        return common.parent if common.name == ".git" else common, common
    return checkout, git


def _marks(git: Path) -> Iterator[str]:
    with suppress(OSError, ValueError):
        # Git writes this file once. Its time tells it from a later file that is given the same inode.
        made = (git / "description").stat()
        yield f"{INODE}-{digest(str(made.st_ino), str(made.st_mtime_ns))}"
    with suppress(OSError, ValueError):
        if first := _start_of(git / "logs" / "HEAD").partition(b"\n")[0]:
            yield f"log-{digest(first.hex())}"
    with suppress(OSError, ValueError):
        if origin := re.search(_ORIGIN, _start_of(git / "config")):
            # The same over SSH and HTTPS, and without any password.
            address = re.sub(rb"^.*@|^\w+://|(?:\.git)?/*$", b"", origin[1]).replace(b":", b"/").lower()
            yield f"origin-{digest(address.hex())}"


def _start_of(path: Path) -> bytes:
    if not path.is_file():  # a pipe would never answer
        raise FileNotFoundError(path)
    with path.open("rb") as file:
        return file.read(READ_BYTES)
