"""Where mem0's `user_id`, `agent_id` and `run_id` lead in a store.

A `user_id` is a user. Each pair of agent and run is one of that user's projects, so that its memories never
replace another's. The project is shared with a stand-in user for the agent and one for the run: their grants
answer a call that names no user, and go when the user is erased.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from wellkept.core.errors import BadInput
from wellkept.core.ids import digest
from wellkept.handle import Handle

NAMES = ("user_id", "agent_id", "run_id")
RESERVED = "mem0:"  # begins the names of the users that stand for no person
PROJECT_KEY = "mem0_project"  # in metadata, since a statement about the user leaves its project
MARK = "mem0_added"  # in the metadata of what came through the adapter, which `reset` erases


def is_mem0s(project: str) -> bool:
    return re.fullmatch("mem0(-([0-9a-f]{16}|none)){2}", project) is not None


@dataclass(frozen=True)
class Entities:
    user: str | None
    agent: str | None
    run: str | None

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        for name in NAMES:
            if not isinstance(given.get(name), str | int | UUID | None):
                raise BadInput(f"{name} must be one string, number or UUID.")
        user, agent, run = (None if given.get(name) is None else str(given[name]).strip() for name in NAMES)
        if "" in (user, agent, run) or not (user or agent or run):
            raise BadInput("Give at least one of user_id, agent_id and run_id, and none that is empty.")
        if user and user.startswith(RESERVED):
            raise BadInput(f"user_id may not start with {RESERVED}")
        return cls(user, agent, run)

    @property
    def stand_ins(self) -> list[str]:
        return [f"{RESERVED}{kind}:{name}" for kind, name in (("agent", self.agent), ("run", self.run)) if name]

    @property
    def project(self) -> str | None:
        return "-".join(["mem0", _tag(self.agent), _tag(self.run)]) if self.stand_ins else None

    @property
    def owner(self) -> str:
        """A stand-in owns nothing: it would find other people's projects under the same name."""
        return self.user or f"{RESERVED}nobody:{self.project}"

    def home(self, mem: Handle) -> Handle:
        """Where to write. An id that cannot name a user is refused before anything is written."""
        for name in self.stand_ins:
            mem.scoped(user=name)
        return mem.scoped(user=self.owner, project=self.project)

    def announce(self, home: Handle) -> None:
        """After a write, which is what makes the project."""
        if self.project and (project := home.current_project()):
            for name in set(self.stand_ins) - set(project.accepted_by):
                home.share_project(project.name, name)
                home.scoped(user=name, project=None).accept_project(f"{project.owner}/{project.name}")

    def handles(self, mem: Handle) -> Iterator[tuple[Handle, str | None]]:
        """A handle on each place that these ids cover, and the name of its project."""
        seeker = mem.scoped(user=self.user or self.stand_ins[0], project=None)
        if not self.stand_ins:
            yield seeker, None
        for project in seeker.projects():
            if self._covers(project.name) and self.user in (None, project.owner):
                yield seeker.scoped(user=project.owner, project=project.name), project.name

    def readers(self, mem: Handle) -> Iterator[tuple[Handle, dict[str, Any]]]:
        """One handle for each user that these ids cover, with the arguments that make `list` and `recall` match."""
        labels = {name: id for name, id in (("agent_id", self.agent), ("run_id", self.run)) if id}
        if self.user and self.agent and self.run:
            yield from ((home, {"metadata": self.narrowing(project)}) for home, project in self.handles(mem))
            return
        for owner in [self.user] if self.user else self._owners(mem):
            yield mem.scoped(user=owner, project=None), {"metadata": labels or None, "all_projects": True}

    def histories(self, mem: Handle) -> Iterator[tuple[Handle, dict[str, Any] | None]]:
        """A handle on each place whose messages these ids cover, with the metadata that tells them from others."""
        for home, project in self.handles(mem):
            if project is None or is_mem0s(project):
                yield home, {PROJECT_KEY: project} if project else None

    def _owners(self, mem: Handle) -> list[str]:
        projects = mem.scoped(user=self.stand_ins[0], project=None).projects()
        return sorted({project.owner for project in projects if self._covers(project.name)})

    def narrowing(self, project: str | None) -> dict[str, Any] | None:
        """The metadata that tells a place's memories from the rest of the user's personal ones."""
        return {PROJECT_KEY: project} if self.stand_ins else None

    def _covers(self, project: str) -> bool:
        return (self.agent is None or project.startswith(f"mem0-{_tag(self.agent)}-")) and (
            self.run is None or project.endswith(f"-{_tag(self.run)}")
        )


def _tag(name: str | None) -> str:
    """Projects' names ignore case, and mem0's ids do not."""
    return digest(name)[:16] if name else "none"
