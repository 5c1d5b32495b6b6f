"""A LangGraph store. A namespace is a project, and an item is a JSON file in it.

Memories would not do: they expire, and one replaces another by what it says, whereas an item must stay as it was put.
"""

import asyncio
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote

from langgraph.store.base import (
    BaseStore,
    GetOp,
    IndexConfig,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from wellkept.core.ids import digest
from wellkept.core.records import File
from wellkept.handle import Handle
from wellkept.interfaces.adapters.common import (
    ForkSafeLock,
    as_json,
    field_at,
    read_document,
    require_verified,
    satisfies,
    save_document,
)
from wellkept.interfaces.adapters.langgraph_ranking import Ranker

Namespace = tuple[str, ...]
Stored = tuple[Namespace, dict[str, Any]]

_ROOT = "langgraph"
_ESCAPED = re.compile("[/%\x00-\x1f\x7f-\x9f]")


class WellkeptStore(BaseStore):
    """Items belong to the handle's user."""

    def __init__(self, mem: Handle, *, index: IndexConfig | None = None) -> None:
        """`index` is as for LangGraph's own stores. Without its `embed`, the wellkept store's embedder ranks."""
        self._mem = mem
        self._ranker = Ranker(mem, index)
        self._writing = ForkSafeLock()  # or else an empty namespace could be erased under a new item
        self.index_config, self.embeddings = index, self._ranker.embeddings

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in _validated(ops)]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return [await self._arun(op) for op in _validated(ops)]

    async def _arun(self, op: Op) -> Result:
        """The caller's embeddings may work only on the caller's loop."""
        if not (isinstance(op, SearchOp) and op.query and self.embeddings):
            return await asyncio.to_thread(self._run, op)
        fitting = await asyncio.to_thread(self._fitting, op)
        return _page(op, fitting, await self._ranker.ascores(op.query, [document for _, document in fitting]))

    def _run(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._list_namespaces(op)
        with self._writing.lock:
            self._put(op)
        return None

    def _get(self, op: GetOp) -> Item | None:
        mem, file = self._find(op.namespace, op.key)
        return Item(**_fields(op.namespace, read_document(mem, file.id) | {"item": op.key})) if file else None

    def _put(self, op: PutOp) -> None:
        mem, file = self._find(op.namespace, op.key)
        if op.value is not None:
            now = datetime.now(UTC).isoformat()
            created = read_document(mem, file.id)["created"] if file else now
            about = {"created": created, "updated": now, "ranked": op.index is not False}
            about |= {"fields": list(op.index)} if isinstance(op.index, list | tuple) else {}
            document = {"item": op.key, "data": as_json(op.value), **about}
            save_document(mem, _path(op.namespace), _file_name(op.key), document)
        elif file:
            self._ranker.clear_cache()
            require_verified(mem.forget(file.id))
            if _is_unused(mem):
                require_verified(mem.forget(project=_path(op.namespace)))  # its name may be a person's

    def _search(self, op: SearchOp) -> list[SearchItem]:
        fitting = self._fitting(op)
        documents = [document for _, document in fitting]
        return _page(op, fitting, self._ranker.scores(op.query, documents) if op.query else [None] * len(fitting))

    def _fitting(self, op: SearchOp) -> list[Stored]:
        wanted = as_json(op.filter or {})
        stored = [
            (_namespace(file), read_document(mem, file.id))
            for mem, files in self._projects_under(op.namespace_prefix)
            for file in files
        ]
        return [(namespace, document) for namespace, document in stored if _has(document["data"], wanted)]

    def _list_namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        every = {_namespace(file) for _, files in self._projects_under(()) for file in files}
        fitting = (
            namespace for namespace in every if all(_matches(namespace, rule) for rule in op.match_conditions or ())
        )
        return sorted({namespace[: op.max_depth] for namespace in fitting})[op.offset : op.offset + op.limit]

    def _find(self, namespace: Namespace, key: str) -> tuple[Handle, File | None]:
        mem = self._mem.scoped(project=_path(namespace))
        files = mem.files(_path(namespace), name=_file_name(key))
        return mem, next((file for file in files if not file.deleted), None)

    def _projects_under(self, prefix: Namespace) -> Iterator[tuple[Handle, list[File]]]:
        """A project's name ignores case, so each file has its exact namespace as its conversation."""
        start = f"{_path(prefix)}/"
        for name in sorted({project.name for project in self._mem.projects()}):
            if f"{name}/".casefold().startswith(start.casefold()):
                mem = self._mem.scoped(project=name)
                yield (
                    mem,
                    [file for file in mem.files() if f"{file.conversation}/".startswith(start) and not file.deleted],
                )


def _validated(ops: Iterable[Op]) -> list[Op]:
    listed = list(ops)
    for op in listed:
        validate_op_namespace(op)
    return listed


def _page(op: SearchOp, fitting: Sequence[Stored], scores: Sequence[float | None]) -> list[SearchItem]:
    """With a query, the best come first, and last those that are not indexed."""
    found = [SearchItem(**_fields(*item), score=score) for item, score in zip(fitting, scores, strict=True)]
    found.sort(key=lambda item: (item.score is None, -(item.score or 0), item.created_at))
    return found[op.offset : op.offset + op.limit]


def _is_unused(mem: Handle) -> bool:
    """Whether the handle's project holds nothing. Its listings include personal records, and not other members'."""
    project = mem.current_project()
    if project is None or project.shared_with or any(file.project_id for file in mem.files()):
        return False
    return not any(message.project for message in mem.history()) and not any(
        memory.project for memory in mem.list(status=None)
    )


def _path(namespace: Namespace) -> str:
    """Only what a name cannot hold is escaped, so that the scrubber and `forget` can read the labels."""
    return "/".join([_ROOT, *(_ESCAPED.sub(lambda found: quote(found[0], safe=""), label) for label in namespace)])


def _namespace(file: File) -> Namespace:
    return tuple(map(unquote, file.conversation.split("/")[1:]))


def _file_name(key: str) -> str:
    return f"{digest(key)}.json"


def _fields(namespace: Namespace, document: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "namespace": namespace,
        "key": document["item"],
        "value": document["data"],
        "created_at": datetime.fromisoformat(document["created"]),
        "updated_at": datetime.fromisoformat(document["updated"]),
    }


def _has(value: Any, conditions: Mapping[str, Any]) -> bool:
    return isinstance(value, Mapping) and all(_fits(field_at(value, key), wanted) for key, wanted in conditions.items())


def _fits(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, Mapping):
        return bool(value == wanted)
    if any(key.startswith("$") for key in wanted):
        return satisfies(value, wanted)
    return _has(value, wanted)


def _matches(namespace: Namespace, rule: MatchCondition) -> bool:
    size = len(rule.path)
    labels = namespace[:size] if rule.match_type == "prefix" else namespace[len(namespace) - size :]
    return size <= len(namespace) and all(want in ("*", label) for want, label in zip(rule.path, labels, strict=True))
