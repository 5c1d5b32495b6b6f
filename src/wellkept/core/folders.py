"""The repository that holds a folder."""

import os
from pathlib import Path

from wellkept.core.scope import Folder


def locate(folder: str | os.PathLike[str]) -> Folder:
    path = Path(os.path.realpath(Path(folder).expanduser()))
    root = _repository_root(path)
    return Folder(str(path), None if root is None else str(root))


def _repository_root(path: Path) -> Path | None:
    """A repository of dotfiles in the home folder is no project, nor does it hold any."""
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (does not raise without a home)
    for folder in (path, *path.parents):
        if folder == home:
            return None
        marker = folder / ".git"
        if os.path.isdir(marker):  # noqa: PTH112 (does not raise on a folder that may not be read)
            return folder
        if os.path.isfile(marker):  # noqa: PTH113
            return _main_checkout(marker) or folder
    return None


def _main_checkout(marker: Path) -> Path | None:
    """For a linked worktree, the checkout that it belongs to. A submodule has no `commondir`."""
    try:
        private = marker.parent / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
        common = (private / os.fsdecode((private / "commondir").read_bytes()).strip()).resolve()
    except (OSError, ValueError):
        return None
    return common.parent if common.name == ".git" else common
