"""mem0's `Memory`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from types import EllipsisType
from typing import Any, Self
from uuid import UUID

from wellkept.core import limits, records
from wellkept.core.errors import BadInput, NotFound
from wellkept.core.kinds import MemoryScope, Status
from wellkept.core.location import Location
from wellkept.handle import Handle
from wellkept.interfaces.adapters import mem0_adding as adding
from wellkept.interfaces.adapters import mem0_finding as finding
from wellkept.interfaces.adapters import mem0_replies as replies
from wellkept.interfaces.adapters.common import as_json, require_verified
from wellkept.interfaces.adapters.mem0_entities import MARK, NAMES, PROJECT_KEY, Entities, is_mem0s
from wellkept.interfaces.adapters.mem0_ids import Locator
from wellkept.interfaces.adapters.mem0_input import (
    Day,
    Timestamp,
    day,
    end_after,
    messages_in,
    moment,
    own_metadata,
    present,
)
from wellkept.interfaces.adapters.mem0_llm import guidance, language_model, setting
from wellkept.interfaces.adapters.mem0_replies import Reply
from wellkept.open import open as open_store

Filters = Mapping[str, Any] | None
Id = str | int | UUID | None


class Memory:
    """The store is `store` (a place or a handle), else the config's `store`, else `$WELLKEPT_STORE`.

    With `quote_history`, here or in the config, `search` also returns quotations from the messages that were added.
    With the config's `llm`, or a store that has a language model, `add` also distils its messages, as
    `custom_instructions` and `custom_categories` say.
    mem0's other settings choose its embedder and databases, and are ignored.
    """

    def __init__(self, config: object = None, *, store: Location | Handle = None, quote_history: bool = False) -> None:
        store = store or setting(config, "store")
        self._learner = adding.Learning(language_model(setting(config, "llm")))
        instructions = setting(config, "custom_instructions") or setting(config, "custom_fact_extraction_prompt")
        self._guidance = guidance(instructions, setting(config, "custom_categories"))
        self._mem = open_store(store) if isinstance(store, str | PathLike | None) else store
        self._owns_handle = self._mem is not store
        self._quotes = bool(quote_history or setting(config, "quote_history"))
        self._locator = Locator(self._mem)

    @classmethod
    def from_config(
        cls, config_dict: Mapping[str, Any], *, store: Location | Handle = None, quote_history: bool = False
    ) -> Self:
        return cls(config_dict, store=store, quote_history=quote_history)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._owns_handle:
            self._mem.close()

    def add(
        self,
        messages: str | Mapping[str, Any] | Sequence[Mapping[str, Any]],
        *,
        user_id: Id = None,
        agent_id: Id = None,
        run_id: Id = None,
        metadata: Filters = None,
        timestamp: Timestamp = None,
        expiration_date: Day = None,
        infer: bool = True,
        memory_type: str | None = None,
        prompt: str | None = None,
        custom_instructions: str | None = None,
        custom_categories: Sequence[Mapping[str, str]] | None = None,
    ) -> Reply:
        """Learn from messages or, with `infer=False`, keep each as a memory. The last three guide a language model."""
        if memory_type is not None:
            raise BadInput("memory_type is not supported. Keep a procedure with wellkept's save_skill.")
        who = Entities.among({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})
        home, said, at = who.home(self._mem), messages_in(messages, split_turns=infer), moment(timestamp, "timestamp")
        labels = {"agent_id": who.agent, "run_id": who.run, PROJECT_KEY: who.project, MARK: True}
        labels = own_metadata(metadata) | present(labels | {"expiration_date": day(expiration_date)})
        self._locator.note(who.owner)
        try:
            if infer:
                guided = self._guidance | guidance(custom_instructions or prompt, custom_categories)
                return self._learner.learn(home, said, labels, at, guided)
            return {"results": [adding.keep(home, message, labels, at) for message in said]}
        finally:
            who.announce(home)

    def search(
        self,
        query: str,
        *,
        filters: Filters = None,
        top_k: int = 20,
        limit: int | None = None,
        threshold: float | None = None,
        rerank: bool = False,
        explain: bool = False,
        reference_date: Timestamp = None,
        show_expired: bool = False,
        user_id: Id = None,
        agent_id: Id = None,
        run_id: Id = None,
    ) -> Reply:
        """The memories that are relevant to the query, best first, then any quotations. `rerank` changes nothing."""
        who, rest = _selection(filters, user_id, agent_id, run_id)
        most = limits.check_count(top_k if limit is None else limit, "top_k")
        depth, as_of = limits.HITS if rest else min(most, limits.HITS), moment(reference_date, "reference_date")

        def ranked(candidates: Iterable[finding.Found]) -> list[finding.Found]:
            fitting = (found for found in candidates if found.score >= (threshold or 0))
            distinct = {found.reply["id"]: found for found in fitting if replies.passes(found.reply, rest)}
            return sorted(distinct.values(), key=lambda found: -found.score)

        expired = finding.expired_memories(self._mem, who, query) if show_expired else ()
        known = ranked([*expired, *finding.memories(self._mem, who, query, depth, as_of)])
        quoted = finding.quotations(self._mem, who, query, min(2 * depth, limits.HITS), as_of) if self._quotes else ()
        return {
            "results": [
                reply | {"score": score} | (replies.explanation(score, why, threshold) if explain else {})
                for reply, score, why, _ in finding.together(known, ranked(quoted), most)
            ]
        }

    def get(self, memory_id: str | UUID) -> Reply | None:
        if quoted := self._message(memory_id):
            return replies.quotation(quoted[1]) | {"score": None} if finding.is_quotable(quoted[1]) else None
        _, versions = self._versions(memory_id)
        latest = _latest(versions)
        return replies.item(latest, versions[0]) | {"score": None} if latest else None

    def get_all(
        self,
        *,
        filters: Filters = None,
        top_k: int | None = None,
        limit: int | None = None,
        show_expired: bool = False,
        user_id: Id = None,
        agent_id: Id = None,
        run_id: Id = None,
    ) -> Reply:
        """Oldest first; all of them, unless `top_k` says otherwise."""
        who, rest = _selection(filters, user_id, agent_id, run_id)
        most = top_k if limit is None else limit
        most = None if most is None else limits.check_count(most, "top_k")
        ordered = sorted(finding.listed(self._mem, who, show_expired), key=lambda reply: reply["id"])
        return {"results": [reply for reply in ordered if replies.passes(reply, rest)][:most]}

    def update(
        self,
        memory_id: str | UUID,
        text: str | None = None,
        metadata: Filters = None,
        expiration_date: Day | EllipsisType = ...,
        data: str | None = None,
    ) -> Reply:
        """Give a memory a new version under the same id. `metadata` is merged into what it has."""
        text = data if text is None else text
        if text is None and metadata is None and expiration_date is ...:
            raise BadInput("Give at least one of text, metadata and expiration_date.")
        mem, versions = self._versions(memory_id)
        if (old := _latest(versions)) is None:
            raise BadInput("A quotation cannot be updated.") if self._message(memory_id) else _missing()
        if old.status is not Status.CURRENT:
            raise BadInput("That memory has expired. Add it again.")
        labels = old.metadata | own_metadata(metadata)
        if expiration_date is not ...:
            labels["expiration_date"] = day(expiration_date)
        end = end_after(old.metadata, labels)
        outcome = mem.remember(old.text if text is None else text, replaces=old.id, metadata=labels, expires=end)
        if outcome.memory is None or outcome.memory.status not in replies.ADMITTED:
            raise BadInput(f"The memory was not updated. {outcome.reason}")
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str | UUID) -> Reply:
        """Erase a memory, its versions and the messages that said it; or a quoted message."""
        if quoted := self._message(memory_id):
            require_verified(quoted[0].forget(quoted[1].id))
        else:
            mem, versions = self._versions(memory_id)
            if not versions:
                raise _missing()
            require_verified(mem.forget(versions[-1].id))
        return {"message": "Memory deleted successfully!"}

    def delete_all(self, user_id: Id = None, agent_id: Id = None, run_id: Id = None) -> Reply:
        """Erase an agent's or a run's records or, given only `user_id`, all that the store has of that user."""
        who, _ = _selection(None, user_id, agent_id, run_id)
        self._locator.clear()
        if not who.stand_ins:
            require_verified(who.home(self._mem).forget(user=who.user))
        else:
            for mem, project in who.handles(self._mem):
                learned = mem.list(status=None, metadata=who.narrowing(project))
                _erase_learned(mem, project, [memory for memory in learned if memory.scope is MemoryScope.PERSONAL])
                require_verified(mem.forget(project=project))
        return {"message": "Memories deleted successfully!"}

    def reset(self) -> None:
        """Erase what came through this class, for every user. Other agents may share the store, and theirs stays."""
        self._locator.clear()
        for user in self._mem.users():
            mem = self._mem.scoped(user=user, project=None)
            projects = mem.projects()
            own = [project.name for project in projects if project.owner == user and is_mem0s(project.name)]
            stored: list[records.Memory | records.Message] = [*mem.list(status=None), *mem.history()]
            added = [record for record in stored if MARK in record.metadata or PROJECT_KEY in record.metadata]
            if (added or own) and len(added) == len(stored) and len(own) == len(projects) and not mem.files():
                require_verified(mem.forget(user=user))  # one scan of the store, not one a record
                continue
            for project in own:
                require_verified(mem.forget(project=project))
            _erase(mem, added)

    def history(self, memory_id: str | UUID) -> list[Reply]:
        return replies.changes(self._versions(memory_id)[1])

    def _versions(self, memory_id: object) -> tuple[Handle, list[records.Memory]]:
        for mem, chain in self._locator.addresses(memory_id):
            try:
                return mem, mem.versions(chain)
            except NotFound:  # retention may have taken the first version, after which the chain is named
                if versions := [memory for memory in mem.list(status=None) if memory.chain == chain]:
                    return mem, versions
        return self._mem, []

    def _message(self, id: object) -> tuple[Handle, records.Message] | None:
        for mem, own_id in self._locator.addresses(id):
            if not own_id.startswith("h"):
                break
            if message := finding.message_called(mem, own_id):
                return mem, message
        return None


def _selection(filters: Filters, *ids: Id) -> tuple[Entities, Reply]:
    """Whose memories are meant, and the other filters."""
    given = as_json({**(filters or {}), **present(dict(zip(NAMES, ids, strict=True)))})
    nested = {
        name: clause[name]
        for clause in given.get("AND", ())
        for name in NAMES
        if isinstance(clause.get(name), str | int)
    }
    return Entities.among(nested | given), {key: value for key, value in given.items() if key not in NAMES}


def _latest(versions: Sequence[records.Memory]) -> records.Memory | None:
    current = (version for version in versions if version.status is Status.CURRENT)
    return next(current, None) or next(filter(finding.has_expired, reversed(versions)), None)


def _erase(mem: Handle, stored: Iterable[records.Memory | records.Message]) -> None:
    for record in stored:
        with suppress(NotFound):  # it went with an earlier one
            require_verified(mem.forget(record.id))


def _erase_learned(mem: Handle, project: str | None, learned: Sequence[records.Memory]) -> None:
    """A memory whose current version was said elsewhere loses only the versions that were learned here."""
    outliving = {memory.chain for memory in mem.list() if memory.metadata.get(PROJECT_KEY) != project}
    for memory in learned:
        with suppress(NotFound):  # it went with an earlier one
            require_verified(mem.forget(memory.id, this_version_only=memory.chain in outliving))


def _missing() -> BadInput:
    """mem0 raises a `ValueError`, which `BadInput` is."""
    return BadInput("Memory with that id not found.")
