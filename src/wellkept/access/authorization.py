"""Who may do what, and to which project."""

import re
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from typing import NoReturn

from wellkept.access.lookup import draft_project, find_project, following_moves, means_a_project, project_named_in
from wellkept.core.errors import BadInput, Denied, NotFound, Unavailable
from wellkept.core.kinds import Access
from wellkept.core.records import Memory, Project
from wellkept.core.scope import Caller, Folder, Scope, Space, has_chosen, person_id
from wellkept.engine import Engine
from wellkept.storage.store import Transaction
from wellkept.storage.tables.events import Entry


class Action(StrEnum):
    READ = "read"
    CREATE = "create"
    UPDATE = "update"
    DELETE = "delete"
    EXPORT = "export"
    ADMINISTER = "administer"  # other users' records, and the store as a whole


ALLOWED = {
    Access.READER: {Action.READ},
    Access.WRITER: set(Action) - {Action.ADMINISTER},
    Access.ADMIN: set(Action),
}
_ID = re.compile(r"[a-z][0-9a-z]{15}")


def authorize(engine: Engine, caller: Caller, action: Action) -> Scope:
    """Return the caller's scope, if their role allows the action."""
    with engine.store.reading(caller.tenant) as tx:
        granted = tx.projects.of(person_id(caller.tenant, caller.user))
    projects = tuple(project for project in granted if has_chosen(caller.user, project))
    invitations = tuple(project for project in granted if not has_chosen(caller.user, project))
    scope = Scope(
        caller.tenant, caller.user, caller.session, caller.access, None, projects, caller.confined, invitations
    )
    require(engine, scope, action)
    project = find_project(scope, caller.project)
    if isinstance(caller.project, Folder) and caller.project.marks:
        project = following_moves(engine, scope, caller.project, project)
    if project is None and action is Action.CREATE:
        project = draft_project(engine, scope, caller.project)
    return replace(scope, project=project)


def with_project_named_in(query: str | None, scope: Scope, caller: Caller) -> Scope:
    """Let a query choose one of the user's projects, if the caller has chosen none."""
    if not query or scope.project or scope.all_projects or means_a_project(caller.project):
        return scope
    return replace(scope, project=project_named_in(query, scope.projects))


def require(engine: Engine, scope: Scope, action: Action) -> None:
    if action not in ALLOWED[scope.access]:
        refuse(engine, scope, action, f"The role {scope.access} may not {action}.")


def refuse(engine: Engine, scope: Scope, action: Action, reason: str) -> NoReturn:
    """Audit a refusal, and raise it. Call it outside a write, whose rollback would take the event."""
    with suppress(Unavailable), engine.store.writing(scope.tenant, ()) as tx:
        tx.events.append(scope.person, [Entry(engine.now(), "denied", None, action)])
    raise Denied(reason)


def require_writable(engine: Engine, scope: Scope, action: Action) -> None:
    if not scope.may_write:
        refuse(engine, scope, action, "This project was shared with you for reading only.")


def own_project(engine: Engine, scope: Scope, name: object) -> Project:
    project = project_called(engine, scope, name)
    if project.owner != scope.user:
        refuse(engine, scope, Action.UPDATE, "Only the project's owner may do that.")
    return project


def project_called(engine: Engine, scope: Scope, name: object) -> Project:
    wanted = engine.fields.identifier(name, "project")
    if (project := find_project(scope, wanted)) is None:
        raise NotFound(f"You have no project called {wanted}.")
    return project


def visible_memory(tx: Transaction, scope: Scope, id: object) -> Memory:
    memory = tx.memories.get(scope.memory_spaces, [checked_id(id)]).get(str(id))
    if memory is None or not scope.sees(memory):
        raise no_such("memory")
    return memory


def checked_id(id: object) -> str:
    if not isinstance(id, str):
        raise BadInput(f"An id must be a string, not {type(id).__name__}.")
    return id if _ID.fullmatch(id) else "-"


def no_such(what: str) -> NotFound:
    return NotFound(f"There is no {what} with that id here. If it belongs to a project, name the project.")


def all_spaces(scope: Scope) -> list[Space]:
    """The user's personal space, and what they can see of each of their projects."""
    return [scope.personal, *(space for project in scope.projects for space in scope.spaces_in(project))]


def spaces_left(tx: Transaction, scope: Scope) -> list[Space]:
    """What the user kept to themselves in projects that are no longer shared with them. It is still theirs."""
    current = {"", *(project.id for project in scope.projects)}
    return [space for space in tx.spaces() if space.person == scope.person and space.project not in current]


def projects_left(tx: Transaction, scope: Scope) -> list[Project]:
    return [project for space in spaces_left(tx, scope) if (project := tx.projects.get(space.project))]


def held_spaces(tx: Transaction, scope: Scope) -> list[Space]:
    """Everywhere that the user can export and erase from."""
    return [*all_spaces(scope), *spaces_left(tx, scope)]
