"""Skills: named procedures, kept as memories so that they are screened, versioned and erased like any other."""

import re
from collections.abc import Iterable
from dataclasses import replace

from wellkept.core import limits
from wellkept.core.errors import BadInput, NotFound
from wellkept.core.kinds import MemoryScope, MemoryType
from wellkept.core.lifetime import aged, in_force
from wellkept.core.options import RememberOptions
from wellkept.core.records import Memory
from wellkept.core.results import Outcome
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.write.flow import write
from wellkept.write.requests import IncomingStatement
from wellkept.write.scrub import checked_layer

NAME = r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*"  # as the Agent Skills format has it; safe as a folder's name


def by_name(memories: Iterable[Memory]) -> dict[str, Memory]:
    """The skills among them. A project's hides a personal one of the same name, and a newer an older."""
    skills = [memory for memory in memories if memory.type is MemoryType.SKILL and is_name(memory.metadata.get("name"))]
    skills.sort(key=lambda skill: (skill.scope is MemoryScope.PROJECT, skill.id))
    return dict(sorted({skill.metadata["name"]: skill for skill in skills}.items()))


def is_name(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(NAME, name) is not None


def listed(engine: Engine, scope: Scope, layer: MemoryScope | None = None) -> dict[str, Memory]:
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        found = tx.memories.current_of_types(scope.own_spaces, [MemoryType.SKILL])
    usable = (skill for skill in found if in_force(skill, now) and layer in (None, skill.scope))
    return by_name(aged(skill, now, engine.policy) for skill in usable)


def named(engine: Engine, scope: Scope, name: str) -> Memory:
    if (skill := listed(engine, scope).get(_checked_name(engine, name))) is None:
        raise NotFound(f"There is no skill called {name}.")
    return skill


def save(
    engine: Engine, scope: Scope, name: str, description: str, steps: str, source: str, layer: str | None
) -> Outcome:
    """Keep a procedure. Being full of orders and conditions, it is screened and gated but not read for its stance."""
    name = _checked_name(engine, name)
    where = checked_layer(layer) or (MemoryScope.PROJECT if scope.project else MemoryScope.PERSONAL)
    summary = engine.fields.text(description, "The description", limits.NAME_BYTES)
    standing = listed(engine, scope, where).get(name)
    options = RememberOptions(
        source=source,
        type=MemoryType.SKILL,
        scope=where,
        replaces=standing.id if standing else None,
        metadata={"name": name, "description": " ".join(summary.split())},
    )
    request = IncomingStatement(steps, options, verbatim=True, labels=(summary, name.replace("-", " ")))
    (outcome,) = write(engine, scope, [request])[0].observed.outcomes
    return replace(outcome, redactions=outcome.redactions + summary.redactions)


def _checked_name(engine: Engine, name: object) -> str:
    if not is_name(name) or engine.fields.scrub(str(name)) != name:
        raise BadInput("A skill's name is up to 64 small letters, digits and single hyphens, such as cut-a-release.")
    return str(name)
