"""The public methods. Each checks access and calls one flow.

Flows are imported where they are called: a hook process has about 100 ms, and needs one of them.
"""

from __future__ import annotations

import builtins
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import timedelta
from types import EllipsisType
from typing import IO, Any, Self

from wellkept.access import authorization
from wellkept.access.authorization import Action
from wellkept.core import limits
from wellkept.core.errors import BadInput, Unavailable
from wellkept.core.folders import locate
from wellkept.core.handover import wait_for_hooks
from wellkept.core.kinds import Access, Status, member
from wellkept.core.lifetime import aged
from wellkept.core.options import RememberOptions
from wellkept.core.private_files import user_path
from wellkept.core.records import Commit, Event, File, Memory, Message, Project, Token
from wellkept.core.results import (
    Check,
    Consolidation,
    Conversation,
    Hit,
    Metrics,
    Observed,
    Outcome,
    Progress,
    Receipt,
    Report,
    Session,
    Subject,
)
from wellkept.core.scope import Caller, Folder, Scope, has_chosen
from wellkept.core.time import Moment
from wellkept.engine import Engine
from wellkept.lifecycle import schedule
from wellkept.retrieve.filters import one_or_many, read_filters

Path = str | os.PathLike[str]
Choice = str | Collection[str] | None


class Handle:
    """A store, as one user sees it. Safe to share between threads."""

    def __init__(self, engine: Engine, caller: Caller) -> None:
        self._engine = engine
        self._caller = caller

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the engine, for every handle on it."""
        self._engine.close()

    def scoped(
        self,
        *,
        tenant: str | EllipsisType = ...,
        user: str | EllipsisType = ...,
        project: Path | EllipsisType | None = ...,
        session: str | EllipsisType | None = ...,
        role: str | EllipsisType = ...,
    ) -> Handle:
        """Make another handle on the same store. What is left out is kept; only an admin may change identity or role.

        Args:
            tenant: The organisation.
            user: Whose records the handle reads and writes.
            project: A name, a `pathlib.Path` for the project that a folder belongs to, or `None`.
            session: The conversation, or `None`.
            role: `reader`, `writer` or `admin`.
        """
        fields, caller = self._engine.fields, self._caller
        if session is ...:
            session = caller.session
        changed = replace(
            caller,
            tenant=caller.tenant if tenant is ... else fields.identifier(tenant, "tenant"),
            user=caller.user if user is ... else fields.identifier(user, "user"),
            project=caller.project if project is ... else self._project(project),
            session=None if session is None else fields.identifier(session, "session"),
            access=caller.access if role is ... else member(Access, role, "role"),
        )
        keeps_identity = (changed.tenant, changed.user) == (caller.tenant, caller.user)
        narrows_role = changed.access in (caller.access, Access.READER)
        if caller.access is not Access.ADMIN and not (keeps_identity and narrows_role):
            self._authorize(Action.ADMINISTER)
        return Handle(self._engine, changed)

    # Writing

    def remember(
        self,
        text: str,
        *,
        source: str = "user",
        type: str | None = None,
        scope: str | None = None,
        expires: Moment | timedelta | None = None,
        sensitive: bool = False,
        pinned: bool = False,
        replaces: str | None = None,
        at: Moment | None = None,
        metadata: Mapping[str, Any] | None = None,
        quote: str | None = None,
        from_message: str | None = None,
    ) -> Outcome:
        """Ask for a fact to be kept. It is, unless it is hedged, inferred, passing, unsafe or untrusted.

        Args:
            text: The statement, at most 16 KiB.
            source: Who vouches for it: `user`, `agent`, `record`, `import`, `tool` or `inference`.
            type: Its type, in place of the judge's choice. It sets how long the memory lasts.
            scope: `personal` or `project`, in place of the judge's choice.
            expires: When it ends: a time, or a span from now.
            sensitive: Keep it from other users, and out of prompts that it does not bear on.
            pinned: Put it in every context, and keep it from lapsing.
            replaces: The id of a memory that this is a new version of.
            at: When it was said; by default now.
            metadata: JSON values to keep with it.
            quote: With the source `agent`, the user's own words that the statement rests on. If they were really said
                in this project in the last day, and support it, it has the user's trust.
            from_message: The id of the message that it was taken from. The two are then erased together.
        """
        options = RememberOptions(source, type, scope, expires, sensitive, pinned, replaces, at, metadata)
        return self._remember([text], options._replace(quote=quote, from_message=from_message))[0]

    def remember_many(
        self,
        texts: Iterable[str],
        *,
        source: str = "user",
        type: str | None = None,
        scope: str | None = None,
        expires: Moment | timedelta | None = None,
        sensitive: bool = False,
        pinned: bool = False,
        replaces: str | None = None,
        at: Moment | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> builtins.list[Outcome]:
        """`remember` each text, in one transaction.

        Args:
            texts: The statements. The other arguments apply to all of them.
            source: Who vouches for it: `user`, `agent`, `record`, `import`, `tool` or `inference`.
            type: Its type, in place of the judge's choice. It sets how long the memory lasts.
            scope: `personal` or `project`, in place of the judge's choice.
            expires: When it ends: a time, or a span from now.
            sensitive: Keep it from other users, and out of prompts that it does not bear on.
            pinned: Put it in every context, and keep it from lapsing.
            replaces: The id of a memory that this is a new version of.
            at: When it was said; by default now.
            metadata: JSON values to keep with it.
        """
        options = RememberOptions(source, type, scope, expires, sensitive, pinned, replaces, at, metadata)
        return self._remember(_listed(texts, "texts"), options)

    def observe(
        self,
        text: str,
        *,
        role: str = "user",
        speaker: str | None = None,
        at: Moment | None = None,
        ref: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        split: bool = False,
    ) -> Observed:
        """Keep something that was said or done as history. A user's durable statements become candidates.

        Args:
            text: The message, at most 16 KiB unless `split` is set.
            role: `user`, `assistant`, `tool` or `system`. Only a user's words are learned from.
            speaker: The name of who said it, which replaces "I" in memories.
            at: When it was said; by default now.
            ref: The caller's own id for it. A message with a ref is stored only once.
            metadata: JSON values to keep with it, and with what is learned from it.
            split: Store a text over 16 KiB as several messages, instead of refusing it. It is still judged whole.
        """
        limits.check_text(text, "The text", limits.SPLIT_TEXT_BYTES)
        message = {"text": text, "role": role, "speaker": speaker, "at": at, "ref": ref, "metadata": metadata}
        return self.observe_many([message], split=split)[0]

    def observe_many(self, messages: Iterable[Mapping[str, Any]], *, split: bool = False) -> builtins.list[Observed]:
        """`observe` several messages. If one is bad, none is stored.

        Args:
            messages: Dicts with `text` or `content`, and any of `role`, `speaker`, `at`, `ref`, `session`, `metadata`.
            split: Store a text over 16 KiB as several messages, instead of refusing it. It is still judged whole.
        """
        from wellkept.write.flow import write
        from wellkept.write.requests import IncomingMessage

        scope = self._authorize(Action.CREATE)
        requests = [IncomingMessage(message, split=split) for message in _listed(messages, "messages")]
        if self._engine.run_options.low_latency:
            from wellkept.write.deferring import write_or_defer

            return write_or_defer(self._engine, self._caller, scope, requests)
        return [written.observed for written in write(self._engine, scope, requests)]

    def ingest(
        self, *paths: Path, role: str | None = None, encoding: str | None = None, progress: Progress | None = None
    ) -> Report:
        """Read messages and documents into the history. Ingesting a file again adds nothing.

        Args:
            paths: Files, folders, or `-` for standard input.
            role: The role of what has none of its own. A document teaches nothing unless this is `user`.
            encoding: That of the files, such as `cp1250`, in place of the detected one.
            progress: Called now and then with how much is done, and of how much.
        """
        from wellkept.formats.file_readers import entries_of
        from wellkept.write.bulk import ingest_entries

        scope = self._authorize(Action.CREATE)
        return ingest_entries(self._engine, scope, entries_of(paths, role, encoding, progress), progress=progress)

    def import_from(
        self,
        path: Path,
        *,
        dry_run: bool = False,
        keep_days: float | None = None,
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Bring in a wellkept export, or another tool's memories or transcripts. The format is detected.

        If the handle has no project, a repository's instruction files go to that repository's.

        Args:
            path: A file, an archive or a folder.
            dry_run: Report what would be added, and store nothing.
            keep_days: How long imported history is kept, in place of the store's setting.
            encoding: That of the files, such as `cp1250`, in place of the detected one.
            progress: Called now and then with how much is done, and of how much.
        """
        from wellkept.admin.importing import import_from
        from wellkept.formats.imports.finding import repository_of

        scope = self._authorize(Action.CREATE, dry_run=dry_run)
        if scope.project is None and not scope.confined and (repository := repository_of(user_path(path))):
            scope = self.scoped(project=repository)._authorize(Action.CREATE, dry_run=dry_run)
        return import_from(self._engine, scope, user_path(path), dry_run, keep_days, encoding, progress)

    def scrub(self, value: Any) -> Any:
        """Remove secrets by this store's rules, its own patterns and allowlist included. Nothing is stored.

        Args:
            value: A text, or JSON values, whose structure is kept.
        """
        self._authorize(Action.READ)
        return self._engine.fields.json(value)

    # Reading

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        as_of: Moment | None = None,
        type: Choice = None,
        since: Moment | None = None,
        until: Moment | None = None,
        metadata: Mapping[str, Any] | None = None,
        all_projects: bool = False,
        browsing: bool = False,
    ) -> builtins.list[Hit]:
        """Find the usable memories that bear on the query, best first. Empty when nothing does.

        Args:
            query: What is wanted, in plain words.
            limit: The most to return.
            as_of: Answer as of this past time.
            type: Only memories of this type, or of these.
            since: Only what was said at or after this time.
            until: Only what was said up to this time; a date means its end.
            metadata: Only records whose metadata has these values.
            all_projects: Cover every project that the user owns, in place of the handle's.
            browsing: A person is looking, so the query does not choose a project, and nothing counts as used.
        """
        from wellkept.retrieve.recall import find, recall

        engine, query = self._engine, self._query(query)
        filters = read_filters(engine, since=since, until=until, type=type, metadata=metadata)
        limit, moment = (
            limits.check_count(limit, "limit", limits.HITS),
            engine.moment(as_of, "as_of", end_of_day=True),
        )
        scope = self._reading(all_projects, None if browsing else query)
        if query and browsing:
            return find(engine, scope, query, limit, filters, moment, counts=False).hits
        return recall(engine, scope, query, limit, filters, moment) if query else []

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        around: int = 0,
        role: Choice = None,
        session: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        metadata: Mapping[str, Any] | None = None,
        as_of: Moment | None = None,
        all_projects: bool = False,
        browsing: bool = False,
    ) -> builtins.list[Hit]:
        """Find messages in the history, best first.

        Args:
            query: What is wanted, in plain words.
            limit: The most to return.
            around: How many messages to add on either side of each hit.
            role: Only messages of this role, or of these.
            session: Only messages of this session.
            since: Only what was said at or after this time.
            until: Only what was said up to this time; a date means its end.
            metadata: Only records whose metadata has these values.
            as_of: Answer as of this past time: from what was said by then, with "last week" counted from then.
            all_projects: Cover all the user's projects, in place of the handle's.
            browsing: A person is looking, so the query does not choose a project.
        """
        from wellkept.retrieve.search import search

        engine, query = self._engine, self._query(query)
        filters = read_filters(engine, since=since, until=until, session=session, role=role, metadata=metadata)
        limit, around = (
            limits.check_count(limit, "limit", limits.HITS),
            limits.check_count(around, "around", 50),
        )
        scope = self._reading(all_projects, None if browsing else query)
        moment = engine.moment(as_of, "as_of", end_of_day=True)
        return search(engine, scope, query, limit, filters, around, moment) if query else []

    def similarity(self, query: str, texts: Iterable[str]) -> builtins.list[float]:
        """Score the caller's own texts against a query, from 0 to 1, by meaning and words. Nothing is stored.

        Args:
            query: What is wanted, in plain words.
            texts: Up to 1,000 texts of at most 16 KiB.
        """
        from wellkept.retrieve.similarity import similarity

        given = [limits.check_text(text, "A text", limits.TEXT_BYTES) for text in _listed(texts, "texts")]
        limits.check_count(len(given), "The number of texts", limits.HITS)
        clean = [self._engine.fields.scrub(text) for text in given]
        return similarity(self._engine, self._authorize(Action.READ), self._query(query), clean)

    def context(self, query: str | None = None, *, budget: int | None = None, history: bool = False) -> str:
        """Make fenced text for a prompt. It is empty when there is nothing to say.

        Args:
            query: The request at hand; with none, the standing memories that open a session.
            budget: The most characters; by default the setting `context.budget`.
            history: Add dated quotations if the request bears on the past, and a short recap to an opening.
        """
        return str(self.context_with_ids(query, budget=budget, history=history)["text"])

    def context_with_ids(
        self,
        query: str | None = None,
        *,
        budget: int | None = None,
        exclude: Iterable[str] = (),
        history: bool = False,
        explain: bool = False,
    ) -> dict[str, Any]:
        """As `context`, but return a dict of its `text` and the `ids` of the memories and messages in it.

        Args:
            query: The request at hand; with none, the standing memories that open a session.
            budget: The most characters; by default the setting `context.budget`.
            exclude: The ids that the conversation has seen already.
            history: Add dated quotations if the request bears on the past, and a short recap to an opening.
            explain: Add `why`, a reason for each id that was given and for the nearest that were left out.
                This is a preview, so nothing counts as used.
        """
        from wellkept.prompt.context import ContextOptions, context

        query = None if query is None else self._query(query)
        seen = {authorization.checked_id(id) for id in _listed(exclude, "exclude")}
        options = ContextOptions(self._budget(budget), seen, bool(history), is_preview=bool(explain))
        text, given, left_out = context(self._engine, self._authorize(Action.READ, query), query, options)
        why = {id: f"Given: {reason}." for id, reason in given.items()}
        why |= {id: f"Left out: {reason}." for id, reason in left_out.items()}
        return {"text": text, "ids": list(given), **({"why": why} if explain else {})}

    def recap(self) -> str:
        """Where the work in this project left off, fenced: its last sessions, and what is open or still failing."""
        from wellkept.prompt.recap import fenced_recap

        return fenced_recap(self._engine, self._authorize(Action.READ), self._budget(None))

    def fixes(self, command: str, output: str) -> str:
        """What got past this error before, and the memories about it, fenced. It is empty for a new error.

        Args:
            command: The command line that has failed.
            output: What it printed.
        """
        from wellkept.prompt.fixes import fixes

        scope = self._authorize(Action.READ)
        return fixes(self._engine, scope, self._query(command), self._query(output), self._budget(None))

    def get(self, id: str) -> Memory:
        """Return one memory, in any state.

        Args:
            id: The memory's id.
        """
        engine, scope = self._engine, self._authorize(Action.READ)
        with engine.store.reading(scope.tenant) as tx:
            return aged(authorization.visible_memory(tx, scope, id), engine.now(), engine.policy)

    def lookup(self, ids: Iterable[str]) -> builtins.list[Memory | Message]:
        """Find memories and messages by id, in any of the user's projects and sessions. Unknown ids are left out.

        Args:
            ids: Up to 1,000 ids.
        """
        from wellkept.browse.listing import lookup

        wanted = [authorization.checked_id(id) for id in _listed(ids, "ids")]
        limits.check_count(len(wanted), "The number of ids", limits.HITS)
        return lookup(self._engine, self._authorize(Action.READ), wanted)

    def list(
        self,
        *,
        status: Choice = "current",
        limit: int | None = None,
        after: str | None = None,
        type: Choice = None,
        since: Moment | None = None,
        until: Moment | None = None,
        metadata: Mapping[str, Any] | None = None,
        all_projects: bool = False,
        contains: str | None = None,
        newest_first: bool = False,
    ) -> builtins.list[Memory]:
        """List memories, oldest first.

        Args:
            status: Only memories in this state, or in these; `None` for all.
            limit: The most to return.
            after: The last id of the previous page.
            type: Only memories of this type, or of these.
            since: Only what was said at or after this time.
            until: Only what was said up to this time; a date means its end.
            metadata: Only records whose metadata has these values.
            all_projects: Cover every project that the user owns, in place of the handle's.
            contains: Only texts that hold each of these words or parts of words, whatever their case and accents.
            newest_first: Reverse the order.
        """
        from wellkept.browse.listing import memories

        filters = read_filters(self._engine, since=since, until=until, type=type, metadata=metadata, contains=contains)
        statuses = one_or_many(Status, status, "status")
        return memories(
            self._engine, self._reading(all_projects), statuses, filters, *_page(after, limit), bool(newest_first)
        )

    def history(
        self,
        *,
        limit: int | None = None,
        after: str | None = None,
        role: Choice = None,
        session: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        metadata: Mapping[str, Any] | None = None,
        all_projects: bool = False,
        contains: str | None = None,
        newest_first: bool = False,
    ) -> builtins.list[Message]:
        """List messages, in the order in which they were stored.

        Args:
            limit: The most to return.
            after: The last id of the previous page.
            role: Only messages of this role, or of these.
            session: Only messages of this session.
            since: Only what was said at or after this time.
            until: Only what was said up to this time; a date means its end.
            metadata: Only records whose metadata has these values.
            all_projects: Cover all the user's projects, in place of the handle's.
            contains: Only texts that hold each of these words or parts of words, whatever their case and accents.
            newest_first: Reverse the order.
        """
        from wellkept.browse.listing import history

        filters = read_filters(
            self._engine, since=since, until=until, session=session, role=role, metadata=metadata, contains=contains
        )
        return history(self._engine, self._reading(all_projects), filters, *_page(after, limit), bool(newest_first))

    def sessions(
        self, *, limit: int | None = None, after: str | None = None, all_projects: bool = False
    ) -> builtins.list[Session]:
        """List the history's sessions, the latest first, each with its recap and what was learned from it.

        Args:
            limit: The most to return.
            after: The last id of the previous page.
            all_projects: Cover all the user's projects, in place of the handle's.
        """
        from wellkept.browse.sessions import sessions

        return sessions(self._engine, self._reading(all_projects), *_page(after, limit))

    def conversation(self, id: str, *, before: int = 20, after: int = 20) -> Conversation:
        """Return the turns around a message, in any of the user's projects, and what was learned from them.

        Args:
            id: The message's id.
            before: The most turns to give before it, up to 1,000.
            after: The most to give after it, up to 1,000.
        """
        from wellkept.browse.sessions import conversation

        sides = limits.check_count(before, "before", limits.HITS), limits.check_count(after, "after", limits.HITS)
        return conversation(self._engine, self._authorize(Action.READ), id, *sides)

    def versions(self, id: str) -> builtins.list[Memory]:
        """List every version of a memory, oldest first.

        Args:
            id: The id of any of its versions.
        """
        from wellkept.browse.listing import versions

        return versions(self._engine, self._authorize(Action.READ), self.get(id))

    def subjects(self, *, all_projects: bool = False) -> builtins.list[Subject]:
        """List the people, clients and tools that the current memories are about, the most often named first.

        Args:
            all_projects: Cover every project that the user owns, in place of the handle's.
        """
        from wellkept.browse.subjects import subjects

        return subjects(self._engine, self._with_links(all_projects))

    def about(self, name: str, *, all_projects: bool = False, any_state: bool = False) -> builtins.list[Memory]:
        """List the current memories about a subject, oldest first.

        Args:
            name: Its name, or an alias such as "my sister".
            all_projects: Cover every project that the user owns, in place of the handle's.
            any_state: Add those that wait, and those that were replaced, rejected or have lapsed.
        """
        from wellkept.browse.subjects import memories_about

        wanted = self._engine.fields.text(name, "name", limits.NAME_BYTES)
        return memories_about(self._engine, self._with_links(all_projects), wanted, any_state=any_state)

    def handoff(self) -> str:
        """A Markdown briefing: decisions, requirements, open tasks, deadlines and disputes."""
        from wellkept.prompt.handoff import handoff

        return handoff(self._engine, self._authorize(Action.READ))

    # The life of a memory

    def review(self, *, all_projects: bool = False) -> builtins.list[Memory]:
        """What waits for a person: conflicted, pending and stale memories.

        Args:
            all_projects: Cover every project that the user owns or may write to, in place of the handle's.
        """
        from wellkept.lifecycle.review import waiting

        return waiting(self._engine, self._reading(all_projects))

    def lapsing(self) -> builtins.list[Memory]:
        """The preferences and sensitive memories that lapse soon, unless they are said again or confirmed."""
        from wellkept.prompt.expiring import lapsing

        return lapsing(self._engine, self._authorize(Action.READ))

    def confirm(self, id: str, *, keep_both: bool = False) -> Memory:
        """Admit a pending memory, choose its side of a conflict, or revalidate it.

        Args:
            id: The memory's id.
            keep_both: Settle its conflict by keeping both statements.
        """
        from wellkept.lifecycle.review import confirm

        return confirm(self._engine, self._authorize(Action.UPDATE), id, keep_both=keep_both)

    def reject(self, id: str) -> Memory:
        """Drop what waits, or invalidate a current memory. Its text stays until `forget` or retention.

        Args:
            id: The memory's id.
        """
        from wellkept.lifecycle.review import reject

        return reject(self._engine, self._authorize(Action.UPDATE), id)

    def undo(self, id: str) -> Memory:
        """Take back the user's last `confirm` or `reject` of a memory, with all that it changed.

        It is refused after a day, after an erasure, and if one of the memories has changed or been contradicted since.

        Args:
            id: The id that `confirm` or `reject` was given.
        """
        from wellkept.lifecycle.review import take_back

        return take_back(self._engine, self._authorize(Action.UPDATE), id)

    def can_undo(self, id: str) -> bool:
        """Tell whether the user has a `confirm` or `reject` of a memory to take back.

        Args:
            id: The memory's id.
        """
        from wellkept.lifecycle.undo import can_undo

        return can_undo(self._engine, self._authorize(Action.READ), id)

    def correct(self, id: str, text: str, *, reason: str | None = None) -> Outcome:
        """Give a memory a new version.

        Args:
            id: The memory's id.
            text: The new wording. It keeps the old version's privacy, type, pin and end date.
            reason: Why it changed.
        """
        return self._remember([text], RememberOptions(replaces=authorization.checked_id(id), reason=reason))[0]

    def pin(self, id: str) -> Memory:
        """Put a memory in every context, and keep it from lapsing.

        Args:
            id: The memory's id.
        """
        from wellkept.lifecycle.review import pin

        return pin(self._engine, self._authorize(Action.UPDATE), id, True)

    def unpin(self, id: str) -> Memory:
        """Treat a pinned memory as any other.

        Args:
            id: The memory's id.
        """
        from wellkept.lifecycle.review import pin

        return pin(self._engine, self._authorize(Action.UPDATE), id, False)

    def complete_task(self, id: str) -> Memory:
        """End a task memory.

        Args:
            id: The memory's id.
        """
        from wellkept.lifecycle.review import complete_task

        return complete_task(self._engine, self._authorize(Action.UPDATE), id)

    def end_session(self) -> int:
        """End this session's working and session memories. Returns how many there were."""
        from wellkept.lifecycle.review import end_session

        return end_session(self._engine, self._authorize(Action.UPDATE))

    def consolidate(self, *, dry_run: bool = False) -> Consolidation:
        """Merge the facts about one subject, and archive stale ones.

        Args:
            dry_run: Report what would be done, and change nothing.
        """
        from wellkept.lifecycle.consolidation import consolidate

        return consolidate(
            self._engine, self._authorize(Action.READ if dry_run else Action.UPDATE, dry_run=dry_run), dry_run=dry_run
        )

    def undo_consolidation(self, id: str) -> int:
        """Bring back what a consolidation merged or archived. Returns how many memories that was.

        Args:
            id: The consolidation's id.
        """
        from wellkept.lifecycle.consolidation import undo

        return undo(self._engine, self._authorize(Action.UPDATE), id)

    def sweep(self) -> dict[str, int]:
        """Apply retention now. For a week after the system clock has leapt ahead, this does nothing."""
        from wellkept.lifecycle.retention import sweep

        engine = self._engine
        scope = authorization.authorize(engine, self._caller, Action.DELETE)
        return sweep(engine, scope, schedule.believed_time(engine, scope.tenant, engine.now()))

    def forget(
        self,
        id: str | None = None,
        *,
        about: str | None = None,
        project: str | None = None,
        user: str | None = None,
        session: str | None = None,
        this_project_only: bool = False,
        including_projects: Iterable[str] = (),
        including_subjects: Iterable[str] = (),
        keep_memories: bool = False,
        dry_run: bool = False,
    ) -> Receipt:
        """Erase something with all that derives from it, and verify that it is gone. Give exactly one selector.

        Args:
            id: A memory, a message or a file.
            about: A subject: all of the user's records that name it, by an alias too, or that point to it.
            including_projects: With `about`, whole projects to erase under the same receipt.
            including_subjects: With `about`, up to 100 more subjects to erase under the same receipt.
            project: A project's name. Its owner erases all of it; a member, what they put in.
            user: A user. Only an admin may name another.
            session: A session's messages in all the user's projects, and what was learned from them alone.
            this_project_only: Spare a session of the same name in the user's other projects.
            keep_memories: With `session`, spare the lasting memories that were learned in it.
            dry_run: Preview what would go, and write nothing. Markdown edits that wait to be read are left out, and so
                are messages that wait to be stored, which the `notes` then count.
        """
        from wellkept.erase.flow import erase
        from wellkept.erase.requests import request_for
        from wellkept.features.markdown.sync import read_edits_everywhere
        from wellkept.write.links import link_older_memories

        scope = self._authorize(Action.DELETE, dry_run=dry_run)
        if not dry_run:
            read_edits_everywhere(self._engine, scope)
        selectors = {"id": id, "about": about, "project": project, "user": user, "session": session}
        options: dict[str, Any] = {
            "this_project_only": this_project_only,
            "keep_memories": keep_memories,
            "including_projects": [*_listed(including_projects, "including_projects")],
            "including_subjects": [*_listed(including_subjects, "including_subjects")],
        }
        request = request_for(self._engine, scope, selectors, **options)
        if not dry_run and self._store_deferred(request.people, must=True):  # other users' too
            request = request_for(self._engine, scope, selectors, **options)
        if not dry_run and about is not None:  # an alias is followed only through links
            link_older_memories(self._engine, scope.tenant, request.spaces)
        return erase(self._engine, scope, request, dry_run=dry_run)

    def receipts(self) -> builtins.list[Receipt]:
        """List the receipts of the user's erasures, oldest first. They hold counts and checks, and name nothing."""
        scope = self._authorize(Action.READ)
        with self._engine.store.reading(scope.tenant) as tx:
            return tx.receipts.of(scope.person, self._engine.now())

    # Projects

    def projects(self) -> builtins.list[Project]:
        """Those that the user owns or was granted."""
        scope = self._authorize(Action.READ)
        return [project if project.owner == scope.user else project.without_folders() for project in scope.projects]

    def current_project(self) -> Project | None:
        """The handle's project, once something has been stored in it."""
        project = self._authorize(Action.READ).project
        return next((known for known in self.projects() if project and known.id == project.id), None)

    def rename_project(self, name: str, new_name: str) -> Project:
        """Give a project another name. It keeps its folders and records.

        Args:
            name: The project's name.
            new_name: A name that none of the user's other projects has.
        """
        from wellkept.access.projects import rename

        return rename(self._engine, self._authorize(Action.UPDATE), name, new_name)

    def map_folder(self, folder: Path, project: str | None) -> Project | None:
        """Make a folder, and all below it, belong to a project.

        Args:
            folder: The folder.
            project: The project's name, which is made if it is new; `None` undoes the mapping.
        """
        from wellkept.access.projects import map_folder

        located = folder if isinstance(folder, Folder) else locate(user_path(folder))
        return map_folder(self._engine, self._authorize(Action.UPDATE), project, located)

    def share_project(self, name: str, user: str, *, role: str = "reader") -> Project:
        """Let another user of the tenant read, or also write, a project's memories.

        Args:
            name: The project's name.
            user: Who gets access.
            role: `reader` or `writer`.
        """
        from wellkept.access.projects import share

        return share(self._engine, self._authorize(Action.UPDATE), name, user, member(Access, role, "role"))

    def invitations(self) -> builtins.list[Project]:
        """The projects that were shared with the user, and that they have not accepted."""
        scope = self._authorize(Action.READ)
        shared = (*scope.invitations, *scope.projects)
        return [project.without_folders() for project in shared if not has_chosen(scope.user, project)]

    def accept_project(self, name: str) -> Project:
        """Accept a share. A query may then name the project; under `require_acceptance` the share begins now.

        Args:
            name: The project's name, or `OWNER/NAME`.
        """
        from wellkept.access.projects import accept

        return accept(self._engine, self._authorize(Action.UPDATE), name)

    def unshare_project(self, name: str, user: str) -> Project:
        """Revoke a grant.

        Args:
            name: The project's name.
            user: Who loses access.
        """
        from wellkept.access.projects import share

        return share(self._engine, self._authorize(Action.UPDATE), name, user, None)

    def complete_project(self, name: str) -> Project:
        """Start the retention clock of a project's memories.

        Args:
            name: The project's name.
        """
        from wellkept.access.projects import complete

        return complete(self._engine, self._authorize(Action.UPDATE), name)

    # Skills and Markdown

    def save_skill(
        self, name: str, description: str, steps: str, *, source: str = "user", scope: str | None = None
    ) -> Outcome:
        """Keep a procedure. One of the same name gets a new version.

        Args:
            name: Up to 64 small letters, digits and hyphens.
            description: When to use it. Agents are shown this in every session's opening.
            steps: The procedure.
            source: Who vouches for it: `user`, `agent`, `record`, `import`, `tool` or `inference`.
            scope: `personal` or `project`; by default the handle's project, if it has one.
        """
        from wellkept.features import skills

        return skills.save(self._engine, self._authorize(Action.CREATE), name, description, steps, source, scope)

    def skills(self) -> builtins.list[Memory]:
        """The skills, by name. Each has its `name` and `description` as metadata, and its steps as text."""
        from wellkept.features import skills

        return [*skills.listed(self._engine, self._authorize(Action.READ)).values()]

    def skill(self, name: str) -> Memory:
        """Return one skill: the project's, or else the personal one.

        Args:
            name: The skill's name.
        """
        from wellkept.features import skills

        return skills.named(self._engine, self._authorize(Action.READ), name)

    def sync_markdown(self, *, consolidate: bool = False) -> dict[str, builtins.list[str]]:
        """Take in hand edits, then rewrite `MEMORY.md`, `USER.md` and the skills. Only a folder store has them.

        Returns the `files`, within the store's folder, and `notes` on the edits.

        Args:
            consolidate: Tidy a file that is over its budget.
        """
        from wellkept.features.markdown.sync import sync

        return sync(
            self._engine, self._authorize(Action.UPDATE if consolidate else Action.READ), consolidate=consolidate
        )

    # Files

    def upload_file(self, conversation: str | None, name: str, content: bytes) -> File:
        """Keep a file under git. One of the same name in the conversation gets a new version.

        Args:
            conversation: The conversation that it belongs to. With `None`, that of the project's file of this name
                (with no project, of the personal one), or else `default`.
            name: The file's name.
            content: The file's bytes, at most 10 MiB. Text is scrubbed.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.upload(self._engine, self._authorize(Action.CREATE), conversation, name, content)

    def update_file(self, id: str, content: bytes) -> File:
        """Commit a new version of a file.

        Args:
            id: The file's id.
            content: The file's bytes, at most 10 MiB. Text is scrubbed.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.update(self._engine, self._authorize(Action.UPDATE), id, content)

    def revert_file(self, id: str, version: str) -> File:
        """Commit an earlier version of a file again.

        Args:
            id: The file's id.
            version: A commit's hash, or its first 7 or more digits.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.revert(self._engine, self._authorize(Action.UPDATE), id, version)

    def delete_file(self, id: str) -> File:
        """Commit a file's removal. Its versions stay until `forget`.

        Args:
            id: The file's id.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.delete(self._engine, self._authorize(Action.DELETE), id)

    def files(
        self, conversation: str | None = None, *, name: str | None = None, all_projects: bool = False
    ) -> builtins.list[File]:
        """List the files, deleted ones included.

        Args:
            conversation: Only those of this conversation.
            name: Only those of this name.
            all_projects: Cover all the user's projects, in place of the handle's.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.listed(self._engine, self._reading(all_projects), conversation, name)

    def read_file(self, id: str, version: str | None = None) -> bytes:
        """Return a file's content.

        Args:
            id: The file's id.
            version: A commit's hash; by default the last.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.content(self._engine, self._authorize(Action.READ), id, version)

    def file_history(self, id: str, *, limit: int = 50) -> builtins.list[Commit]:
        """List a file's commits, newest first.

        Args:
            id: The file's id.
            limit: The most to return, up to 100.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.history(self._engine, self._authorize(Action.READ), id, limit)

    def file_diff(self, id: str, version: str | None = None) -> str:
        """Show what a commit changed, as a unified diff.

        Args:
            id: The file's id.
            version: A commit's hash; by default the last.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.diff(self._engine, self._authorize(Action.READ), id, version)

    # The tenant

    def users(self) -> builtins.list[str]:
        """The tenant's users who have memories or history. Anyone but an admin is shown only their own name."""
        scope = self._authorize(Action.READ)
        if scope.access is not Access.ADMIN:
            return [scope.user]
        with self._engine.store.reading(scope.tenant) as tx:
            return tx.people.names()

    def tenant_facts(self) -> builtins.list[Memory]:
        """The facts that all the tenant's users share, oldest first."""
        from wellkept.features import tenant_facts

        return tenant_facts.facts(self._engine, self._authorize(Action.READ))

    def add_tenant_fact(self, text: str) -> Memory | None:
        """Add a fact for all the tenant's users. The newest 50 are kept, and a hostile one is refused.

        Args:
            text: The fact. One that is empty or nothing but a secret is skipped, and `None` is returned.
        """
        from wellkept.features import tenant_facts

        return tenant_facts.add_fact(self._engine, self._authorize(Action.CREATE), text)

    def clear_tenant_facts(self) -> Receipt:
        """Erase the tenant's facts, and nothing else."""
        from wellkept.features import tenant_facts

        return tenant_facts.clear_facts(self._engine, self._authorize(Action.DELETE))

    def create_token(self, *, role: str = "writer", days: float = 90) -> tuple[str, Token]:
        """Make a server token for the handle's user. Returns its secret, which is shown only this once, and the token.

        Args:
            role: `reader`, `writer` or `admin`. An admin may act for its tenant's users.
            days: How long it lasts.
        """
        from wellkept.access import tokens

        return tokens.create(self._engine, self._operator(), member(Access, role, "role"), days)

    def tokens(self) -> builtins.list[Token]:
        """The tenant's server tokens, without their secrets."""
        from wellkept.access import tokens

        return tokens.listed(self._engine, self._operator())

    def revoke_token(self, id: str) -> None:
        """End a token at once, on every server.

        Args:
            id: Its id, or the token itself.
        """
        from wellkept.access import tokens

        tokens.revoke(self._engine, self._operator(), id)

    # The store

    def events(
        self,
        *,
        action: str | None = None,
        record: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        after: int | None = None,
        limit: int | None = None,
        newest_first: bool = False,
    ) -> builtins.list[Event]:
        """List the user's audit log, oldest first.

        Args:
            action: Only events of this action.
            record: Only events about the record with this id.
            since: Only events at or after this time.
            until: Only events up to this time.
            after: The last number of the previous page.
            limit: The most to return.
            newest_first: Reverse the order.
        """
        engine, scope = self._engine, self._authorize(Action.READ)
        span = read_filters(engine, since=since, until=until)
        with engine.store.reading(scope.tenant) as tx:
            found = tx.events.of(
                scope.person,
                action=engine.fields.label(action, "action"),
                record=engine.fields.label(record, "record"),
                since=span.since,
                until=span.until,
                after=None if after is None else limits.check_count(after, "after", 2**62),
                limit=_page(None, limit)[1],
                newest_first=bool(newest_first),
            )
            return [*found]

    def metrics(self, *, all_projects: bool = False) -> Metrics:
        """The quality measures that the store can tell of itself.

        Args:
            all_projects: Cover every project that the user owns, in place of the handle's.
        """
        from wellkept.admin.metrics import live_metrics

        return live_metrics(self._engine, self._reading(all_projects))

    def export(self, path: Path, *, format: str | None = None, everything: bool = False) -> None:
        """Write the user's records to a file.

        Args:
            path: The file to write.
            format: `jsonl`, `markdown`, `csv` or `tombstones`; by default as the file's ending says.
            everything: Write every user's records. Only an admin may.
        """
        from wellkept.admin.exporting import export_file
        from wellkept.formats.export import format_for

        target = user_path(path)
        self._export(export_file(self._engine, target), format or format_for(target), everything)

    def backup(self, path: Path) -> None:
        """Write a consistent copy of the whole store, for `wellkept.restore`.

        Args:
            path: The file to write, outside the store's folder.
        """
        from wellkept.admin.backups import backup

        backup(self._engine, self._authorize(Action.ADMINISTER), user_path(path))

    def doctor(self) -> builtins.list[Check]:
        """Verify the database, and the tenant's audit chains and indexes."""
        from wellkept.admin.doctor import examine

        return examine(self._engine, self._authorize(Action.ADMINISTER))

    def rebuild(self, *, progress: Progress | None = None) -> int:
        """Mend the tenant's word index, and embed what lacks a vector. Returns how many records were embedded.

        Args:
            progress: Called now and then with how much is done, and of how much.
        """
        from wellkept.admin.doctor import rebuild

        return rebuild(self._engine, self._authorize(Action.ADMINISTER), progress)

    def catch_up(self, *, progress: Progress | None = None) -> int:
        """Embed all of this handle's records that lack a vector. Reads do the same, a share at a time.

        Args:
            progress: Called now and then with how much is done, and of how much.
        """
        from wellkept.admin.doctor import embed_backlog

        scope = self._authorize(Action.READ)
        return embed_backlog(self._engine, scope.tenant, scope.memory_spaces, progress)

    def rescrub(self) -> Receipt:
        """Apply today's scrubbing rules to all that the tenant has stored, and erase what they find."""
        from wellkept.admin.doctor import rescrub

        return rescrub(self._engine, self._authorize(Action.ADMINISTER))

    def _authorize(self, action: Action, query: str | None = None, *, dry_run: bool = False) -> Scope:
        """Check the caller's access, and store what their hooks deferred, which was said before this call.

        Retention rides on the call too. A dry run does neither, since it writes nothing.
        """
        if not self._engine.run_options.low_latency:
            wait_for_hooks(self._engine.store.backend.folder)
        scope = authorization.authorize(self._engine, self._caller, action, query)
        if dry_run:
            return scope
        people = None if action is Action.ADMINISTER else [scope.person]
        if self._store_deferred(people, must=action in (Action.CREATE, Action.UPDATE, Action.DELETE)):
            scope = authorization.authorize(self._engine, self._caller, action, query)  # it may have made a project
        schedule.sweep_if_due(self._engine, scope)
        return scope

    def _export(self, destination: AbstractContextManager[IO[str]], format: str, everything: bool) -> None:
        from wellkept.admin.exporting import export

        whole = everything or format == "tombstones"
        scope = self._authorize(Action.ADMINISTER if whole else Action.EXPORT)
        with destination as file:
            export(self._engine, scope, file, format, self._engine.store.tenants() if whole else None)

    def _reading(self, all_projects: bool, query: str | None = None) -> Scope:
        scope = self._authorize(Action.READ, query)
        return replace(scope, project=None, all_projects=True) if all_projects else scope

    def _store_deferred(self, people: Collection[str] | None, *, must: bool) -> bool:
        """Returns whether any message waited. Unless it `must`, it leaves them while the store cannot be written."""
        engine, tenant = self._engine, self._caller.tenant
        if engine.run_options.low_latency or not (waiting := engine.store.deferred.waiting(tenant, people)):
            return False
        from wellkept.write.deferring import store_deferred

        try:
            store_deferred(engine, tenant, waiting, wait=must)
        except Unavailable:
            if must:
                raise
        return True

    def _budget(self, budget: int | None) -> int:
        return int(self._engine.config.context.budget) if budget is None else limits.check_count(budget, "budget")

    def _query(self, query: object) -> str:
        return self._engine.fields.scrub(limits.check_text(query, "The query", limits.QUERY_BYTES)).strip()

    def _project(self, project: object) -> str | Folder | None:
        """A name, or a path for the project that its folder belongs to."""
        fields = self._engine.fields
        if isinstance(project, os.PathLike | Folder):
            folder = project if isinstance(project, Folder) else locate(project)
            return fields.folder(folder)
        return None if project is None else fields.identifier(project, "project")

    def _remember(self, texts: Iterable[object], options: RememberOptions) -> builtins.list[Outcome]:
        from wellkept.write.flow import write
        from wellkept.write.requests import IncomingStatement, WriteOptions

        scope = self._authorize(Action.CREATE)
        requests = [IncomingStatement(text, options) for text in texts]
        results = write(self._engine, scope, requests, WriteOptions(batch_size=None))
        return [written.observed.outcomes[0] for written in results]

    def _with_links(self, all_projects: bool) -> Scope:
        """Authorize a read of subjects, for which an earlier release's memories must first gain their links."""
        from wellkept.write.links import link_older_memories

        scope = self._reading(all_projects)
        link_older_memories(self._engine, scope.tenant, scope.memory_spaces)
        return scope

    def _operator(self) -> Scope:
        """The scope of an administrator who opened the store itself, not of a token's bearer."""
        scope = self._authorize(Action.ADMINISTER)
        if scope.confined:
            authorization.refuse(self._engine, scope, Action.ADMINISTER, "Tokens are managed on the server itself.")
        return scope


def _listed(items: Iterable[Any], name: str) -> Iterable[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise BadInput(f"{name} must be a list, not {type(items).__name__}.")
    return items


def _page(after: object, limit: object) -> tuple[str, int | None]:
    if after is not None and authorization.checked_id(after) != after:
        raise BadInput("after must be the last id of the previous page.")
    return str(after or ""), None if limit is None else limits.check_count(limit, "limit", 2**31)
