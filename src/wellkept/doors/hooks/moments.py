"""What a hook does at each moment of a session."""

from collections.abc import Callable, Sequence
from pathlib import Path

from wellkept.core import limits
from wellkept.core.config import Config
from wellkept.core.errors import BadInput, Unavailable, WellkeptError
from wellkept.core.kinds import Change, Decision
from wellkept.core.results import Outcome
from wellkept.doors.hooks import clients
from wellkept.doors.hooks.clients import Event
from wellkept.doors.hooks.state import AGAIN, HookState
from wellkept.handle import Handle
from wellkept.safety.scrubber import Scrubber

SCRUBBED_CHARACTERS = 512 * 1024  # of a longer text only the start is looked at, and kept from
TOOL_INPUT_BYTES = 500
CUT = "\n[…]\n"


class Turn:
    """One event's work. What it has to say is left in `context` and `notices`, even if a later step fails."""

    def __init__(
        self, mem: Handle, agent: str, event: Event, config: Config, store: Path | str, log: Callable[[Exception], None]
    ) -> None:
        self._mem, self._agent, self._event, self._config, self._store = mem, agent, event, config, store
        self._state, self._log = HookState(store), log
        self._client = clients.CLIENTS[agent]
        self.context = ""
        self.notices: list[str] = []

    def take(self) -> None:
        {
            clients.START: self._start,
            clients.PROMPT: self._prompt,
            clients.TOOL: self._tool,
            clients.REPLY: self._reply,
            clients.COMPACTED: self._compacted,
            clients.MAYBE_COMPACTED: self._maybe_compacted,
            clients.END: self._end,
        }[self._event.moment]()

    def _start(self) -> None:
        self._attempt(self._sync)
        self._state.set_seen(self._event.session, self._inject(None, []))

    def _prompt(self) -> None:
        prompt, seen = self._fit(self._event.text, limits.TEXT_BYTES), self._state.seen(self._event.session)
        said: list[Outcome] = []
        if prompt:
            self._attempt(lambda: said.extend(self._keep(prompt, "user")))
            self.notices += _told(said)
        if AGAIN in seen:
            seen = self._inject(None, [])
        stated = [each.memory.id for each in said if each.memory and each.decision is not Decision.CONFIRM]
        added = self._inject(prompt, [*seen, *stated]) if prompt else []
        self._state.set_seen(self._event.session, [*seen, *stated, *(added if self._client.keeps_context else ())])

    def _tool(self) -> None:
        event = self._event
        if isinstance(self._store, Path) and str(self._store / "markdown") in event.tool_input:
            return
        room = min(int(self._config.hooks.tool_output_chars), limits.TEXT_BYTES - 2 * TOOL_INPUT_BYTES)
        parts = (self._fit(event.tool_input, TOOL_INPUT_BYTES), self._fit(event.text, room))
        self._keep("\n".join(filter(None, parts)), "tool", self._fit(event.tool, 200) or None)

    def _reply(self) -> None:
        self._keep(self._fit(self._event.text, limits.TEXT_BYTES), "assistant")
        self._sync()

    def _compacted(self) -> None:
        self._state.set_seen(self._event.session, [AGAIN])

    def _maybe_compacted(self) -> None:
        """Nothing is sure to be in the session still, but the whole opening would be too much on every turn."""
        self._state.set_seen(self._event.session, [AGAIN] if AGAIN in self._state.seen(self._event.session) else [])

    def _end(self) -> None:
        if self._event.session:
            self._state.end(self._event.session)
            self._mem.end_session()

    def _attempt(self, write: Callable[[], None]) -> None:
        """A store that cannot be written can still be read."""
        try:
            write()
        except (WellkeptError, OSError) as error:
            if isinstance(error, Unavailable) and not isinstance(self._store, Path):
                raise  # a server that is down would be waited for twice
            self._log(error)

    def _keep(self, text: str, role: str, speaker: str | None = None) -> list[Outcome]:
        if not text or self._state.paused:
            return []
        return self._mem.observe(text, role=role, speaker=speaker, metadata={"agent": self._agent}).outcomes

    def _sync(self) -> None:
        try:
            if isinstance(self._store, Path):
                self.notices += self._mem.sync_markdown()["notes"]
        except BadInput as error:  # only the user can mend their file
            self.notices.append(str(error))

    def _inject(self, query: str | None, seen: list[str]) -> list[str]:
        budget = min(int(self._config.context.budget), self._client.most_context - len(self.context))
        block = self._mem.context_with_ids(query, budget=budget, exclude=seen)
        self.context = "\n".join(filter(None, [self.context, block["text"]]))
        return list(block["ids"])

    def _fit(self, text: str, most: int) -> str:
        """At most `most` bytes. It is scrubbed first, since a cut could leave half a secret that no rule knows."""
        if len(text.encode(errors="replace")) <= most:
            return text.strip()
        from wellkept.safety.fence import without_injected
        from wellkept.safety.fields import Fields

        clean = Fields(Scrubber(self._config.scrub)).scrub(text[:SCRUBBED_CHARACTERS])
        data = without_injected(clean).encode()
        if len(text) > SCRUBBED_CHARACTERS:
            return data[: min(most, len(data) // 2)].decode(errors="ignore").strip()
        if len(data) > most:
            half = max(most - len(CUT.encode()), 0) // 2
            data = data[:half] + CUT.encode() + data[len(data) - half :] if half else b""
        return data.decode(errors="ignore").strip()


def _told(outcomes: Sequence[Outcome]) -> list[str]:
    news = [each for each in outcomes if each.memory and each.change is not Change.REINFORCED]
    kept = [each.memory.text for each in news if each.memory and each.decision is Decision.ACCEPT]
    waiting = sum(each.decision is Decision.CONFIRM for each in news)
    notices = [f'remembered "{kept[0][:100]}"' + (f" and {len(kept) - 1} more" if kept[1:] else "")] if kept else []
    return notices + ([f"{waiting} to confirm with `wellkept review`"] if waiting else [])
