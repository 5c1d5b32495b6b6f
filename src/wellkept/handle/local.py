"""The handle on a folder or on PostgreSQL, which runs operations in this process."""

from __future__ import annotations

from dataclasses import replace
from types import EllipsisType
from typing import Any

from wellkept.access.authorization import Action, authorize, refuse
from wellkept.access.spelling import tenant_named, user_named
from wellkept.core.kinds import Access, member
from wellkept.core.scope import Caller, Scope
from wellkept.engine import Engine
from wellkept.handle.arguments import Path, checked_project
from wellkept.handle.base import Handle
from wellkept.handle.call import begin
from wellkept.handle.operation import Operation


class LocalHandle(Handle):
    def __init__(self, engine: Engine, caller: Caller) -> None:
        self._engine = engine
        self._caller = caller

    def close(self) -> None:
        self._engine.close()

    def scoped(
        self,
        *,
        tenant: str | EllipsisType = ...,
        user: str | EllipsisType = ...,
        project: Path | EllipsisType | None = ...,
        session: str | EllipsisType | None = ...,
        role: str | EllipsisType = ...,
    ) -> LocalHandle:
        fields, caller = self._engine.fields, self._caller
        if session is ...:
            session = caller.session
        tenant = caller.tenant if tenant is ... else tenant_named(self._engine, tenant)
        changed = replace(
            caller,
            tenant=tenant,
            user=caller.user if user is ... else user_named(self._engine, tenant, user),
            project=caller.project if project is ... else checked_project(self._engine, project),
            session=None if session is None else fields.identifier(session, "session"),
            access=caller.access if role is ... else member(Access, role, "role"),
        )
        keeps_identity = (changed.tenant, changed.user) == (caller.tenant, caller.user)
        narrows_role = changed.access in (caller.access, Access.READER)
        if caller.access is not Access.ADMIN and not (keeps_identity and narrows_role):
            self._authorize(Action.ADMINISTER)
        return LocalHandle(self._engine, changed)

    def _run(self, operation: Operation[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        chores = operation.chores and not kwargs.get("dry_run")
        call = begin(self._engine, self._caller, operation.action, chores=chores)
        if operation.local_only and call.scope.confined:
            refuse(self._engine, call.scope, operation.action, operation.local_only)
        if kwargs.get("all_projects"):
            call = call._replace(scope=replace(call.scope, project=None, all_projects=True))
        return operation.body(self, call, *args, **kwargs)

    def _authorize(self, action: Action) -> Scope:
        return authorize(self._engine, self._caller, action)
