"""A briefing for whoever takes over. It is made when asked for, and never stored."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from wellkept.agenda.listing import due_soon
from wellkept.core.kinds import SHORT_TERM, Freshness, Kind, MemoryScope, MemoryType, Role, Sensitivity, Status
from wellkept.core.lifetime import aged, in_force, is_missed
from wellkept.core.records import Memory
from wellkept.core.scope import Scope, space_of
from wellkept.engine import Engine
from wellkept.prompt.block import entry
from wellkept.prompt.fence import defuse
from wellkept.prompt.recap import recap
from wellkept.retrieve.disputes import challengers

HEADINGS = ("Decisions", "Requirements", "Open tasks", "Deadlines", "Disputes", "Events", "Other facts")
ACTIVE_WITHIN = timedelta(days=90)
RECAP_CHARACTERS = 4000


def handoff(engine: Engine, scope: Scope) -> str:
    """The project's memories in Markdown; with no project, the personal ones. Never the sensitive ones."""
    now, spaces = engine.now(), scope.project_spaces or (scope.personal,)
    with engine.store.reading(scope.tenant) as tx:
        current = tx.memories.page(spaces, [Status.CURRENT])
    sections: dict[str, list[Memory]] = {heading: [] for heading in HEADINGS}
    for memory in current:
        if in_force(memory, now) and memory.sensitivity is Sensitivity.NORMAL and memory.type not in SHORT_TERM:
            sections[_heading(memory)].append(aged(memory, now, engine.policy))
    # While work goes on, what nobody has changed still holds. Each line has its date.
    if scope.project and not scope.project.completed_at and _is_active(engine, scope, current):
        sections = {
            name: [replace(one, freshness=Freshness.FRESH) for one in found] for name, found in sections.items()
        }
    sections["Deadlines"] += [one for one in due_soon(engine, scope) if is_missed(one, now) and space_of(one) in spaces]
    sections["Deadlines"].sort(key=lambda memory: memory.deadline or now)
    against = challengers(engine, scope, sections["Disputes"], now)
    lines = [f"# Handoff: {defuse(scope.project.name)}" if scope.project else "# Handoff"]
    for heading, memories in sections.items():
        if memories:
            lines += [
                "",
                f"## {heading}",
                *(_line(engine, memory, now, against.get(memory.id, ())) for memory in memories),
            ]
    listed = [task.id for task in sections["Open tasks"]]
    if left_off := recap(engine, scope, RECAP_CHARACTERS, seen=listed).text.split("\n")[1:]:
        lines += ["", "## Where the work left off", *left_off]
    return "\n".join(lines if len(lines) > 1 else [*lines, "", "Nothing is remembered here yet."]) + "\n"


def _is_active(engine: Engine, scope: Scope, memories: Sequence[Memory]) -> bool:
    with engine.store.reading(scope.tenant) as tx:
        said = tx.messages.latest(scope.history_spaces[-1], [Role.USER], 1)
    times = [*(message.at for message in said), *(memory.validated_at for memory in memories)]
    return any(engine.now() - time <= ACTIVE_WITHIN for time in times)


def _heading(memory: Memory) -> str:
    if memory.disputed:
        return "Disputes"
    if memory.type is MemoryType.TASK:
        return "Open tasks"
    by_kind = {Kind.DECISION: "Decisions", Kind.RULE: "Requirements", Kind.DEADLINE: "Deadlines"}
    return by_kind.get(memory.kind, "Events" if memory.type is MemoryType.EPISODIC else "Other facts")


def _line(engine: Engine, memory: Memory, now: datetime, disputed_by: tuple[Memory, ...]) -> str:
    by = f"{defuse(memory.user)}, " if memory.scope is MemoryScope.PROJECT and memory.user != memory.owner else ""
    return f"- {' '.join(entry(memory, now, disputed_by).split())} ({by}{engine.local(memory.stated_at):%Y-%m-%d})"
