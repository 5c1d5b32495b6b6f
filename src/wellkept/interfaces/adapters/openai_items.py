"""The OpenAI Agents SDK's items as messages, and back.

A message's text is the item's words, and its metadata holds the rest. What the model's API must get back whole,
although it looks like a secret, lies apart: ids in the message's ref, and ciphertext in an attached binary file.
"""

import base64
import gzip
import json
import os
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from wellkept.core import limits
from wellkept.core.errors import NotFound
from wellkept.core.ids import new_id
from wellkept.core.records import ATTACHED, Message
from wellkept.handle import Handle
from wellkept.interfaces.adapters.common import map_strings, read_document, save_document
from wellkept.text.decoding import is_binary_format
from wellkept.text.injected import without_injected
from wellkept.text.splitting import shorten

Json = dict[str, Any]
Path = Sequence[str | int]

KEY = "openai_agents"  # in a message's metadata
FILE_PREFIX = "openai-agents-"
_ROOM = limits.METADATA_BYTES * 3 // 4  # a redaction can be longer than what it replaces
_REF_ROOM = 3 * limits.NAME_BYTES
_WORDS = ("content", "text", "output", "arguments", "summary")
_ROLES = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}
_SHOWN = "(Memories were shown here. Recall them again if they are needed.)"

_IDS = {"id", "call_id", "caller_id", "approval_request_id", "response_id", "file_id", "container_id"}
_CIPHERTEXT = {"encrypted_content", "thought_signature", "signature", "fingerprint"}
_PAYLOADS = {("redacted_thinking", "data"), ("image_generation_call", "result"), ("input_audio", "data")}
_MEDIA = ("data:image/", "data:audio/", "data:application/pdf")
_FREE_FORM = {"arguments", "action", "tools", "attributes"}  # their keys are the application's, not the protocol's


def as_message(mem: Handle, session: str, item: Json, *, is_copy: bool = False) -> Json:
    """What `observe_many` takes. The files that it needs are stored at once. Nothing is learned from a copy."""
    opaque = list(_opaque_fields(item))
    ids = _fitting_a_ref([(path, value) for path, value in opaque if path[-1] in _IDS])
    sealed = [field for field in opaque if field not in ids]
    clean = _scrubbed(mem, item, [path for path, _ in sealed])
    found = list(_words(clean))
    words = "\n".join(text for _, text in found)
    role = "system" if is_copy else _ROLES.get(item.get("role", ""), "tool")

    record: Json = {"ids": [path for path, _ in ids]}
    # As a string, JSON is scrubbed again as text, which may take a quotation mark with it.
    if isinstance(text := clean.get("arguments"), str) and mem.scrub(text) != text and (parsed := _parsed(text)):
        clean["arguments"], record["parsed"] = parsed, True
    if len(found) == 1 and words.strip() and "arguments" not in clean and len(words.encode()) <= limits.TEXT_BYTES:
        record["words"] = found[0][0]
    rest = _changed(clean, [(record["words"], "")]) if "words" in record else clean
    # A memory inherits its message's metadata, and must not carry the whole message with it.
    if _fits_metadata(record | {"item": rest}) and (role != "user" or "words" in record or not words):
        record["item"] = rest
    else:
        record.pop("words", None)
        record["file"] = save_document(mem, session, _file_name("json"), clean).id
    if sealed:
        record["sealed"] = mem.upload_file(session, _file_name("gz"), _packed(sealed)).id

    if role != "user" and "words" not in record:  # nothing is learned from it, and the item is kept
        words = shorten(words, limits.TEXT_BYTES)
    attached = [record[name] for name in ("file", "sealed") if name in record]
    return {
        "text": words if words.strip() else f"({item.get('type', 'message')})",
        "role": role,
        # A message with a ref is stored only once, so each gets one of its own.
        "ref": " ".join([new_id("i"), *(value for _, value in ids)]) if ids else None,
        "metadata": {KEY: record} | ({ATTACHED: attached} if attached else {}),
    }


