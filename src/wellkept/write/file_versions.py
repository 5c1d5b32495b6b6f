"""Recording a file's version, with the passages through which `search` finds it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from wellkept.core import limits
from wellkept.core.ids import new_id
from wellkept.core.kinds import Mark, Role
from wellkept.core.records import FileVersion, Message
from wellkept.core.scope import space_of
from wellkept.engine import Engine
from wellkept.storage.store import Transaction
from wellkept.storage.tables.records import Derived
from wellkept.text.splitting import passages

AS_LONG_AS_THE_FILE = datetime(3000, 1, 1, tzinfo=UTC)
EMBEDDED_AT_ONCE = 64  # passages; a longer file's vectors are left to later reads


def passages_for(engine: Engine, version: FileVersion) -> list[tuple[Message, Derived]]:
    text = version.content.decode() if version.content and version.is_text else ""
    pieces = [engine.fields.scrub(passage) for passage in passages(text, limits.TEXT_BYTES)]
    metadata = engine.fields.metadata({"file": version.name})
    messages = [
        Message(
            id=new_id("h"),
            tenant=version.tenant,
            user=version.user,
            project_id=version.project_id,
            session=version.conversation,
            role=Role.SYSTEM,
            text=piece,
            ref=engine.fields.path(version.file),
            at=version.at,
            created_at=version.at,
            expires_at=AS_LONG_AS_THE_FILE,
            metadata=metadata,
            key=f"{version.file}-{number}",
            mark=Mark.ORDINARY,
        )
        for number, piece in enumerate(pieces)
    ]
    return list(zip(messages, engine.derive_for(messages, embed=len(pieces) <= EMBEDDED_AT_ONCE), strict=True))


def add_version(tx: Transaction, version: FileVersion, passages: Sequence[tuple[Message, Derived]]) -> None:
    """Only the latest version is searched."""
    tx.files.add(version)
    tx.messages.delete(tx.messages.passages_of(space_of(version), version.file))
    tx.messages.add(passages)
