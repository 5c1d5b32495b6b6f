"""The public methods. Each checks access and calls one flow.

Flows are imported where they are called: a hook process has about 100 ms, and needs one of them.
"""

from __future__ import annotations

import builtins
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from types import EllipsisType
from typing import Any, Self

from wellkept.core import limits
from wellkept.core.errors import BadInput
from wellkept.core.folders import locate
from wellkept.core.kinds import Access, Status, member
from wellkept.core.lifetime import aged
from wellkept.core.private_files import user_path
from wellkept.core.records import Commit, Event, File, Memory, Message, Project
from wellkept.core.results import Check, Consolidation, Hit, Metrics, Observed, Outcome, Progress, Receipt, Report
from wellkept.core.scope import Caller, Folder, Scope
from wellkept.core.time import Moment
from wellkept.engine import Engine
from wellkept.governance import access
from wellkept.governance.access import Action
from wellkept.retrieval.filters import one_or_many, read_filters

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
        """Another handle on the same engine. What is left out is kept; only an admin may change identity or role."""
        fields, caller = self._engine.fields, self._caller
        changed = replace(
            caller,
            tenant=caller.tenant if tenant is ... else fields.identifier(tenant, "tenant"),
            user=caller.user if user is ... else fields.identifier(user, "user"),
            project=caller.project if project is ... else self._project(project),
            session=caller.session
            if session is ...
            else None
            if session is None
            else fields.identifier(session, "session"),
            access=caller.access if role is ... else member(Access, role, "role"),
        )
        keeps_identity = (changed.tenant, changed.user) == (caller.tenant, caller.user)
        if caller.access is not Access.ADMIN and not (
            keeps_identity and changed.access in (caller.access, Access.READER)
        ):
            self._may(Action.ADMINISTER)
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
    ) -> Outcome:
        """Ask for a fact to be kept. It is, unless it is hedged, inferred, passing, unsafe or untrusted."""
        wishes = {"source": source, "type": type, "scope": scope, "expires": expires, "sensitive": sensitive}
        return self._remember(
            [text], wishes | {"pinned": pinned, "replaces": replaces, "at": at, "metadata": metadata}
        )[0]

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
        """`remember` for each text, in one transaction."""
        wishes = {"source": source, "type": type, "scope": scope, "expires": expires, "sensitive": sensitive}
        more = {"pinned": pinned, "replaces": replaces, "at": at, "metadata": metadata}
        return self._remember(_listed(texts, "texts"), wishes | more)

    def observe(
        self,
        text: str,
        *,
        role: str = "user",
        speaker: str | None = None,
        at: Moment | None = None,
        ref: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Observed:
        """Keep something that was said or done as history. A user's durable statements become candidates."""
        limits.check_text(text, "The text", limits.TEXT_BYTES)
        message = {"text": text, "role": role, "speaker": speaker, "at": at, "ref": ref, "metadata": metadata}
        return self.observe_many([message])[0]

    def observe_many(self, messages: Iterable[Mapping[str, Any]]) -> builtins.list[Observed]:
        """`observe` for dicts with `text` or `content`. If one is bad, none is stored."""
        from wellkept.intake.observe import arrivals, observe

        scope = self._may(Action.CREATE)
        return observe(self._engine, scope, arrivals(self._engine, scope, _listed(messages, "messages")))

    def ingest(self, *paths: Path, role: str | None = None, progress: Progress | None = None) -> Report:
        """Read messages and documents into the history, from files, folders or `-` (standard input).

        Ingesting a file again adds nothing. `role` is for what has none of its own.
        """
        from wellkept.formats.reading import entries_of
        from wellkept.intake.bulk import take_in

        scope = self._may(Action.CREATE)
        return take_in(self._engine, scope, entries_of(paths, role, progress))

    def import_from(
        self, path: Path, *, dry_run: bool = False, keep_days: float | None = None, progress: Progress | None = None
    ) -> Report:
        """Bring in a wellkept export, or another tool's memories or transcripts. The format is detected."""
        from wellkept.intake.importing import import_from

        scope = self._may(Action.CREATE)
        return import_from(self._engine, scope, user_path(path), dry_run, keep_days, progress)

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
    ) -> builtins.list[Hit]:
        """Usable memories that bear on the query, best first. Empty when nothing does."""
        from wellkept.retrieval.recall import recall

        engine, query = self._engine, self._query(query)
        filters = read_filters(engine, since=since, until=until, type=type, metadata=metadata)
        limit, moment = (
            limits.check_count(limit, "limit", limits.HITS),
            engine.moment(as_of, "as_of", end_of_day=True),
        )
        scope = self._may(Action.READ, query)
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
    ) -> builtins.list[Hit]:
        """The history, best first, each hit with up to `around` messages on either side."""
        from wellkept.retrieval.search import search

        engine, query = self._engine, self._query(query)
        filters = read_filters(engine, since=since, until=until, session=session, role=role, metadata=metadata)
        limit, around = (
            limits.check_count(limit, "limit", limits.HITS),
            limits.check_count(around, "around", 50),
        )
        scope = self._may(Action.READ, query)
        return search(engine, scope, query, limit, filters, around) if query else []

    def context(self, query: str | None = None, *, budget: int | None = None) -> str:
        """Fenced text for a prompt, within `budget` characters; empty when there is nothing to say."""
        return str(self.context_with_ids(query, budget=budget)["text"])

    def context_with_ids(
        self, query: str | None = None, *, budget: int | None = None, exclude: Iterable[str] = ()
    ) -> dict[str, Any]:
        """`context` without the memories that a conversation has seen: its `text`, and the `ids` that are in it."""
        from wellkept.retrieval.context import context

        query = None if query is None else self._query(query)
        budget = int(self._engine.config.context.budget) if budget is None else limits.check_count(budget, "budget")
        seen = {access.checked_id(id) for id in _listed(exclude, "exclude")}
        text, taken = context(self._engine, self._may(Action.READ, query), query, budget, seen)
        return {"text": text, "ids": [each.id for each in taken]}

    def get(self, id: str) -> Memory:
        """One memory, in any state."""
        engine, scope = self._engine, self._may(Action.READ)
        with engine.store.reading(scope.tenant) as tx:
            return aged(access.visible_memory(tx, scope, id), engine.now(), engine.policy)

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
    ) -> builtins.list[Memory]:
        """Memories, oldest first. `status=None` lists all; `after` is the last id of the previous page."""
        from wellkept.retrieval.listing import memories

        filters = read_filters(self._engine, since=since, until=until, type=type, metadata=metadata)
        statuses = one_or_many(Status, status, "status")
        return memories(self._engine, self._may(Action.READ), statuses, filters, *_page(after, limit))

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
    ) -> builtins.list[Message]:
        """Messages, in the order in which they were stored."""
        from wellkept.retrieval.listing import history

        filters = read_filters(self._engine, since=since, until=until, session=session, role=role, metadata=metadata)
        return history(self._engine, self._may(Action.READ), filters, *_page(after, limit))

    def versions(self, id: str) -> builtins.list[Memory]:
        """Every version of a memory, oldest first."""
        from wellkept.retrieval.listing import versions

        return versions(self._engine, self._may(Action.READ), self.get(id))

    def handoff(self) -> str:
        """A Markdown briefing: decisions, requirements, open tasks, deadlines and disputes."""
        from wellkept.retrieval.handoff import handoff

        return handoff(self._engine, self._may(Action.READ))

    # The life of a memory

    def review(self) -> builtins.list[Memory]:
        """What waits for a person: conflicted, pending and stale memories."""
        from wellkept.intake.review import waiting

        return waiting(self._engine, self._may(Action.READ))

    def confirm(self, id: str) -> Memory:
        """Admit a pending memory, choose its side of a conflict, or revalidate it."""
        from wellkept.intake.review import confirm

        return confirm(self._engine, self._may(Action.UPDATE), id)

    def reject(self, id: str) -> Memory:
        """Drop what waits, or invalidate a current memory. Its text stays until `forget` or retention."""
        from wellkept.intake.review import reject

        return reject(self._engine, self._may(Action.UPDATE), id)

    def correct(self, id: str, text: str, *, reason: str | None = None) -> Outcome:
        """Give a memory a new version."""
        return self._remember([text], {"replaces": access.checked_id(id), "reason": reason})[0]

    def pin(self, id: str) -> Memory:
        """Put a memory in every context, and keep it from lapsing."""
        from wellkept.intake.review import pin

        return pin(self._engine, self._may(Action.UPDATE), id, True)

    def unpin(self, id: str) -> Memory:
        """Treat a pinned memory as any other."""
        from wellkept.intake.review import pin

        return pin(self._engine, self._may(Action.UPDATE), id, False)

    def complete_task(self, id: str) -> Memory:
        """End a task memory."""
        from wellkept.intake.review import complete_task

        return complete_task(self._engine, self._may(Action.UPDATE), id)

    def end_session(self) -> int:
        """End this session's working and session memories. Returns how many there were."""
        from wellkept.intake.review import end_session

        return end_session(self._engine, self._may(Action.UPDATE))

    def consolidate(self, *, dry_run: bool = False) -> Consolidation:
        """Merge the facts about one subject, and archive stale ones."""
        from wellkept.governance.consolidation import consolidate

        return consolidate(self._engine, self._may(Action.READ if dry_run else Action.UPDATE), dry_run=dry_run)

    def undo_consolidation(self, id: str) -> int:
        """Bring back what a consolidation merged or archived. Returns how many memories that was."""
        from wellkept.governance.consolidation import undo

        return undo(self._engine, self._may(Action.UPDATE), id)

    def sweep(self) -> dict[str, int]:
        """Apply retention now."""
        from wellkept.governance.retention import sweep

        return sweep(self._engine, self._may(Action.DELETE))

    def forget(
        self,
        id: str | None = None,
        *,
        about: str | None = None,
        project: str | None = None,
        user: str | None = None,
        session: str | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        """Erase a memory or message, a subject, a project, a user or a session, with all that derives from it."""
        from wellkept.files.markdown import read_edits_everywhere
        from wellkept.governance.erasure.forget import forget

        read_edits_everywhere(self._engine, self._may(Action.DELETE))
        selectors: dict[str, object] = {"id": id, "about": about, "project": project, "user": user, "session": session}
        return forget(self._engine, self._may(Action.DELETE), selectors, dry_run=dry_run)

    # Projects

    def projects(self) -> builtins.list[Project]:
        """Those that the user owns or was granted."""
        scope = self._may(Action.READ)
        return [each if each.owner == scope.user else replace(each, folders=()) for each in scope.projects]

    def current_project(self) -> Project | None:
        """The handle's project, once something has been stored in it."""
        project = self._may(Action.READ).project
        return next((each for each in self.projects() if project and each.id == project.id), None)

    def rename_project(self, name: str, new_name: str) -> Project:
        """Give a project another name. It keeps its folders and records."""
        from wellkept.governance.projects import rename

        return rename(self._engine, self._may(Action.UPDATE), name, new_name)

    def map_folder(self, folder: Path, project: str | None) -> Project | None:
        """Make a folder, and all below it, belong to a project; with `None`, undo that."""
        from wellkept.governance.projects import map_folder

        place = folder if isinstance(folder, Folder) else locate(user_path(folder))
        return map_folder(self._engine, self._may(Action.UPDATE), project, place.path)

    def share_project(self, name: str, user: str, *, role: str = "reader") -> Project:
        """Let another user of the tenant read, or also write, a project's memories."""
        from wellkept.governance.projects import share

        return share(self._engine, self._may(Action.UPDATE), name, user, member(Access, role, "role"))

    def unshare_project(self, name: str, user: str) -> Project:
        """Revoke a grant."""
        from wellkept.governance.projects import share

        return share(self._engine, self._may(Action.UPDATE), name, user, None)

    def complete_project(self, name: str) -> Project:
        """Start the retention clock of a project's memories."""
        from wellkept.governance.projects import complete

        return complete(self._engine, self._may(Action.UPDATE), name)

    # Skills and Markdown

    def save_skill(
        self, name: str, description: str, steps: str, *, source: str = "user", scope: str | None = None
    ) -> Outcome:
        """Keep a procedure. One of the same name gets a new version."""
        from wellkept.files import skills

        return skills.save(self._engine, self._may(Action.CREATE), name, description, steps, source, scope)

    def skills(self) -> builtins.list[Memory]:
        """The skills, by name. Each has its `name` and `description` as metadata, and its steps as text."""
        from wellkept.files import skills

        return [*skills.listed(self._engine, self._may(Action.READ)).values()]

    def skill(self, name: str) -> Memory:
        """One skill: the project's, or else the personal one."""
        from wellkept.files import skills

        return skills.named(self._engine, self._may(Action.READ), name)

    def sync_markdown(self, *, consolidate: bool = False) -> dict[str, builtins.list[str]]:
        """Take in hand edits, then rewrite `MEMORY.md`, `USER.md` and the skills. Only a folder store has them.

        Returns the `files`, within the store's folder, and `notes` on the edits. `consolidate` tidies a full file.
        """
        from wellkept.files.markdown import sync

        return sync(self._engine, self._may(Action.UPDATE if consolidate else Action.READ), consolidate=consolidate)

    # Files

    def upload_file(self, conversation: str, name: str, content: bytes) -> File:
        """Keep a file under git. One of the same name in the conversation gets a new version."""
        from wellkept.files import versioned

        return versioned.upload(self._engine, self._may(Action.CREATE), conversation, name, content)

    def update_file(self, id: str, content: bytes) -> File:
        """Commit a new version of a file."""
        from wellkept.files import versioned

        return versioned.update(self._engine, self._may(Action.UPDATE), id, content)

    def revert_file(self, id: str, version: str) -> File:
        """Commit an earlier version again. `version` is a hash, or its first 7 or more digits."""
        from wellkept.files import versioned

        return versioned.revert(self._engine, self._may(Action.UPDATE), id, version)

    def delete_file(self, id: str) -> File:
        """Commit a file's removal. Its versions stay until `forget`."""
        from wellkept.files import versioned

        return versioned.delete(self._engine, self._may(Action.DELETE), id)

    def files(self, conversation: str | None = None) -> builtins.list[File]:
        """The files, deleted ones included."""
        from wellkept.files import versioned

        return versioned.listed(self._engine, self._may(Action.READ), conversation)

    def read_file(self, id: str, version: str | None = None) -> bytes:
        """A file's content, now or at a commit."""
        from wellkept.files import versioned

        return versioned.content(self._engine, self._may(Action.READ), id, version)

    def file_history(self, id: str, *, limit: int = 50) -> builtins.list[Commit]:
        """A file's commits, newest first; at most 100."""
        from wellkept.files import versioned

        return versioned.history(self._engine, self._may(Action.READ), id, limit)

    def file_diff(self, id: str, version: str | None = None) -> str:
        """What a commit (by default the last) changed, as a unified diff."""
        from wellkept.files import versioned

        return versioned.diff(self._engine, self._may(Action.READ), id, version)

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
    ) -> builtins.list[Event]:
        """The user's audit log, oldest first. `after` is the last number of the previous page."""
        engine, scope = self._engine, self._may(Action.READ)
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
            )
            return [*found]

    def metrics(self) -> Metrics:
        """The quality measures that the store can tell of itself."""
        from wellkept.governance.metrics import live_metrics

        return live_metrics(self._engine, self._may(Action.READ))

    def export(self, path: Path, *, format: str | None = None, everything: bool = False) -> None:
        """Write the user's records, or with `everything` the whole store's, as JSON Lines, Markdown or CSV."""
        from wellkept.governance.exporting import export

        scope = self._may(Action.ADMINISTER if everything or format == "tombstones" else Action.EXPORT)
        whole = everything or format == "tombstones"
        export(self._engine, scope, user_path(path), format, self._engine.store.tenants() if whole else None)

    def backup(self, path: Path) -> None:
        """Write a consistent copy of the whole store, for `wellkept.restore`."""
        from wellkept.governance.backups import backup

        backup(self._engine, self._may(Action.ADMINISTER), user_path(path))

    def doctor(self) -> builtins.list[Check]:
        """Verify the database, and the tenant's audit chains and indexes."""
        from wellkept.governance.doctor import examine

        return examine(self._engine, self._may(Action.ADMINISTER))

    def rebuild(self, *, progress: Progress | None = None) -> int:
        """Mend the tenant's word index and embed what lacks a vector. `progress` is told: done, total."""
        from wellkept.governance.doctor import rebuild

        return rebuild(self._engine, self._may(Action.ADMINISTER), progress)

    def catch_up(self, *, progress: Progress | None = None) -> int:
        """Embed all of this handle's records that lack a vector. Reads do the same, a share at a time."""
        from wellkept.governance.doctor import embed_backlog

        scope = self._may(Action.READ)
        return embed_backlog(self._engine, scope.tenant, scope.memory_spaces, progress)

    def rescrub(self) -> Receipt:
        """Apply today's scrubbing rules to all that the tenant has stored, and erase what they find."""
        from wellkept.governance.doctor import rescrub

        return rescrub(self._engine, self._may(Action.ADMINISTER))

    def _may(self, action: Action, query: str | None = None) -> Scope:
        return access.authorize(self._engine, self._caller, action, query)

    def _query(self, query: object) -> str:
        return self._engine.fields.scrub(limits.check_text(query, "The query", limits.QUERY_BYTES)).strip()

    def _project(self, project: object) -> str | Folder | None:
        """A name, or a path for the project that its folder belongs to."""
        fields = self._engine.fields
        if isinstance(project, os.PathLike | Folder):
            folder = project if isinstance(project, Folder) else locate(project)
            return Folder(fields.path(folder.path), folder.root and fields.path(folder.root))
        return None if project is None else fields.identifier(project, "project")

    def _remember(self, texts: Iterable[object], wishes: Mapping[str, Any]) -> builtins.list[Outcome]:
        from wellkept.intake.remember import remember

        return remember(self._engine, self._may(Action.CREATE), ((text, wishes) for text in texts))


def _listed(items: Iterable[Any], name: str) -> Iterable[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise BadInput(f"{name} must be a list, not {type(items).__name__}.")
    return items


def _page(after: object, limit: object) -> tuple[str, int | None]:
    if after is not None and access.checked_id(after) != after:
        raise BadInput("after must be the last id of the previous page.")
    return str(after or ""), None if limit is None else limits.check_count(limit, "limit", 2**31)
