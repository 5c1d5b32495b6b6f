"""Removes secrets from text. Finders point at them; this module cuts them out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from wellkept.core.config import ScrubSettings
from wellkept.core.errors import BadInput, TooLarge
from wellkept.secrets import personal
from wellkept.secrets.entropy import unknown_tokens
from wellkept.secrets.named import Kind, is_secret, name_kind, named_secrets
from wellkept.secrets.own_patterns import OwnPattern
from wellkept.secrets.places import placed_secrets
from wellkept.secrets.private_keys import private_keys
from wellkept.secrets.scrubbed import REDACTED, Scrubbed, _seal
from wellkept.secrets.values import is_unlike_words
from wellkept.secrets.vendors import vendor_tokens
from wellkept.text.escapes import Decoded
from wellkept.text.scanning import (
    ALPHANUMERIC,
    Finding,
    byte_mask,
    compiled,
    lowered,
    positions,
    runs,
    word_set,
)

Finder = Callable[[str], Iterable[Finding]]

MAX_JSON_DEPTH = 100
_MAX_PASSES = 8
_DEFAULTS = ScrubSettings()
_TOKEN_CHARACTERS = byte_mask(ALPHANUMERIC + "_-+/=.:~$")
_PRIVATE_TAG = r"(?i)(?:<|&lt;|\\u003c) ?(\\?/)? ?private(?: [^<>\n]{0,200}?)??(?<!/)(?:>|&gt;|\\u003e)"
_HEADERS = ("authorization", "cookie")
_NAME_KEYS = word_set("name key parameterkey")
_VALUE_KEYS = word_set("value default parametervalue")
_LABEL_WORDS = word_set(
    "my our your the a an this that it its here s is are was be to for of as and with use using set new old "
    "now please remember note save keep store user entered api key keys token password pass passphrase "
    "secret access private credential credentials card credit number pin bearer authorization export value "
    "current personal"
)


class Scrubber:
    """Immutable once built, so threads can share one."""

    def __init__(self, settings: ScrubSettings = _DEFAULTS) -> None:
        own: list[Finder] = [OwnPattern(pattern) for pattern in settings.extra_patterns]
        contacts = [personal.emails] * settings.emails + [personal.phones] * settings.phones
        self._for_text: list[Finder] = [_any_secrets, *own, *contacts]
        self._for_identifiers: list[Finder] = [_known_secrets, *own]
        self._allowlist = tuple(term for term in settings.allowlist if term)

    def scrub(self, text: str) -> Scrubbed:
        """Without secrets and without what `<private>` tags enclose."""
        return self._scrub(text, self._for_text)

    def scrub_without_nuls(self, text: str) -> Scrubbed:
        """As `scrub`, for a database, which cannot hold a NUL. One becomes a space, unless it splits what must go."""
        clean = self.scrub(text)
        if "\0" not in clean:
            return clean
        joined = self.scrub(clean.replace("\0", ""))
        final = joined if joined.redactions else self.scrub(clean.replace("\0", " "))
        return _seal(final, clean.redactions + final.redactions)

    def scrub_identifier(self, text: str) -> Scrubbed:
        """For refs, sessions, users and paths, which may be random or an address and must stay distinct."""
        return self._scrub(text, self._for_identifiers)

    def scrub_json(self, value: Any) -> tuple[Any, int]:
        """A scrubbed copy of JSON-like data, keys included, and the number of redactions."""
        counts: list[int] = []
        return self._scrub_value(value, "", counts, 0), sum(counts)

    def _scrub(self, text: str, finders: Sequence[Finder]) -> Scrubbed:
        """Cutting can bring a new secret together, so it repeats until nothing changes."""
        text, total = _well_formed(text), 0
        for _ in range(_MAX_PASSES):
            text, dropped = _without_private(text)
            text, redacted = _redact(text, self._spans(text, finders))
            if not dropped and not redacted:
                return _seal(text, total)
            total += dropped + redacted
        # Only text built for the purpose gets here, and none of it is trusted.
        return _seal(REDACTED, total)

    def _spans(self, text: str, finders: Sequence[Finder]) -> Iterator[tuple[int, int]]:
        findings = [finding for find in finders for finding in find(text)]
        if "\0" in text:  # it may separate words, as in /proc/PID/environ; decoded, it joins them
            findings += [finding for find in finders for finding in find(text.replace("\0", " "))]
        if (decoded := Decoded(text)).text:
            findings += [decoded.in_source(finding) for find in finders for finding in find(decoded.text)]
        for context, start, end in findings:
            if not any(term in text[max(context, start - 100) : end] for term in self._allowlist):
                yield start, end

    def _scrub_value(self, value: Any, name: str, counts: list[int], depth: int) -> Any:
        if depth > MAX_JSON_DEPTH:
            raise TooLarge(f"The data is nested more than {MAX_JSON_DEPTH} levels deep.")
        if isinstance(value, Mapping):
            return self._scrub_mapping(value, name, counts, depth)
        if isinstance(value, list | tuple):
            return [
                self._scrub_value(item, _name_before(value, index) or name, counts, depth + 1)
                for index, item in enumerate(value)
            ]
        if value is None or isinstance(value, bool | float):
            return value
        if not isinstance(value, str | int):
            raise BadInput(f"A value of type {type(value).__name__} is not JSON data.")
        text = str(value)
        clean = _seal(REDACTED, 1) if self._is_named_secret(name, text) else self.scrub_without_nuls(text)
        counts.append(clean.redactions)
        return clean if clean.redactions or isinstance(value, str) else value

    def _scrub_mapping(self, mapping: Mapping[Any, Any], outer: str, counts: list[int], depth: int) -> dict[str, Any]:
        clean: dict[str, Any] = {}
        labels = [value for key, value in mapping.items() if str(key).lower() in _NAME_KEYS and isinstance(value, str)]
        for key, value in mapping.items():
            name = max([*labels, outer], key=_kind_of) if str(key).lower() in _VALUE_KEYS else str(key)
            clean_key = self.scrub(str(key))
            counts.append(clean_key.redactions)
            # Two keys that were both secrets must not lose a value by merging.
            while clean_key in clean:
                clean_key = _seal(f"{clean_key} {len(clean)}", 0)
            clean[clean_key] = self._scrub_value(value, name, counts, depth + 1)
        return clean

    def _is_named_secret(self, name: str, value: str) -> bool:
        if any(term in name or term in value for term in self._allowlist):
            return False
        if name.lower().endswith(_HEADERS):
            return is_secret(name, Kind.TOKEN, value.replace(" ", ""))
        kind = name_kind(name)
        if kind is Kind.PASSWORD and 0 < len(value) < 4:
            return name.lower() not in ("pass", "pin")
        return is_secret(name, kind, value)


def _kind_of(name: str) -> Kind:
    return Kind.TOKEN if name.lower().endswith(_HEADERS) else name_kind(name)


def _name_before(items: Sequence[Any], index: int) -> str:
    """The secret's name that an item follows: a flag in a command's arguments, or the first of a pair."""
    name, item = items[index - 1] if index else None, items[index]
    if not (isinstance(name, str) and isinstance(item, str) and compiled(r"[\w-]{1,60}").fullmatch(name)):
        return ""
    is_given = (name.startswith("--") or len(items) == 2) and not item.startswith("--")
    return name if is_given and _kind_of(name) > Kind.MAYBE and is_unlike_words(item) else ""


def _known_secrets(text: str, *, with_entropy: bool = False) -> Iterator[Finding]:
    lower = lowered(text)
    yield from chain(named_secrets(text, lower), placed_secrets(text, lower), private_keys(text))
    yield from personal.card_numbers(text)
    if long_runs := list(runs(text, _TOKEN_CHARACTERS, 15)):
        yield from vendor_tokens(text, " ".join({text[start:end] for start, end in long_runs}))
        if with_entropy:
            yield from unknown_tokens(text, long_runs)


def _any_secrets(text: str) -> Iterator[Finding]:
    return _known_secrets(text, with_entropy=True)


def _well_formed(text: str) -> str:
    """Lone surrogates cannot be encoded, so they become the replacement character."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def has_private_part(text: str) -> bool:
    return bool(_without_private(text)[1])


