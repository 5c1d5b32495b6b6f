"""Results for people. Stored text is shown as text: no markup, no escape codes."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import zip_longest
from textwrap import shorten

from wellkept.core.kinds import Freshness
from wellkept.core.records import Event, Memory, Message, Project
from wellkept.core.results import (
    NEAR_NAMES,
    Check,
    Consolidation,
    Hit,
    Metrics,
    Observed,
    Outcome,
    Receipt,
    Report,
    Session,
)
from wellkept.text.terminal import printable

COLOURS = {
    "green": ("accept", "current", "ok"),
    "yellow": ("confirm", "pending", "conflicted", "disputed", "stale", "aging"),
    "red": ("reject", "invalidated", "missed", "FAILED"),
    "cyan": ("temporary",),
}
_STYLES = {word: colour for colour, words in COLOURS.items() for word in words}
UNWRAPPED = 20  # characters; a wider column wraps, or it would be cropped and crowd out the ids


def say(text: str = "") -> None:
    print(printable(text))


def tell(text: str) -> None:
    """On standard error: it is about the result, not part of it."""
    print(printable(text), file=sys.stderr)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "Nothing.") -> None:
    """A table in a terminal; one plain line a row in a pipe."""
    cells = [[" ".join(printable("" if cell is None else str(cell)).split()) for cell in row] for row in rows]
    if not cells:
        tell(empty)
    elif sys.stdout.isatty():
        _rich_table(columns, cells)
    else:
        widths = [min(32, max(len(row[position]) for row in cells)) for position in range(len(columns))]
        for row in cells:
            print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width).rstrip())


def _rich_table(columns: Sequence[str], cells: list[list[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    used = [position for position in range(len(columns)) if any(row[position] for row in cells)]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(columns))
    for position in used:
        name = columns[position]
        wraps = name != "ref" and any(len(row[position]) > UNWRAPPED for row in cells)
        grid.add_column(name, no_wrap=not wraps, overflow="fold", style="dim" if name == "id" else "")
    for row in cells:
        grid.add_row(*(Text(row[position], _STYLES.get(row[position], "")) for position in used))
    Console().print(grid)


def day(moment: datetime | None) -> str:
    return moment.astimezone().strftime("%Y-%m-%d") if moment else ""


def counted(count: int, noun: str) -> str:
    plural = noun.removesuffix("y") + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def state(memory: Memory) -> str:
    if memory.disputed:
        return "disputed"
    return memory.freshness if memory.status == "current" and memory.freshness is not Freshness.FRESH else memory.status


def outcome(result: Outcome) -> None:
    change = f" ({result.change})" if result.change and result.change != "created" else ""
    say(f"{result.decision}{change}: {result.reason}")
    if result.memory:
        say(f"  {result.memory.id}  {result.memory.attributed}")
    if result.redactions:
        say(f"  {counted(result.redactions, 'secret')} scrubbed")


def observed(result: Observed) -> None:
    scrubbed = f", {counted(result.redactions, 'secret')} scrubbed" if result.redactions else ""
    say(f"Kept as history: {result.id}{scrubbed}" if result.new else "Nothing new to keep.")
    for item in result.outcomes:
        outcome(Outcome(item.decision, item.reason, item.change, item.memory))
    if result.unread:
        tell(result.unread)


def memories(found: Sequence[Memory], empty: str = "No memories.") -> None:
    rows = ((m.id, state(m), m.type, m.project, ("[pinned] " if m.pinned else "") + m.attributed) for m in found)
    table(("id", "state", "type", "project", "text"), rows, empty=empty)


def one_line(memory: Memory) -> None:
    say(f"{state(memory)}{', pinned' if memory.pinned else ''}: {memory.id}  {memory.attributed}")


def details(record: Memory | Metrics | Mapping[str, object]) -> None:
    values = record if isinstance(record, Mapping) else vars(record)
    table(("", ""), ((name, value) for name, value in values.items() if value not in (None, (), {})))


def versions(found: Sequence[Memory]) -> None:
    for memory in found:
        say(f"v{memory.version}  {memory.id}  {memory.status}\n    {memory.attributed}")
        say(f"    {day(memory.stated_at)}, by {memory.user} ({memory.source}). {memory.reason}")
        if memory.evidence != memory.text:
            say(f'    Evidence: "{memory.evidence}"')


def hits(found: Sequence[Hit], *, why: bool, empty: str) -> None:
    rows: list[Sequence[object]] = []
    for hit in found:
        record, text = hit.record, f"{hit.text} [{hit.why}]" if why else hit.text
        if isinstance(record, Memory):
            rows.append((record.id, day(record.stated_at), state(record), text))
        else:
            rows += [_message_row(message, f"… {message.text}") for message in hit.before]
            rows += [_message_row(record, text), *(_message_row(message, f"… {message.text}") for message in hit.after)]
    of_memories = bool(found) and isinstance(found[0].record, Memory)
    table(("id", "date", "state", "text") if of_memories else ("ref", "date", "speaker", "text"), rows, empty=empty)


def messages(found: Sequence[Message]) -> None:
    table(("id", "date", "speaker", "text"), ((m.id, *_message_row(m, m.text)[1:]) for m in found), empty="No history.")


def sessions(found: Sequence[Session]) -> None:
    for session in found:
        name = " ".join((session.name or "no session").split())
        say(f"{session.id}  {day(session.ended_at)}  {name}  ({counted(session.messages, 'message')})")
        for line in (*session.recap, *(f"Learned: {shorten(memory.text, 110)}" for memory in session.learned)):
            say(f"    {line}")
    if not found:
        tell("No sessions.")


def _message_row(message: Message, text: str) -> tuple[str, ...]:
    ref = message.ref if message.ref and len(message.ref) <= 24 else message.id
    return ref, day(message.at), message.speaker or message.role, text


def checks(found: Sequence[Check]) -> None:
    table(("", "place", "detail"), (("ok" if check.ok else "FAILED", check.place, check.detail) for check in found))


def amounts(receipt: Receipt) -> str:
    nouns = {"memories": "memory", "rewritten": "rewritten record", "file_versions": "file version"}
    named = [counted(count, nouns.get(name, name.removesuffix("s"))) for name, count in receipt.counts.items() if count]
    named += [counted(receipt.unquoted, "quotation")] if receipt.unquoted and not named else []
    return ", ".join(named) or "nothing"


def preview(receipt: Receipt) -> str:
    rows = zip_longest(receipt.preview_ids, receipt.preview_projects, receipt.preview)
    lines = [f"  {id} [{project or 'personal'}] {' '.join(text.split())[:110]}" for id, project, text in rows]
    unseen = sum(receipt.counts[name] for name in ("memories", "messages", "files")) - len(lines)
    more = [f"  … and {unseen:,} more. Other users' own records are never shown."] if unseen > 0 else []
    return "\n".join([f"This would erase {amounts(receipt)}.", *lines, *more, *receipt.remaining, *receipt.notes])


def receipt(result: Receipt) -> None:
    is_clean = all(check.ok or check.place == NEAR_NAMES for check in result.checks)
    if is_clean and not any(result.counts.values()) and not result.unquoted:
        return say("\n".join(["Erased nothing, because nothing matched.", *result.remaining]))
    verdict = "Verified" if result.verified else "NOT verified" if is_clean else "NOT verified yet"
    say(f"Erased {amounts(result)}. {verdict} (receipt {result.id}).")
    checks(result.checks)
    for note in (*result.remaining, *result.notes):
        say(note)
    return None


def report(result: Report) -> None:
    if result.formats:
        say(f"Read as: {', '.join(result.formats)}")
    kept = f", kept for {result.history_days:g} days" if result.messages and result.history_days else ""
    say(f"{counted(result.messages, 'message')} added to the history{kept}; {result.known:,} known already.")
    say(
        f"Memories: {result.accepted:,} accepted, {result.held:,} held for review, {result.temporary:,} temporary, "
        f"{result.rejected:,} rejected. {counted(result.scrubbed, 'secret')} scrubbed."
    )
    for text in result.preview:
        say(f"  {shorten(text, 110, placeholder='…')}")
    if result.updated or result.erased:
        say(f"As on the other machine: {result.updated:,} changed, {result.erased:,} erased.")


def to_erase(plan: Report) -> str:
    lines = (f"  {shorten(text, 110, placeholder='…')}" for text in plan.to_erase)
    return "\n".join([f"This erases {counted(plan.erased, 'record')}, as was done where the export was made.", *lines])


def agenda(found: Sequence[Memory]) -> None:
    def when(item: Memory) -> tuple[str, str]:
        if item.kind != "deadline":
            return "", "to do"
        return day(item.deadline), "missed" if item.freshness is Freshness.EXPIRED else state(item)

    rows = ((item.id, *when(item), item.project, item.text) for item in found)
    table(("id", "due", "state", "project", "text"), rows, empty="No open deadlines or tasks.")


def profile(topics: Mapping[str, Sequence[Memory]]) -> None:
    rows = ((topic, memory.id, memory.text) for topic, found in topics.items() for memory in found)
    table(("topic", "id", "text"), rows, empty="Nothing is known about you yet. Try `wellkept interview`.")


def consolidation(result: Consolidation) -> str:
    merges = [f"merge {len(merge.parts)}: {merge.text}" for merge in result.merges]
    return "\n".join([*merges, *(f"archive (stale): {memory.text}" for memory in result.dropped)]) or "Nothing to tidy."


def events(found: Sequence[Event]) -> None:
    rows = ((e.number, e.at.astimezone().strftime("%Y-%m-%d %H:%M:%S"), e.action, e.record, e.code) for e in found)
    table(("number", "time", "action", "record", "code"), rows, empty="No events.")


def metrics(result: Metrics) -> None:
    measures = [(name, "n/a" if value is None else value) for name, value in vars(result).items() if name != "counts"]
    table(
        ("measure", "value"), [*((name.replace("_", " "), value) for name, value in measures), *result.counts.items()]
    )


def projects(found: Sequence[Project], here: Project | None = None) -> None:
    rows = (
        (
            "*" if here and project.id == here.id else "",
            project.name,
            project.owner,
            f"completed {day(project.completed_at)}" if project.completed_at else "active",
            ", ".join(f"{user} ({role})" for user, role in project.shared_with.items()),
            ", ".join(project.folders),
        )
        for project in found
    )
    table(("", "name", "owner", "state", "shared with", "folders"), rows, empty="No projects yet.")
