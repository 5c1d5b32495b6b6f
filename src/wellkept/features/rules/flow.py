"""Finding the rules that an action would break. It loads no model."""

from typing import NamedTuple

from wellkept.access.overrides import overrides
from wellkept.core.kinds import MemoryType, Source
from wellkept.core.lifetime import in_force
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.features.rules.bans import Ban, bans_in
from wellkept.features.rules.matching import broken

TOOLS = ("bash", "powershell", "edit", "create", "write")
MAX_RULE_CHARS = 1000  # a longer memory is a note
MAX_REMEMBERED = 20_000  # texts


class Attempt(NamedTuple):
    """What an agent is about to do."""

    tool: str
    action: str  # a command line, or a file's path
    content: str = ""
    branch: str = ""


def broken_rules(engine: Engine, scope: Scope, attempt: Attempt) -> list[Memory]:
    with engine.store.reading(scope.tenant) as tx:
        texts = tx.memories.current_texts(scope.memory_spaces, MAX_RULE_CHARS)
    if not (bans := {id: own for id, text in texts.items() if (own := _bans_in(engine, text))}):
        return []
    if not (ids := broken(bans, *attempt)):
        return []
    with engine.store.reading(scope.tenant) as tx:
        found, now = tx.memories.get(scope.memory_spaces, texts), engine.now()
    usable = [memory for memory in found.values() if scope.sees(memory) and in_force(memory, now)]
    hidden = overrides(engine, scope, usable, may_judge=False)
    return [memory for memory in usable if memory.id in ids and memory.id not in hidden and _binds(memory, scope)]


def _bans_in(engine: Engine, text: str) -> list[Ban]:
    if (bans := engine.bans.get(text)) is None:
        if len(engine.bans) >= MAX_REMEMBERED:
            engine.bans.clear()
        bans = engine.bans[text] = bans_in(text)
    return bans


def _binds(memory: Memory, scope: Scope) -> bool:
    """Only what this user said, imported or vouched for, and has not contradicted since."""
    is_their_word = memory.source in (Source.USER, Source.IMPORT) or memory.confirmed
    return memory.user == scope.user and is_their_word and not memory.disputed and memory.type is not MemoryType.SKILL
