"""News of the user's own life is personal wherever it is told, though "Sold the boat" does not say whose it was."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from wellkept.core.kinds import TEMPORARY, Kind, MemoryScope, MemoryType, Source
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.models.protocol import Relation
from wellkept.text.names import names_in
from wellkept.write.drafts import Draft, named_projects
from wellkept.write.reconcile import Incoming, Related, is_firm
from wellkept.write.relations import Relations


def with_personal_changes(engine: Engine, scope: Scope, drafts: Sequence[Draft], now: datetime) -> list[Draft]:
    """Make personal each of the project's drafts that surely replaces a fact about the user, and touches nothing there.

    Left in the project, it would hide the old fact there, and every other project would go on being told it.
    """
    changes = [
        Incoming(draft.memory, draft.derived, said.announces_change, said.lead_in)
        for draft in drafts
        if draft.memory and draft.derived and (said := draft.candidate) and said.announces_change
        if not (draft.origin.scope or draft.replaced or draft.origin.source is Source.IMPORT)
        if _may_be_personal(scope, draft.memory)
    ]
    as_personal = [new._replace(memory=_personal(new.memory)) for new in changes]
    replacing = [
        new
        for new, touched in zip(changes, _touched(engine, scope, as_personal, now), strict=True)
        if any(other.comparison.relation is Relation.REPLACES and _is_about_the_user(other.memory) for other in touched)
    ]
    moved = {
        new.memory.id: _personal(new.memory)
        for new, touched in zip(replacing, _touched(engine, scope, replacing, now), strict=True)
        if not touched
    }
    return [
        draft._replace(memory=moved.get(draft.memory.id, draft.memory)) if draft.memory else draft for draft in drafts
    ]


def _may_be_personal(scope: Scope, memory: Memory) -> bool:
    is_lasting_fact = memory.kind is Kind.FACT and memory.type not in TEMPORARY and is_firm(memory)
    is_the_teams = re.search(r"(?i)\b(?:we|our|us|here|this \w+)\b", memory.text)
    is_placed = is_the_teams or names_in(memory.text, named_projects(scope))
    return memory.scope is MemoryScope.PROJECT and is_lasting_fact and not is_placed


def _is_about_the_user(memory: Memory) -> bool:
    """Not a preference or a tool, which may well be another in each project."""
    may_vary = memory.type is not MemoryType.SEMANTIC or any(link.kind == "tool" for link in memory.links or ())
    return not may_vary and re.match(r"(?i)(?:i|im|ive|my)\b", memory.text) is not None


def _personal(memory: Memory) -> Memory:
    return replace(memory, scope=MemoryScope.PERSONAL, owner=memory.user, project=None, project_id=None)


def _touched(engine: Engine, scope: Scope, incoming: Sequence[Incoming], now: datetime) -> list[list[Related]]:
    relations = Relations(engine, scope, incoming, now)
    relations.judge()
    return [relations.foreseen(new.memory) for new in incoming]