def _without_private(text: str) -> tuple[str, int]:
    if not ("<" in text or "&" in text or "\\" in text) or "private" not in text.lower():
        return text, 0
    kept, depth, resume = [], 0, 0
    for tag in compiled(_PRIVATE_TAG).finditer(text):
        if not tag[1]:
            if not depth:
                kept.append(text[resume : tag.start()])
            depth += 1
        elif depth:
            depth, resume = depth - 1, tag.end()
    return "".join(kept) + ("" if depth else text[resume:]), len(kept)


def _redact(text: str, spans: Iterable[tuple[int, int]]) -> tuple[str, int]:
    """Spans that overlap each other or an earlier mark become one mark."""
    if not (found := list(spans)):
        return text, 0
    merged: list[list[int]] = []
    for start, end in sorted(found + [(at, at + len(REDACTED)) for at in positions([REDACTED], text)]):
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        elif end > start:
            merged.append([start, end])
    edges = [0, *chain.from_iterable(merged), len(text)]
    kept = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return REDACTED.join(kept), sum(text[start:end] != REDACTED for start, end in merged)


_DEFAULT = Scrubber()


def scrub(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED]`. It opens no store and loads no model.

    Args:
        text: Any text. The default rules apply; `Handle.scrub` applies a store's own.
    """
    if not isinstance(text, str):
        raise BadInput(f"The text to scrub must be a string, not {type(text).__name__}.")
    return str(_DEFAULT.scrub(text))


def is_only_secret(scrubbed: str) -> bool:
    """Whether nothing is left but marks and their label, as in "My GitHub token is [REDACTED]"."""
    if REDACTED not in scrubbed:
        return not scrubbed.strip()
    if compiled(r"\[REDACTED\]@\w").search(scrubbed):
        return False
    rest = compiled(r"\w+").findall(scrubbed.replace(REDACTED, " ").lower())
    return sum(word not in _LABEL_WORDS for word in rest) <= 2 and all(
        word.isascii() or len(word) < 12 for word in rest
    )
