"""Distilling by itself: whether a run is due, on what, and telling the next session of it."""

from datetime import UTC, datetime, timedelta

from wellkept.core.config import Config
from wellkept.core.kinds import Sensitivity, Status
from wellkept.core.records import Memory
from wellkept.handle import Handle
from wellkept.interfaces.hooks.state import HookState

RECENT = timedelta(days=3)  # with `[llm]` alone there is no time of consent; older history waits to be asked for
TOLD_WITHIN = timedelta(days=30)
SHOWN = 100  # characters of a memory


def is_on(agent: str, state: HookState, config: Config) -> bool:
    """Setting `[llm] url` is consent too, unless the user has said no for this agent."""
    consent = state.consent(agent)
    return bool(config.llm.url) if consent is None else consent


def arguments(agent: str, state: HookState) -> list[str]:
    """For a run on what was said since the user agreed."""
    agreed, now = state.consented_at(agent), datetime.now(UTC)
    since = now - RECENT if agreed is None else datetime.fromtimestamp(agreed, UTC)
    return [agent, since.isoformat(), now.isoformat()]


def news(mem: Handle, state: HookState) -> str:
    """One line on what this project's sessions have taught since the user was last told, or nothing."""
    finished = [one for one in mem.distillations(since=datetime.now(UTC) - TOLD_WITHIN) if one.learned]
    if not finished:
        return ""
    project = mem.current_project()
    key = project.id if project else ""
    if not (new := [one for one in finished if str(one.id) > state.last_told(key)]):
        return ""
    state.set_last_told(key, str(new[-1].id))
    stored = mem.lookup([id for one in new for id in one.learned][-1000:])
    learned = [one for one in stored if isinstance(one, Memory) and one.status is Status.CURRENT]
    if not (named := [memory.text for memory in learned if memory.sensitivity is Sensitivity.NORMAL]):
        return ""
    first = named[0] if len(named[0]) <= SHOWN else f"{named[0][:SHOWN]}…"
    return f'learned from earlier sessions: "{first}"' + (f" and {len(learned) - 1} more" if learned[1:] else "")
