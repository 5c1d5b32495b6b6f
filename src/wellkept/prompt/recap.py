"""Where the work left off, from the last sessions: their summaries if they were distilled, or else extracts."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from wellkept.core.kinds import SPOKEN, MemoryType, Role, Sensitivity
from wellkept.core.lifetime import in_force
from wellkept.core.records import Memory, Message
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.marks.backlog import mark_in_passing
from wellkept.prompt.block import Addition, attribution
from wellkept.prompt.fence import fence
from wellkept.prompt.quoting import learned_from, listing, on_one_line, replacement_note
from wellkept.prompt.visibility import Use, may_show
from wellkept.shell.commands import programs
from wellkept.shell.tool_calls import ToolCall, tool_call

HEADING = "RECAP (what was said and done then, which may not be true now):"
MESSAGES = 1500  # the latest, from which the sessions are chosen
SUMMARY_CHARACTERS = 700
REQUEST_WORDS = 3  # a shorter turn, such as "go on" or "Done.", says nothing of the work


class Size(NamedTuple):
    sessions: int
    requests: int  # of each session
    characters: int  # of one quotation
    listed: int  # files, failures or tasks


SHORT, FULL = Size(1, 2, 200, 5), Size(4, 4, 320, 10)


def recap(
    engine: Engine,
    scope: Scope,
    room: int,
    size: Size = FULL,
    *,
    during: tuple[datetime, datetime] | None = None,
    outside: str | None = None,
    seen: Collection[str] = (),
) -> Addition:
    """The latest sessions first, leaving out the session `outside`, in at most `room` characters."""
    now = engine.now()
    mark_in_passing(engine, scope)
    with engine.store.reading(scope.tenant) as tx:
        sessions = tx.messages.last_sessions(scope.history_spaces[-1], size.sessions + 1, MESSAGES, during)
        tasks = tx.memories.current_of_types(scope.project_spaces or (scope.personal,), [MemoryType.TASK])
    sessions = [[message for message in session if message.expires_at > now] for session in sessions]
    every_call = [tool_call(message) for session in sessions for message in session if message.role is Role.TOOL]
    past = [session for session in sessions if session and (outside is None or session[0].session != outside)]
    parts = [_session(engine, scope, session, every_call, size) for session in past[: size.sessions]]
    # Like a handoff, it passes on the tasks of other sessions.
    open_tasks = [task for task in tasks if in_force(task, now) and task.id not in seen]
    parts.insert(1, _tasks(open_tasks, size))
    lines: list[str] = []
    ids: dict[str, str] = {}
    room -= len(HEADING)
    for part in parts:
        for line, id in part if len(part) > 1 and len(part[0][0]) + len(part[1][0]) + 2 <= room else ():
            if len(line) < room:
                room -= len(line) + 1
                lines.append(line)
                ids |= {id: "it tells where the work left off"} if id else {}
    return Addition("\n".join([HEADING, *lines]) if lines else "", ids)


def fenced_recap(engine: Engine, scope: Scope, budget: int) -> str:
    text = recap(engine, scope, budget - len(fence(""))).text
    return fence(text) if text else ""


def lines_of(engine: Engine, scope: Scope, messages: Sequence[Message]) -> list[str]:
    """One session's recap, without its heading."""
    calls = [tool_call(message) for message in messages if message.role is Role.TOOL]
    return [line.removeprefix("- ") for line, _ in _session(engine, scope, messages, calls, FULL)[1:]]


def _session(
    engine: Engine, scope: Scope, messages: Sequence[Message], every_call: Sequence[ToolCall], size: Size
) -> list[tuple[str, str | None]]:
    """Its heading and lines, each with the id of the message that it quotes."""
    said = [message for message in messages if message.role in SPOKEN]
    shown = [message for message in messages if may_show(message, Use.UNASKED)]
    summaries = [message for message in shown if message.is_summary]
    usable = [one for one in shown if one.role in SPOKEN and not any(summary.covers(one.id) for summary in summaries)]
    learned = learned_from(engine, scope, {message.id for message in usable})
    requests = [one for one in usable if one.role is Role.USER and len(one.text.split()) >= REQUEST_WORDS]
    asked = list({one.text: one for one in (*requests[:1], *requests[1:][1 - size.requests :])}.values())
    replies = [one for one in usable if one.role is Role.ASSISTANT]
    calls = [tool_call(message) for message in shown if message.role is Role.TOOL]
    edited = list(dict.fromkeys(path for call in reversed(calls) for path in call.edited))
    failing = _still_failing(calls, every_call)

    def quoted(title: str, message: Message, words: str, most: int = size.characters) -> list[tuple[str, str | None]]:
        line = on_one_line(words, most)
        if any(engine.judge.screen([words[: 2 * most], line])):
            return []
        return [(f'- {title}: "{line}"{replacement_note(learned.get(message.id, ()))}', message.id)]

    lines: list[tuple[str, str | None]] = [(f"Session of {engine.local(messages[-1].at):%A %Y-%m-%d, %H:%M}:", None)]
    for message in summaries:
        lines += quoted("Summary by a language model", message, message.text, SUMMARY_CHARACTERS)
    for message in asked:
        is_unanswered = bool(replies) and message is said[-1]
        lines += quoted("Asked, with no reply" if is_unanswered else "Asked", message, message.text)
    telling = [one for one in replies if len(one.text.split()) >= REQUEST_WORDS]
    for message in {one.id: one for one in (*telling[-1:], *replies[-1:])}.values():
        title = "Last reply" if message is replies[-1] else "Earlier reply"
        lines += quoted(title, message, _gist(message.text, size.characters))
    for title, items in (("Files changed", edited), ("Still failing", [f"`{command}`" for command in failing])):
        line = listing(engine, title, items[: size.listed], len(items), 100)
        lines += [(f"- {line}", None)] if line else []
    return _without_orders_across_lines(engine, lines)


def _without_orders_across_lines(engine: Engine, lines: list[tuple[str, str | None]]) -> list[tuple[str, str | None]]:
    """Each line has passed the screen alone, but is read after the one before it."""
    kept = lines[:2]
    for line in lines[2:]:
        kept += [] if engine.judge.screen([f"{kept[-1][0]}\n{line[0]}"])[0] else [line]
    return kept


def _still_failing(calls: Sequence[ToolCall], every_call: Sequence[ToolCall]) -> list[str]:
    failed = {call.command: call for call in calls if call.error and programs(call.command)}
    unsettled = (
        call
        for call in failed.values()
        if not any(later.at >= call.at and later.settles(call) for later in every_call if later.command)
    )
    return list({programs(call.command)[-1]: call.command for call in unsettled}.values())


def _tasks(tasks: Sequence[Memory], size: Size) -> list[tuple[str, str | None]]:
    latest = [task for task in tasks if task.sensitivity is Sensitivity.NORMAL][-size.listed :]
    lines = ((f"- {on_one_line(task.text, size.characters)}{attribution(task)}", task.id) for task in latest)
    return [("Open tasks:", None), *lines]


def _gist(reply: str, most: int) -> str:
    """A long reply's start, which says what was done, and its last paragraph, which says what is left."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", " ", reply).strip()
    start, _, end = prose.rpartition("\n\n")
    if len(prose) <= most or not start:
        return prose
    return f"{on_one_line(start, max(most // 2, most - len(end) - 4)).removesuffix(' …')} … {end}"
