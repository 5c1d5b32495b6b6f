"""Types and checks for the arguments that several operations share."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from wellkept.access.authorization import checked_id
from wellkept.core import limits
from wellkept.core.errors import BadInput
from wellkept.core.folders import locate
from wellkept.core.scope import Folder
from wellkept.engine import Engine

Path = str | os.PathLike[str]
Choice = str | Collection[str] | None


def checked_list(items: Iterable[Any], name: str) -> Iterable[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise BadInput(f"{name} must be a list, not {type(items).__name__}.")
    return items


def checked_page(after: object, limit: object) -> tuple[str, int | None]:
    if after is not None and checked_id(after) != after:
        raise BadInput("after must be the last id of the previous page.")
    return str(after or ""), None if limit is None else limits.check_count(limit, "limit", 2**31)


def checked_project(engine: Engine, project: object) -> str | Folder | None:
    """Check a project's name, or locate the folder of a path."""
    if isinstance(project, os.PathLike | Folder):
        return engine.fields.folder(project if isinstance(project, Folder) else locate(project))
    return None if project is None else engine.fields.identifier(project, "project")
