"""What is remembered where, how full and how old it is, and what waits."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from wellkept.core.config import ContextSettings
from wellkept.core.records import Memory
from wellkept.handle import Handle
from wellkept.prompt.block import NOTES, PROJECT, SEPARATOR, SKILLS, USER, section_of
from wellkept.text.language import is_foreign


@dataclass(frozen=True)
class Section:
    name: str
    memories: int
    characters: int
    budget: int | None
    oldest: datetime | None
    freshness: dict[str, int]


@dataclass(frozen=True)
class Spending:
    """On a language model, in all the user's projects, as far back as the history goes. Tokens are estimates."""

    requests: int
    learned: int
    tokens: int
    tokens_today: int
    daily_tokens: int | None

    def line(self) -> str:
        return (
            f"Distilling: {self.learned:,} learned from {self.requests:,} requests, for about {self.tokens:,} tokens; "
            f"{self.tokens_today:,} today" + (f", of at most {self.daily_tokens:,}." if self.daily_tokens else ".")
        )


@dataclass(frozen=True)
class Insights:
    project: str | None
    sections: list[Section]
    waiting: dict[str, int]
    not_english: int = 0  # of the user's messages in the history, which the judge could not read
    distilling: Spending | None = None

    def lines(self) -> list[str]:
        waits = ", ".join(f"{count} {state}" for state, count in self.waiting.items())
        return [
            f"Project: {self.project or 'none here'}",
            *map(_line, self.sections),
            f"Waiting for `wellkept review`: {waits}." if waits else "Nothing waits for review.",
            *([self.distilling.line()] if self.distilling else []),
            *([_unread_line(self.not_english)] if self.not_english else []),
        ]


def gather(mem: Handle, budgets: ContextSettings, daily_tokens: int | None = None) -> Insights:
    memories, project = mem.list(), mem.current_project()
    limits = {USER: budgets.user_chars, NOTES: budgets.memory_chars, PROJECT: budgets.project_chars, SKILLS: None}
    sections = [_section(name, [m for m in memories if section_of(m) == name], limit) for name, limit in limits.items()]
    waiting = Counter("stale" if memory.status == "current" else str(memory.status) for memory in mem.review())
    not_english = sum(is_foreign(one.text) and not one.distilled for one in mem.history(role="user"))
    return Insights(
        project.name if project else None, sections, dict(waiting), not_english, _spending(mem, daily_tokens)
    )


def _spending(mem: Handle, daily_tokens: int | None) -> Spending | None:
    if not (log := [one for one in mem.distillations(all_projects=True) if one.tokens]):
        return None
    today = datetime.now().astimezone().date()
    tokens_today = sum(one.tokens for one in log if one.at.astimezone().date() == today)
    learned, tokens = sum(len(one.learned) for one in log), sum(one.tokens for one in log)
    return Spending(len(log), learned, tokens, tokens_today, daily_tokens)


def _unread_line(count: int) -> str:
    were = "1 message was" if count == 1 else f"{count} messages were"
    return f"{were} not English and went unread. `wellkept distill` reads any language."


def _section(name: str, memories: list[Memory], budget: int | None) -> Section:
    characters = len(SEPARATOR.join(memory.text for memory in memories))
    oldest = min((memory.stated_at for memory in memories), default=None)
    freshness = Counter(str(memory.freshness) for memory in memories)
    return Section(name.capitalize(), len(memories), characters, budget, oldest, dict(freshness))


def _line(section: Section) -> str:
    if not section.oldest:
        return f"{section.name}: empty"
    ages = ", ".join(f"{count} {state}" for state, count in section.freshness.items())
    usage = "" if section.budget is None else f", {section.characters}/{section.budget} characters"
    if section.budget is not None and section.characters > section.budget:
        usage += " (the rest is left to recall)"
    return f"{section.name}: {section.memories} ({ages}){usage}, oldest from {section.oldest.astimezone():%Y-%m-%d}"
