"""Who is asking, and the parts of the store that they may touch."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from wellkept.core.ids import digest
from wellkept.core.kinds import SHORT_TERM, Access, MemoryScope, Sensitivity
from wellkept.core.records import FileVersion, Memory, Message, Project


class Default(str):
    """A part of an identity that the caller left out. On a server the token's own stands in for it."""


DEFAULT_TENANT, DEFAULT_USER, DEFAULT_ROLE = Default("default"), Default("me"), Default("admin")


@dataclass(frozen=True)
class Folder:
    """A project known by where the caller works."""

    path: str
    root: str | None  # the repository that holds it, or else itself; `None` if it can be no project
    marks: tuple[str, ...] = ()  # digests by which that repository is known wherever it lies


@dataclass(frozen=True)
class Caller:
    """A handle's identity. Every name in it has been through the scrubber."""

    tenant: str
    user: str
    project: str | Folder | None = None
    session: str | None = None
    access: Access = Access.ADMIN
    confined: bool = False  # to its tenant, as a token's bearer is; whoever opened the store itself is not


class Space(NamedTuple):
    """A part of a tenant whose records all have the same readers. Every read names its spaces.

    A person alone: their personal records. With a project: what they keep to themselves in it.
    A project alone: what all its members see. Neither: what the whole tenant sees.
    """

    person: str = ""
    project: str = ""

    @property
    def id(self) -> str:
        return f"{self.person}.{self.project}"

    @classmethod
    def from_id(cls, id: str) -> "Space":
        return cls(*id.split("."))


TENANT_SPACE = Space()


@lru_cache(maxsize=4096)
def person_id(tenant: str, user: str) -> str:
    """Stands for the user wherever a record must outlive their name."""
    return digest(tenant, user)


def space_of(record: Memory | Message | FileVersion) -> Space:
    """History, short-term and sensitive memories stay with their user even in a shared project."""
    project = record.project_id or ""
    if isinstance(record, Memory):
        if record.scope is MemoryScope.TENANT:
            return TENANT_SPACE
        if project and record.sensitivity is Sensitivity.NORMAL and record.type not in SHORT_TERM:
            return Space(project=project)
    return Space(person_id(record.tenant, record.user), project)


def has_chosen(user: str, project: Project) -> bool:
    return user == project.owner or user in project.accepted_by


@dataclass(frozen=True)
class Scope:
    """A caller whose project has been looked up."""

    tenant: str
    user: str
    session: str | None
    access: Access
    project: Project | None
    projects: tuple[Project, ...]  # all that the user owns or has accepted
    confined: bool = False
    invitations: tuple[Project, ...] = ()  # shares that take effect only once the user accepts them
    all_projects: bool = False  # a read that covers every project that the user owns

    @property
    def person(self) -> str:
        return person_id(self.tenant, self.user)

    @property
    def personal(self) -> Space:
        return Space(self.person)

    @property
    def project_spaces(self) -> tuple[Space, ...]:
        return self.spaces_in(self.project) if self.project else ()

    @property
    def history_spaces(self) -> tuple[Space, ...]:
        if self.all_projects:  # what the user said in a shared project is theirs alone
            return (self.personal, *(Space(self.person, project.id) for project in self.projects))
        return (self.personal, *self.project_spaces[:1])

    @property
    def own_spaces(self) -> tuple[Space, ...]:
        """The personal records and the project's."""
        if self.all_projects:
            owned = (project for project in self.projects if project.owner == self.user)
            return (self.personal, *(space for project in owned for space in self.spaces_in(project)))
        return (self.personal, *self.project_spaces)

    @property
    def memory_spaces(self) -> tuple[Space, ...]:
        """What recall draws on: the tenant's facts as well."""
        return (*self.own_spaces, TENANT_SPACE)

    @property
    def may_write(self) -> bool:
        """Whether the user may write to the scope's project, if it has one."""
        return self.project is None or self.grant_in(self.project) in (Access.WRITER, Access.ADMIN)

    def grant_in(self, project: Project) -> Access | None:
        """What the user may do in a project. Its owner may do everything."""
        return Access.ADMIN if project.owner == self.user else project.shared_with.get(self.user)

    def spaces_in(self, project: Project) -> tuple[Space, ...]:
        return (Space(self.person, project.id), Space(project=project.id))

    def sees(self, memory: Memory) -> bool:
        """A temporary memory belongs to its session."""
        if memory.session is None and memory.type not in SHORT_TERM:
            return True
        return memory.session == self.session
