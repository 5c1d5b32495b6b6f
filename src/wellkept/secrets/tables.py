"""Secrets under a column's name: in CSV, Markdown, what a database prints, and SQL's INSERT."""

from collections.abc import Iterator

from wellkept.secrets import values
from wellkept.secrets.margins import NEW_LINE, Line, Page
from wellkept.secrets.named import Kind, Name, is_secret, name_kind
from wellkept.text.scanning import Finding, compiled

Cell = tuple[int, str]  # where it starts, and its text

_BARS = "[|│]"
_SPACES = " {2,}"
_SEPARATORS = (_BARS, "\t", ",", ";", _SPACES)
# Quick tests of a name's own line, since finding all lines takes time.
_BESIDE_A_BAR = r"""(?: \([\w ]{1,30}\))?["`*]{0,2} {0,60}+[|│]"""
_REST_OF_HEADER = (
    r"""(?:"?(?:[,;\t]|  )[\w ,;\t"/.#-]{0,400}+(?<![,;])|["`*]{0,2} {0,60}+"""
    r"|(?:,[\w, ]{1,400})?\) FROM stdin;)\r?\n"
)
_START_OF_HEADER = (
    r"""(?:[|│] *[`*]*|[^\s,][,;\t]"?|(?:(?<![^\n])|: |COPY \S+ \()(?:\w+, )+|[A-Za-z]  +)(?:\w+ ){0,2}\Z"""
)
_HEADING = r"[A-Za-z#][\w ()/.#-]{0,40}|"
_RULE = r"[-+=:|─│┌┬┐├┼┤ ]{3,}"
_PART = r"`?([^\s`]+)`? \(.*\)|\S+ / `?([^\s`]+)`?"  # a value with a remark, or a login
_COPY = r"COPY \S+ \((.+)\) FROM stdin;"
_INSERT = r"(?i)\(([\w\s,`\"\[\]]{1,1000})\)\s{0,9}values"
_SQL_VALUE = r"""N?'((?:[^'\\]|''|\\.){0,4000}+)'|"([^"]{0,4000})"|[^\s,()']{1,99}+(?:\([^()]{0,200}\))?"""


def table_secrets(page: Page, lower: str, names: list[Name]) -> Iterator[Finding]:
    text, done = page.text, 0
    for name in names:
        if name.start >= done and _may_be_in_a_table(text, name):
            findings, done = _table(page, page.row_of(name.start), done)
            yield from findings
    if names and "insert into" in lower:
        yield from _inserted(text)


def _may_be_in_a_table(text: str, name: Name) -> bool:
    if compiled(_BESIDE_A_BAR).match(text, name.end):
        return True
    if not (rest := compiled(_REST_OF_HEADER).match(text, name.end)):
        return False
    is_followed = compiled(r""""?(?:[,;\t]|  +)"?\w""").match(rest[0])
    return bool(is_followed or compiled(_START_OF_HEADER).search(text, max(0, name.start - 200), name.start))


def _table(page: Page, row: int, done: int) -> tuple[list[Finding], int]:
    """The secrets of the table that a line belongs to, and where it ends."""
    lines, findings = page.lines, list[Finding]()
    end = lines[row].start + len(lines[row].text)
    separator = next((each for each in _SEPARATORS if compiled(each).search(lines[row].text)), ",")
    while (
        separator == _BARS
        and row
        and lines[row - 1].edge >= done
        and compiled(r"[|│]|-\+-|┼").search(lines[row - 1].text)
    ):
        row -= 1
    row += _is_rule(lines[row])
    headings = _headings(lines[row : row + 2], separator)
    if row < len(lines) and (dump := compiled(_COPY).fullmatch(lines[row].text)):
        headings, separator = dump[1].split(", "), "\t"
    if not headings:
        return findings, end
    for at in range(row + 1, len(lines)):
        if _is_rule(line := lines[at]):
            continue
        # An id in the first column can pass for a line number.
        with_margin = line._replace(start=line.edge, text=page.text[line.edge : line.start] + line.text)
        readings = (_cells(reading, separator) for reading in (line, with_margin))
        if not (cells := next((cells for cells in readings if len(cells) == len(headings)), None)):
            break
        end = max(end, line.start + len(line.text))
        for heading, (start, value) in zip(headings, cells, strict=True):
            name = cells[0][1] if heading.lower() in ("value", "default") else heading
            if _is_secret(name, value):
                findings.append((line.start, start, start + len(value)))
            elif part := compiled(_PART).fullmatch(value):
                begin, stop = part.span(part.lastindex or 0)
                if name_kind(name[:60]) > Kind.MAYBE and _is_secret("secret", value[begin:stop]):
                    findings.append((line.start, start + begin, start + stop))
    return findings, end


def _is_rule(line: Line) -> bool:
    return bool(compiled(_RULE).fullmatch(line.text))


def _headings(top: list[Line], separator: str) -> list[str]:
    """The columns' names, if these two lines begin a table and not a list of settings or of arguments."""
    if len(top) < 2:
        return []
    header = top[0]._replace(text=top[0].text.replace("||", "|"))  # as Jira writes it
    headings = [text.partition(" (")[0] for _, text in _cells(header, separator)]
    if len(headings) < 2:
        return []
    if separator in (_BARS, _SPACES) and (_is_rule(top[1]) or header.text.isupper()):
        return headings
    is_spaced = separator == _SPACES or bool(compiled(r"[,;|│] ").search(header.text))
    if is_spaced and (separator != "," or header.depth or any(" " in heading for heading in headings)):
        return []
    return headings if headings[-1] and all(map(compiled(_HEADING).fullmatch, headings)) else []


def _cells(line: Line, separator: str) -> list[Cell]:
    cells, text = [], line.text.rstrip("|│") if separator == _BARS else line.text
    pattern = compiled(rf"""(?:\A{_BARS}?|{separator}) *+("(?:[^"]|""){{0,4000}}+"|(?:\\\||(?!{separator}).)*+)""")
    for cell in pattern.finditer(text):
        value = cell[1].rstrip()
        wrapping = compiled(r"""(\*\*|["`]|)(.*)\1""").fullmatch(value)
        cells.append((line.start + cell.start(1) + wrapping.start(2), wrapping[2]) if wrapping else (0, ""))
    return cells


def _is_secret(heading: str, value: str) -> bool:
    """A cell may hold a remark, or a secret's name."""
    heading = "password" if heading == "Pass" and values.is_chosen(value) else heading
    kind = name_kind(heading[:60])
    if kind < Kind.TOKEN or not is_secret(heading, kind, value) or " " in value:
        return False
    if compiled(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+").fullmatch(value) or values.is_code(value):
        return False
    if kind is Kind.TOKEN:
        return values.is_generated(value)
    return values.is_chosen(value) or (kind is Kind.PASSWORD and not values.is_description(value))


def _inserted(text: str) -> Iterator[Finding]:
    for insert in compiled(_INSERT).finditer(text):
        columns, at = compiled(r"\w+").findall(insert[1]), insert.end()
        column = 0
        while value := compiled(rf"(\)?,?)(?:{NEW_LINE}| )*+(\(?)\s*+(?:{_SQL_VALUE})").match(text, at):
            if not (value[2] or value[1] == ","):
                break
            at, column, group = value.end(), 0 if value[2] else column + 1, 3 if value[3] else 4
            if value[group] and column < len(columns) and _is_secret(columns[column], value[group]):
                yield insert.start(), *value.span(group)
