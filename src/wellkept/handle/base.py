"""The types that all handles share."""

from __future__ import annotations

from abc import abstractmethod
from types import EllipsisType
from typing import Any, Self

from wellkept.handle.admin import Admin
from wellkept.handle.arguments import Path
from wellkept.handle.browsing import Browsing
from wellkept.handle.distilling import Distilling
from wellkept.handle.erasure import Erasure
from wellkept.handle.files import Files
from wellkept.handle.lifecycle import Lifecycle
from wellkept.handle.operation import Operation, Runner
from wellkept.handle.projects import Projects
from wellkept.handle.retrieval import Retrieval
from wellkept.handle.skills import Skills
from wellkept.handle.tenant import Tenant
from wellkept.handle.writing import Writing


class Operations(
    Writing, Distilling, Retrieval, Browsing, Lifecycle, Erasure, Projects, Skills, Files, Tenant, Admin, Runner
):
    """Every public operation. The local, remote and async handles differ only in how they run one."""


OPERATIONS: dict[str, Operation[..., Any]] = {
    name: value for area in Operations.__bases__ for name, value in vars(area).items() if isinstance(value, Operation)
}


class Handle(Operations):
    """A store, as one user sees it. Safe to share between threads."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None:
        """Close the store, for every handle on it."""

    @abstractmethod
    def scoped(
        self,
        *,
        tenant: str | EllipsisType = ...,
        user: str | EllipsisType = ...,
        project: Path | EllipsisType | None = ...,
        session: str | EllipsisType | None = ...,
        role: str | EllipsisType = ...,
    ) -> Handle:
        """Make another handle on the same store. What is left out is kept; only an admin may change identity or role.

        Args:
            tenant: The organisation.
            user: Whose records the handle reads and writes.
            project: A name, a `pathlib.Path` for the project that a folder belongs to, or `None`.
            session: The conversation, or `None`.
            role: `reader`, `writer` or `admin`.
        """
