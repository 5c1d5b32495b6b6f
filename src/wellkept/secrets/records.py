"""Secrets in a record of YAML, JSON, HCL or XML, where one member says what it is and another holds the value."""

from collections.abc import Iterator
from itertools import islice
from re import Match

from wellkept.secrets import values
from wellkept.secrets.margins import Line, Page
from wellkept.secrets.named import VALUE_KEY, Kind, Name, is_about, value_at
from wellkept.text.keywords import Keywords
from wellkept.text.scanning import Finding, compiled, positions

_NEAR = 600  # characters from a name to its value
_MAX_MEMBERS = 12
_VALUE = rf"(?<![\w$.-])(?:{VALUE_KEY})|<(?:value|string)>"
_ANY_KEY = r"""["']?[\w.-]{1,99}["']?(?:: *| *= *)"""
_LABEL = r"""(?i)(?:name|key)["']?(?: *[:=] *["']?|>)[\w./:-]*\Z"""
_OPENS = r"""["']?(?: "[\w-]{1,60}")?(?::? ?\{|:[ \t]*\r?\n| \w+="\w+">\r?\n|>\r?\n)"""
# What declares a record secret, whatever its name.
_MARKS = {
    "securestring": r"""securestring["']?(?:,|\s*\}|\r?\n|\Z)""",
    "sensitive": r"""(?<![\w-])sensitive"? *[:=] *true|(?<=set_)sensitive \{""",
    "noecho": r"""noecho"?: "?true""",
    ".azure.net/secrets/": "",
}
_KEYWORDS = Keywords(_MARKS)
_MANIFEST = r"""["']?kind["']?: ?["']?Secret\b"""
_MANIFEST_NAMES = ("Secret", "kubernetes_secret", "kubernetes_secret_v1")
_MAPPING = r"(?::| {1,40}=) ?(?:\{|(?=\r?\n))"
_DATA = rf"""(?<![\w.])(stringData|data)["']?{_MAPPING}"""


def record_secrets(page: Page, lower: str, names: list[Name]) -> Iterator[Finding]:
    text = page.text
    for name in names:
        if name.kind is Kind.MAYBE:
            if name.text.lower().endswith(("secrets", "passwords")):
                yield from _collection(page, name)
        elif opening := compiled(_OPENS).match(text, name.end):
            yield from _values(page, name, opening.end() - 1, is_inside=True)
        elif compiled(_LABEL).search(text, max(0, name.start - 80), name.start):
            yield from _values(page, name, name.start, is_inside=False)
    for keyword in _KEYWORDS.found_in(lower):
        for at in positions([keyword], lower):
            if mark := compiled(_MARKS[keyword]).match(lower, at):
                name = Name(at, at, "secret", Kind.SECRET)
                yield from _values(page, name, max(at, mark.end() - 1), is_inside=mark[0].endswith("{"))
    if "stringData" in text or any(name.text in _MANIFEST_NAMES for name in names):
        yield from _manifests(page)


def _values(page: Page, name: Name, at: int, *, is_inside: bool) -> Iterator[Finding]:
    text, value_key = page.text, compiled(_VALUE)
    if not value_key.search(text, at if is_inside else max(0, at - _NEAR), at + _NEAR):
        return
    if span := _braces(text, at):
        keys = list(value_key.finditer(text, *span))
    else:
        row = page.row_of(at)
        members = _members(page, row + 1, 1) if is_inside and _has_children(page, row) else []
        members = members if is_inside else _beside(page, row)
        keys = [key for line in members if (key := value_key.match(text, line.start))]
    for key in keys:
        for _, start, end in value_at(text, key.end(), name, "sign"):
            yield min(name.start, start), start, end


def _braces(text: str, at: int) -> tuple[int, int] | None:
    """The record around a position, if it is written on one line."""
    start = text.rfind("{", max(0, at - _NEAR), at + 1)
    record = start >= 0 and compiled(r"\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){1,600}+\}").match(text, start)
    return record.span() if record and record.end() > at else None


def _has_children(page: Page, row: int) -> bool:
    return row + 1 < len(page.lines) and page.lines[row + 1].depth > page.lines[row].depth


def _level(page: Page, row: int, step: int) -> Iterator[Line]:
    """The lines as deep as this one, from it to its record's end or, with a step of -1, to its start."""
    depth = page.lines[row].depth
    for at in range(row, len(page.lines) if step > 0 else -1, step):
        line = page.lines[at]
        is_next_item = line.is_item and line.depth == depth and step > 0 and at != row
        if (line.text and line.depth < depth) or is_next_item or line.text in ("--", "---"):
            return
        if line.depth == depth:
            yield line
            if line.is_item and step < 0:
                return


def _members(page: Page, row: int, step: int) -> list[Line]:
    return list(islice(_level(page, row, step), _MAX_MEMBERS))


def _beside(page: Page, row: int) -> list[Line]:
    """The other members of a line's record. Where its key comes again, records follow each other without a break."""
    key = compiled(r"\W{0,2}\w{0,40}").findall(page.lines[row].text[:42])[0]
    after, before = _members(page, row, 1)[1:], _members(page, row, -1)[1:]
    repeat = next((at for at, line in enumerate(after) if line.text.startswith(key)), len(after))
    return after[:repeat] + ([] if any(line.text.startswith(key) for line in before) else before)


def _entries(page: Page, opening: int) -> list[Match[str]]:
    """The keys of the mapping that opens at a position, each up to its value."""
    if page.text.startswith("{", opening) and (span := _braces(page.text, opening)):
        return list(compiled(r"[{,] ?" + _ANY_KEY).finditer(page.text, *span))
    row = page.row_of(opening)
    lines = _level(page, row + 1, 1) if _has_children(page, row) else ()
    return [key for line in lines if (key := compiled(_ANY_KEY).match(page.text, line.start))]


def _collection(page: Page, name: Name) -> Iterator[Finding]:
    """Under `secrets:` stand the secrets themselves, or only where they are kept."""
    opening = compiled(rf"""["']?{_MAPPING}""").match(page.text, name.end)
    for key in _entries(page, opening.end() - 1) if opening else ():
        for finding in value_at(page.text, key.end(), name._replace(kind=Kind.SECRET), "sign"):
            if values.is_chosen(page.text[finding[1] : finding[2]]) and not is_about(key[0]):
                yield finding


def _manifests(page: Page) -> Iterator[Finding]:
    """Every value in the data of a Kubernetes Secret."""
    for data in compiled(_DATA).finditer(page.text):
        if data[1] == "stringData" or _is_in_manifest(page, data.start()):
            for key in _entries(page, data.end() - 1):
                yield from value_at(page.text, key.end(), Name(*key.span(), "SECRET", Kind.SECRET), "setting")


def _is_in_manifest(page: Page, at: int) -> bool:
    row, kind = page.row_of(at), compiled(_MANIFEST)
    if compiled(r'"kubernetes_secret\w{0,3}" (?:(?!\n\})[\s\S])*\Z').search(page.text, max(0, at - _NEAR), at):
        return True
    if at > page.lines[row].start + 1:  # the record is on one line
        return bool(kind.search(page.text, max(0, at - _NEAR), at + _NEAR))
    return any(kind.match(line.text) for line in _beside(page, row))
