"""What the session-start context says in a folder that has no project, but may belong to one."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from wellkept.core.folders import locate, related
from wellkept.core.records import Project
from wellkept.core.scope import Folder
from wellkept.text.terminal import printable


def advice(path: Path, projects: Sequence[Project]) -> str:
    """One line, or nothing if no project is a likely match."""
    folder = locate(path)
    for project, doubt in _likely_projects(folder, projects):
        command = shlex.join(["wellkept", "project", "map", folder.root or folder.path, project.name])
        line = f"this folder is not part of the project {project.name}, {doubt}. If it should be, run `{command}`"
        return " ".join(printable(line).split())
    return ""


def _likely_projects(folder: Folder, projects: Sequence[Project]) -> Iterator[tuple[Project, str]]:
    """The likeliest first."""
    here = Path(folder.root or folder.path)
    folders = [(project, Path(path)) for project in projects for path in project.folders]
    for project, _, _ in related(folder, projects):
        yield project, "which has a copy or clone of this repository"
    for project, path in folders:
        if path == here:
            yield project, "which had another repository here"
    for project, path in folders:
        if path.name == here.name and not os.path.exists(path):  # noqa: PTH110
            yield project, "whose own folder is gone"
    for project, path in folders:
        if path in here.parents:
            yield project, "whose folder holds this one"