def as_item(mem: Handle, message: Message) -> Json | None:
    """`None` if one of its files was erased."""
    record = message.metadata[KEY]
    try:
        item = read_document(mem, record["file"]) if "file" in record else record["item"]
        fields = _unpacked(mem.read_file(record["sealed"])) if "sealed" in record else []
    except NotFound:
        return None
    # A ref that held a vendor's token has become a digest, and the item's scrubbed ids stand.
    fields.extend(zip(record.get("ids", ()), (message.ref or "").split(" ")[1:], strict=False))
    if words := record.get("words"):
        fields.append((words, message.text))
    if record.get("parsed"):
        fields.append((["arguments"], _compact(item["arguments"])))
    return _changed(item, fields)


def _opaque_fields(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    if isinstance(value, list):
        for index, part in enumerate(value):
            yield from _opaque_fields(part, [*path, index])
    elif isinstance(value, dict):
        kind = str(value.get("type", path[-1] if path else ""))
        for key, part in value.items():
            is_media = key in ("image_url", "file_data") and isinstance(part, str) and _is_media(part)
            is_opaque = key in _IDS or key in _CIPHERTEXT or (kind, key) in _PAYLOADS or is_media
            if is_opaque and isinstance(part, str) and part:
                yield [*path, key], part
            elif key not in _FREE_FORM:
                yield from _opaque_fields(part, [*path, key])


def _is_media(text: str) -> bool:
    """A data URL, or bare base64 of a format that is not text."""
    try:
        return text.startswith(_MEDIA) or is_binary_format(base64.b64decode(text, validate=True))
    except ValueError:
        return False


def _fitting_a_ref(ids: Sequence[tuple[Path, str]]) -> list[tuple[Path, str]]:
    """Some providers put a whole signature into a call's id."""
    longest = _REF_ROOM // max(len(ids), 1) - 1
    return [(path, value) for path, value in ids if len(value) <= longest and re.fullmatch("[!-~]+", value)]


def _packed(fields: Sequence[tuple[Path, str]]) -> bytes:
    """A very small archive has so many NULs that it can be taken for UTF-16 text, so it is filled up."""
    return gzip.compress(json.dumps({"fields": fields, "filler": os.urandom(768).hex()}).encode())


def _unpacked(content: bytes) -> list[tuple[Path, str]]:
    return [(path, value) for path, value in json.loads(gzip.decompress(content))["fields"]]


def _scrubbed(mem: Handle, item: Json, sealed: Sequence[Path]) -> Json:
    """Without secrets, recalled memories and sealed fields. Arguments that hold none of these keep every byte."""
    arguments = item.get("arguments")
    parsed = _parsed(arguments) if isinstance(arguments, str) else None
    blanked = _changed(item, [(path, "") for path in sealed]) | ({"arguments": parsed} if parsed else {})
    clean: Json = map_strings(mem.scrub(blanked), _without_memories)
    if parsed:
        clean["arguments"] = arguments if clean["arguments"] == parsed else _compact(clean["arguments"])
    return clean


def _parsed(arguments: str) -> Any:
    """`None` for a model's broken JSON, which is scrubbed as text."""

    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        parsed = json.loads(arguments, parse_constant=refuse)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict | list) else None


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _without_memories(text: str) -> str:
    """A copy of a recalled memory would outlive its erasure."""
    own = without_injected(text)
    return str(text) if own == text else own.strip() or _SHOWN


def _words(value: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str) and value:
        yield path, value
    elif isinstance(value, dict | list):
        for step in range(len(value)) if isinstance(value, list) else filter(value.__contains__, _WORDS):
            yield from _words(value[step], [*path, step])  # type: ignore[index]


def _changed(item: Json, fields: Sequence[tuple[Path, Any]]) -> Json:
    copy = deepcopy(item)
    for (*steps, last), value in fields:
        part: Any = copy
        for step in steps:
            part = part[step]
        part[last] = value
    return copy


def _fits_metadata(record: Json) -> bool:
    return len(json.dumps(record, ensure_ascii=False).encode()) <= _ROOM and _depth(record) < limits.METADATA_DEPTH


def _depth(value: Any) -> int:
    parts = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_depth, parts), default=0) if isinstance(value, dict | list) else 0


def _file_name(ending: str) -> str:
    return f"{FILE_PREFIX}{new_id('i')}.{ending}"
