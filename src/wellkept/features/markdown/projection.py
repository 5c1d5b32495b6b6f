"""Memories as Markdown files, within their budgets."""

from collections.abc import Iterable, Mapping, Sequence

from wellkept.core.kinds import TEMPORARY, Kind, MemoryType, Sensitivity, Status
from wellkept.core.lifetime import in_force
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.features import skills
from wellkept.features.markdown.folder import MEMORY_FILE, USER_FILE, MarkdownFolder, skill_file
from wellkept.formats import skill_markdown
from wellkept.formats.memory_markdown import SEPARATOR, Entry, render, size
from wellkept.prompt import block
from wellkept.storage.store import Transaction

SHORTEST_ENTRY = 10  # characters, with its separator


def write(engine: Engine, tx: Transaction, folder: MarkdownFolder, left: Mapping[str, Sequence[str]]) -> None:
    """`left` is what was typed into each file and could not be taken in. It stays there, scrubbed."""
    memories = _showable(engine, _candidates(engine, tx, folder))
    for name, candidates in _by_file(memories).items():
        chosen = _within(candidates, _budget(engine, folder, name))
        entries = [_entry(engine, memory) for memory in chosen]
        folder.shown |= {folder.digest(memory.attributed): memory.id for memory in chosen}
        folder.add_revision(name, size(entries), [folder.digest(memory.attributed) for memory in chosen])
        top, typed = header(engine, folder, name, size(entries)), map(Entry, left.get(name, ()))
        folder.write(name, render(top, [*entries, *typed], overflows=len(chosen) < len(candidates)))
    texts: dict[str, str | None] = {name: None for name in {*folder.names(), *folder.written} if "/" in name}
    for name, skill in skills.by_name(memories).items():
        description = str(skill.metadata.get("description", ""))
        folder.shown[folder.digest(description, skill.text)] = skill.id
        texts[skill_file(name)] = skill_markdown.render(name, description, skill.text)
    for name, text in texts.items():
        folder.write(name, left[name][0] if name in left else text)


def make_room(engine: Engine, scope: Scope, folder: MarkdownFolder) -> list[str]:
    """Consolidate if a file is past its budget, and say what that did and what is still left to recall."""
    from wellkept.lifecycle.consolidation import consolidate

    notes = []
    if _overflow(engine, scope, folder) and (done := consolidate(engine, scope, dry_run=False)).id:
        notes.append(f"Consolidation {done.id} made {len(done.merges)} merges and archived {len(done.dropped)} stale.")
    left = _overflow(engine, scope, folder)
    return [*notes, *(f"{name} is full: {count} more are left to recall." for name, count in left.items())]


def header(engine: Engine, folder: MarkdownFolder, name: str, used: int) -> str:
    section = block.USER if name == USER_FILE else block.PROJECT if folder.project else block.NOTES
    return block.usage_header(block.TITLES[section], used, _budget(engine, folder, name))


def _overflow(engine: Engine, scope: Scope, folder: MarkdownFolder) -> dict[str, int]:
    with engine.store.reading(scope.tenant) as tx:
        files = _by_file(_showable(engine, tx.memories.page(folder.spaces, [Status.CURRENT])))
    left = {
        name: len(memories) - len(_within(memories, _budget(engine, folder, name))) for name, memories in files.items()
    }
    return {name: count for name, count in left.items() if count}


def _candidates(engine: Engine, tx: Transaction, folder: MarkdownFolder) -> Iterable[Memory]:
    """More than the files can hold, but not all of a large store: the write lock is held meanwhile."""
    typed = tx.memories.current_of_types(folder.spaces, [MemoryType.PREFERENCE, MemoryType.SKILL, *TEMPORARY])
    most = len(typed) + _budget(engine, folder, MEMORY_FILE) // SHORTEST_ENTRY + 1
    leading = tx.memories.leading(folder.spaces, engine.now(), most)
    return {memory.id: memory for memory in (*typed, *tx.memories.pinned(folder.spaces), *leading)}.values()


def _showable(engine: Engine, memories: Iterable[Memory]) -> list[Memory]:
    now = engine.now()
    return [
        memory
        for memory in memories
        if in_force(memory, now) and memory.type not in TEMPORARY and memory.sensitivity is Sensitivity.NORMAL
    ]


def _by_file(memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    facts = [memory for memory in memories if block.section_of(memory) != block.SKILLS]
    return {
        USER_FILE: [fact for fact in facts if fact.type is MemoryType.PREFERENCE],
        MEMORY_FILE: [fact for fact in facts if fact.type is not MemoryType.PREFERENCE],
    }


def _budget(engine: Engine, folder: MarkdownFolder, name: str) -> int:
    budgets = engine.config.context
    if name == USER_FILE:
        return int(budgets.user_chars)
    return int(budgets.project_chars if folder.project else budgets.memory_chars)


def _within(memories: Sequence[Memory], budget: int) -> list[Memory]:
    """Those that matter most, in the order in which they were first stored."""
    chosen, room = [], budget + len(SEPARATOR)
    for memory in sorted(
        memories, key=lambda m: (m.pinned, m.kind is Kind.RULE, m.importance, m.validated_at), reverse=True
    ):
        if (cost := len(memory.attributed) + len(SEPARATOR)) <= room:
            room -= cost
            chosen.append(memory)
    return sorted(chosen, key=lambda memory: memory.chain)


def _entry(engine: Engine, memory: Memory) -> Entry:
    last = max(memory.validated_at, memory.used_at or memory.validated_at)
    return Entry(memory.attributed, engine.local(memory.stated_at).date(), engine.local(last).date())
