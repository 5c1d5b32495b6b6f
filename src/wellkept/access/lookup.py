"""Which project a name, a folder or a query means, and the new one that a first write makes."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

from wellkept.core.errors import BadInput
from wellkept.core.folders import is_another_repository, moved_from
from wellkept.core.ids import digest
from wellkept.core.records import Project
from wellkept.core.scope import Folder, Scope
from wellkept.engine import Engine
from wellkept.text.names import caseless, names_in


def others_project(projects: Iterable[Project], wanted: str) -> Project | None:
    """The one of other users' projects that is called `wanted`, as NAME or OWNER/NAME."""
    found = [project for project in projects if caseless(wanted) in (caseless(project.name), _full_name(project))]
    if len({project.owner for project in found}) > 1:
        raise BadInput(f"Several users shared a project called {wanted}. Write it as OWNER/{wanted}.")
    return found[0] if found else None


def _full_name(project: Project) -> str:
    return caseless(f"{project.owner}/{project.name}")


def means_a_project(wanted: str | Folder | None) -> bool:
    return wanted.root is not None if isinstance(wanted, Folder) else wanted is not None


def find_project(scope: Scope, wanted: str | Folder | None) -> Project | None:
    if wanted is None:
        return None
    own = [project for project in scope.projects if project.owner == scope.user]
    if isinstance(wanted, Folder):
        return _holding(wanted, own)
    granted = (project for project in scope.projects if project.owner != scope.user)
    # An earlier release could make two whose names differ only in how an accent is written.
    alike = [project for project in own if caseless(project.name) == caseless(wanted)]
    mine = min(alike, key=lambda project: project.name.casefold() != wanted.casefold(), default=None)
    in_full = (project for project in own if _full_name(project) == caseless(wanted))
    return mine or next(in_full, None) or others_project(granted, wanted)


def _holding(folder: Folder, projects: Iterable[Project]) -> Project | None:
    """The project of the nearest mapped folder. A repository is its own, unless a person mapped one above it."""
    by_folder = {
        os.path.normcase(path): project
        for project in projects
        for path in project.folders
        if not is_another_repository(folder, project, path)
    }
    here = PurePath(folder.path)
    above = [str(path) for path in (here, *here.parents)]
    root = folder.root
    if root is not None and root not in above:  # a worktree that lies outside its repository
        above.insert(1, root)
    for position, path in enumerate(above):
        project = by_folder.get(os.path.normcase(path))
        if project and (project.named or root is None or position <= above.index(root)):
            return project
    return None


def following_moves(engine: Engine, scope: Scope, folder: Folder, holding: Project | None) -> Project | None:
    """The project with its repository's place and marks as they are now. The next write saves them."""
    root = str(folder.root)
    if holding and root in holding.folders:
        if set(folder.marks) <= set(holding.marks.get(root, ())):
            return holding
        return engine.fields.project(replace(holding, marks=holding.marks | {root: folder.marks}))
    own = (project for project in scope.projects if project.owner == scope.user)
    # A server cannot see which of its client's folders are gone.
    if holding or not (moved := moved_from(folder, own, sees_folders=not scope.confined)):
        return holding
    project, old = moved
    folders = tuple(root if path == old else path for path in project.folders)
    return engine.fields.project(replace(project, folders=folders, marks=project.marks | {root: folder.marks}))


def draft_project(engine: Engine, scope: Scope, wanted: str | Folder | None) -> Project | None:
    """A project that the first write will save."""
    if isinstance(wanted, Folder) and wanted.root:
        name = unused_name(scope.projects, PurePath(wanted.root).name.removesuffix(".git") or "repository")
        return new_project(engine, scope, name, folder=wanted)
    if isinstance(wanted, str) and caseless(wanted) in map(_full_name, scope.invitations):
        raise BadInput(f"You have not accepted {wanted} yet. See `wellkept project accept`.")
    return new_project(engine, scope, wanted) if isinstance(wanted, str) else None


def new_project(engine: Engine, scope: Scope, name: str, *, folder: Folder | None = None) -> Project:
    """Its id follows from its origin: racing writers agree on it, and erased messages stay erased."""
    root = folder and folder.root
    id = digest(scope.tenant, scope.user, root or name.casefold())
    with engine.store.reading(scope.tenant) as tx:
        # The id may have gone with a project that was renamed, remapped or handed on.
        while (other := tx.projects.get(id)) and not _same_origin(other, scope.user, name, folder):
            id = digest(id)
    project = Project(id=id, owner=scope.user, name=name, named=not root, created_at=engine.now())
    if folder and root:
        project = replace(project, folders=(root,), marks={root: folder.marks} if folder.marks else {})
    return engine.fields.project(project)


def _same_origin(project: Project, owner: str, name: str, folder: Folder | None) -> bool:
    if folder and folder.root:
        same = folder.root in project.folders and not is_another_repository(folder, project, folder.root)
    else:
        same = caseless(project.name) == caseless(name)
    return same and project.owner == owner


def unused_name(projects: Iterable[Project], name: str) -> str:
    taken = {caseless(project.name) for project in projects}
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 3))
    return next(candidate for candidate in (name, *numbered) if caseless(candidate) not in taken)


def project_named_in(query: str, projects: Iterable[Project]) -> Project | None:
    candidates = [project for project in projects if project.named]
    found = names_in(query, (project.name for project in candidates))
    named = [project for project in candidates if project.name in found]
    return named[0] if len(named) == 1 else None
