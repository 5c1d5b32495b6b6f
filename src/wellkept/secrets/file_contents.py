"""An uploaded file on its way in: whatever may be text is scrubbed, and anything else is kept as it is."""

import hashlib
import io
import re
from dataclasses import replace

from wellkept.core import limits
from wellkept.core.errors import BadInput, TooLarge
from wellkept.core.records import FileVersion
from wellkept.secrets.fields import Fields
from wellkept.text.decoding import encoding_of, is_binary_format

ACTIONS = ("Upload", "Update", "Revert", "Delete")
_CONTROL = re.compile("[\x00-\x07\x0e-\x1a\x1c-\x1f]")
_MAX_CONTROLS = 0.01  # of a text's characters; a log may hold a stray one
_FOR_NUL = "\u2028"  # the scrubber drops NULs, so a line separator that Latin-1 lacks stands in for them
_WIDE = ("utf-16", "utf-32")
_PRINTABLE = bytes([*b"\t\n\r", *range(0x20, 0x7F)])
_MIN_PRINTABLE = 0.5  # of the bytes other than NUL, in what may be text; of random bytes, 0.38 are


def scrubbed_version(fields: Fields, version: FileVersion) -> FileVersion:
    """With its words scrubbed, and its size, kind and blob taken from what is left."""
    return scrubbed_and_counted(fields, version)[0]


def scrubbed_and_counted(
    fields: Fields, version: FileVersion, encoding: str | None = None
) -> tuple[FileVersion, int, str | None]:
    """As `scrubbed_version`, with the number of secrets that were removed, and the encoding in which text was read."""
    content, redactions = version.content, 0
    if version.action not in ACTIONS or (content is None) != (version.action == "Delete"):
        raise BadInput("A file's content must be bytes.")
    if content is not None and len(content) > limits.FILE_BYTES:
        raise TooLarge(f"The file is over the limit of {limits.FILE_BYTES // 2**20} MiB.")
    codec = None if content is None else _codec(fields, content)
    text = None if content is None else _as_text(content, str(codec))
    if text is not None:
        clean = fields.scrub(text)
        content, redactions = clean.encode(), clean.redactions
    elif content and _may_be_text(content):
        content, redactions = _scrubbed_bytes(fields, content)
    if encoding and version.content is not None:
        # A wrong encoding can garble a secret so that it is missed, and can be had back.
        text, codec = _as_text(version.content, encoding), encoding
        if text is None or (clean := fields.scrub(text)).redactions < redactions:
            raise BadInput(f"The file is not text in {encoding}.")
        content, redactions = clean.encode(), clean.redactions
    name = limits.check_text(version.name, "The file's name", limits.NAME_BYTES).replace("\\", "/").rsplit("/", 1)[-1]
    version = replace(
        version,
        user=fields.identifier(version.user, "user"),
        conversation=fields.identifier(version.conversation, "conversation"),
        name=fields.path(" ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", name).split()) or "file"),
        content=content,
        size=len(content or b""),
        is_text=text is not None,
        blob=None if content is None else hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest(),
    )
    return version, redactions, None if text is None else codec


def _as_text(content: bytes, codec: str) -> str | None:
    if content.startswith(b"%PDF-"):  # it may be all ASCII, but any change breaks its offsets
        return None
    try:
        text = content.decode(codec)
    except UnicodeError:
        return None
    return text if len(_CONTROL.findall(text)) <= len(text) * _MAX_CONTROLS else None


def _codec(fields: Fields, content: bytes) -> str:
    """Text with a few stray NULs can pass for UTF-16. No reading may be taken that hides a secret."""
    detected = encoding_of(io.BytesIO(content))
    is_unmarked = detected.startswith(_WIDE) and detected.endswith(("-le", "-be"))
    hides_one = is_unmarked and fields.scrub(content.decode("latin-1").replace("\0", _FOR_NUL)).redactions
    return "latin-1" if hides_one else detected


def _may_be_text(content: bytes) -> bool:
    """Such as a log with many control characters, or text that no one encoding fits."""
    filled = content.replace(b"\0", b"")
    printable = len(filled) - len(filled.translate(None, _PRINTABLE))
    return printable >= len(filled) * _MIN_PRINTABLE and not is_binary_format(content)


def _scrubbed_bytes(fields: Fields, content: bytes) -> tuple[bytes, int]:
    """Remove secrets, and leave the rest as it is. Latin-1 maps each byte to a character and back."""
    detected = _codec(fields, content)
    codec = detected if detected.startswith(_WIDE) else "latin-1"  # byte by byte, wide text would hide its secrets
    clean = fields.scrub(content.decode(codec, errors="replace").replace("\0", _FOR_NUL))
    if not clean.redactions:
        return content, 0
    return clean.replace(_FOR_NUL, "\0").encode(codec, errors="replace"), clean.redactions
