"""Skills: named procedures, kept as memories so that they are screened, versioned and erased like any other."""

import re
from collections.abc import Iterable

from wellkept.core import limits
from wellkept.core.errors import BadInput, NotFound
from wellkept.core.kinds import Kind, MemoryScope, MemoryType, Source, member
from wellkept.core.lifetime import aged, in_force
from wellkept.core.records import Memory
from wellkept.core.results import Outcome
from wellkept.core.scope import Scope
from wellkept.engine import Engine

NAME = r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*"  # as the Agent Skills format has it; safe as a folder's name
CONFIDENCE, IMPORTANCE = 0.9, 0.6


def by_name(memories: Iterable[Memory]) -> dict[str, Memory]:
    """The skills among them. A project's hides a personal one of the same name, and a newer an older."""
    skills = [each for each in memories if each.type is MemoryType.SKILL and is_name(each.metadata.get("name"))]
    skills.sort(key=lambda each: (each.scope is MemoryScope.PROJECT, each.id))
    return dict(sorted({each.metadata["name"]: each for each in skills}.items()))


def is_name(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(NAME, name) is not None


def listed(engine: Engine, scope: Scope, layer: MemoryScope | None = None) -> dict[str, Memory]:
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        found = tx.memories.current_of_types(scope.own_spaces, [MemoryType.SKILL])
    usable = (each for each in found if in_force(each, now) and layer in (None, each.scope))
    return by_name(aged(each, now, engine.policy) for each in usable)


def named(engine: Engine, scope: Scope, name: str) -> Memory:
    if (skill := listed(engine, scope).get(_checked_name(engine, name))) is None:
        raise NotFound(f"There is no skill called {name}.")
    return skill


def save(
    engine: Engine, scope: Scope, name: str, description: str, steps: str, source: str, layer: str | None
) -> Outcome:
    """A procedure is full of orders and conditions, so it is screened and gated, but not read for its stance."""
    from wellkept.core.statements import Candidate, Stance
    from wellkept.governance.ledger import open_ledger
    from wellkept.intake.drafts import Origin, draft, prepared
    from wellkept.intake.remember import record
    from wellkept.safety.fence import without_injected
    from wellkept.safety.screen import screen

    now, name, where = engine.now(), _checked_name(engine, name), _layer(scope, layer)
    summary, clean = engine.fields.text(description, "The description", limits.NAME_BYTES), engine.fields.text(steps)
    text = without_injected(clean).strip()
    standing = listed(engine, scope, where).get(name)
    origin = Origin(
        source=member(Source, source, "source"),
        at=now,
        session=scope.session,
        threat=screen(summary) or screen(name.replace("-", " ")),
        redactions=summary.redactions + clean.redactions,
        type=MemoryType.SKILL,
        scope=where,
        replaces=standing.id if standing else None,
        metadata=engine.fields.metadata({"name": name, "description": " ".join(summary.split())}),
    )
    candidate = Candidate(text, text, Stance.ASSERTED, MemoryType.SKILL, Kind.FACT, CONFIDENCE, IMPORTANCE)
    drafts = prepared(engine, scope, [draft(engine, scope, candidate if text else None, origin, now)], now)
    with open_ledger(engine, scope, now) as ledger:
        return record(engine, ledger, drafts)[0]


def _layer(scope: Scope, asked: str | None) -> MemoryScope:
    if asked is None:
        return MemoryScope.PROJECT if scope.project else MemoryScope.PERSONAL
    if asked not in (MemoryScope.PERSONAL, MemoryScope.PROJECT):
        raise BadInput("scope must be one of: personal, project.")
    return MemoryScope(asked)


def _checked_name(engine: Engine, name: object) -> str:
    if not is_name(name) or engine.fields.scrub(str(name)) != name:
        raise BadInput("A skill's name is up to 64 small letters, digits and single hyphens, such as cut-a-release.")
    return str(name)
