"""Following the edits to a Markdown file that was imported before.

Each entry is a message in the history, which supports its memory. An entry that has left the file loses its message,
and its memory goes out of use unless something else still supports it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from wellkept.core.kinds import Source, Status
from wellkept.core.lifetime import OPEN
from wellkept.core.records import Memory, Message
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.formats.entries import FILE_ID, NOTES, FileEntries
from wellkept.ledger import open_ledger
from wellkept.storage.store import Transaction
from wellkept.text.injected import without_injected
from wellkept.text.likeness import most_similar

MAX_PAIRS = 20_000  # compared to find rewordings; beyond it they count as removed and added

Record = TypeVar("Record", Memory, Message)


class FileEdits:
    """Make it before the file's entries are written, and call `retire` after."""

    def __init__(self, engine: Engine, scope: Scope, found: FileEntries, *, dry_run: bool) -> None:
        self._engine, self._scope, self._file = engine, scope, found.file
        self.name = engine.fields.path(found.file.name)
        self._texts = {str(entry.text): self._stored_form(entry.text) for entry in found.entries}
        self._present = set(self._texts.values())
        self._bare = self._present | {self._stored_form(entry.bare) for entry in found.entries}
        with engine.store.reading(scope.tenant) as tx:
            messages = self._of_file(tx.messages.page(scope.history_spaces[-1:], NOTES, after="", limit=None))
            stale = [message for message in messages if self._has_left(message)]
            self._stale = {message.id for message in stale}
            imported = [memory for memory in tx.memories.page(scope.own_spaces, OPEN) if self._may_follow(memory)]
            own = self._of_file(imported)
            supported = (memory for memory in imported if not self._stale.isdisjoint(memory.supports))
            left = {memory.id: memory for memory in (*own, *supported) if memory.text not in self._present}
            self.gone = self._unsupported(tx, left.values())
        known = {message.text for message in messages} | {memory.text for memory in own}
        self.replaces = self._reworded([text for text, stored in self._texts.items() if stored not in known])
        if stale and not dry_run:
            with open_ledger(engine, scope, engine.now()) as ledger:
                ledger.tx.messages.delete(stale)
                ledger.add_tombstones("swept", self._stale)

    def retire(self) -> int:
        """Take out of use what has left the file, and was not replaced. Returns how many."""
        if not self.gone:
            return 0
        with open_ledger(self._engine, self._scope, self._engine.now()) as ledger:
            standing = (memory for memory in ledger.load(memory.id for memory in self.gone) if memory.status in OPEN)
            leaving = self._unsupported(ledger.tx, standing)
            for memory in leaving:
                ledger.drop(ledger.load([memory.id])[0], "It is no longer in its file.")
                ledger.audit("invalidated", memory.id)
        return len(leaving)

    def _stored_form(self, text: object) -> str:
        return without_injected(self._engine.fields.scrub(str(text))).strip()

    def _may_follow(self, memory: Memory) -> bool:
        may_change = memory.user == self._scope.user and (memory.project_id is None or self._scope.may_write)
        return may_change and is_file_entry(memory)

    def _has_left(self, message: Message) -> bool:
        return message.text not in self._present or FILE_ID not in message.metadata

    def _of_file(self, records: Iterable[Record]) -> list[Record]:
        """Those with its id, and those of a file of its name that said mostly the same, as in another clone.

        An earlier release kept no id, only the name's last part, and left the headings out.
        """
        by_file: defaultdict[object, list[Record]] = defaultdict(list)
        for record in records:
            id, ref = record.metadata.get(FILE_ID), record.ref if isinstance(record, Message) else record.source_ref
            if id == self._file.id or ref == (self.name if id else PurePosixPath(self.name).name):
                by_file[id].append(record)
        found = by_file.pop(self._file.id, [])
        found += [record for record in by_file.pop(None, []) if record.text in self._bare]
        for group in by_file.values():
            found += group if 2 * sum(record.text in self._present for record in group) > len(group) else []
        return found

    def _unsupported(self, tx: Transaction, memories: Iterable[Memory]) -> list[Memory]:
        """Less those that another file, or the user, has said too."""
        listed = list(memories)
        others = {id for memory in listed for id in memory.supports} - self._stale
        standing = tx.messages.get(self._scope.history_spaces, others).keys()
        return [memory for memory in listed if standing.isdisjoint(memory.supports)]

    def _reworded(self, added: Sequence[str]) -> dict[str, str]:
        """The id of the memory that each new entry is a version of, by the entry's text."""
        old = [memory for memory in self.gone if memory.status is Status.CURRENT and not memory.confirmed]
        replaces = {}
        for text in added if len(added) * len(old) <= MAX_PAIRS else ():
            if (index := most_similar(self._texts[text], [memory.text for memory in old])) is not None:
                replaces[text] = old.pop(index).id
        return replaces


def is_file_entry(memory: Memory) -> bool:
    return memory.source is Source.IMPORT and memory.metadata.get("imported_from") == NOTES
