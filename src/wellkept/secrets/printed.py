"""Secrets known by the command that printed them, such as `echo $DB_PASSWORD` or `gh auth token`."""

from collections.abc import Iterator

from wellkept.secrets import values
from wellkept.secrets.margins import FIELD
from wellkept.secrets.named import Kind, name_kind
from wellkept.text.keywords import Keywords
from wellkept.text.scanning import Finding, compiled

_MAX_PIPELINE = 2000  # characters
_READS_A_STORE = (
    r"\b(?:auth[ :]token|print-\w+-token|get-(?:login-password|secret-value|access-token)|create token|whoami -t"
    r"|secrets? (?:versions access|show|get|reveal)|kv get|vault (?:read|print token)|op (?:read|item get)"
    r"|(?:go)?pass show|bw get|secret-tool lookup|keyring get|find-\w+-password)\b"
    r"|--with-decryption|\bget secrets?\b.*(?:\.data|template|base64)"
    r"|\bcat .*/secrets/[\w/-]+(?:\.txt)?(?!\S)"
)
# A program that prints what it is given the name of, and the pattern of such a name.
_PRINTERS = (
    (r"(?i)\b(?:echo|printf|write-(?:host|output))\b|\A\s*(?=\$env:\w+\s*\Z)", r"(?:\$\{?(?:env:)?|%)(\w+)(?!\w|:?\+)"),
    (
        r"\b(?:printenv|jq|yq|awk|get-parameter|(?:terraform|tofu|stack)(?: -\S+)? output"
        r"|(?:config\w*|env)[ :-]+get)\b",
        r"(\w+)",
    ),
    (
        r"""(?i) --(?:query|extract)\b|["']select(?= \w+ from )""",
        r"(?i)\A[ =][^ ]*?(\w+?)s?(?:\W+(?:\d\W+)?value)?\W*(?: |\Z)",
    ),
    (r"\b(?:print\(|console\.log\(|puts |node -p )|\A\s*(?=os\.)", r"(?i)env(?:iron)?(?:\.get)?\W{1,3}(\w+)"),
    (r"\b(?:cat|Get-Content) ", r"([\w-]+)(?:\.txt)?(?![^\s|])"),
    (r"\b(?:grep|rg)\b(?=.*\| *(?:cut|awk|sed)\b)", r"(\w+)"),
)
_FILTER = r"\s*(?:base64|jq|yq|cut|tr|head|tail|awk|sed|grep|cat|tee|sort|xargs(?: echo)?\s*\Z|python3? -m json)\b"
_PROMPT = r"(?:\S{0,80}[$❯]|\S{1,60}@\S{1,80}(?: \S{1,60})? ?[#%]|PS [^>\n]{0,99}>|>>>) "
_PROMPT_SIGNS = Keywords(["$ ", "❯ ", "@", ">>> ", "PS "])
_WORD = r"""(?<![\w"\\])"((?:[^"\\\n]|\\.){1,4000}+)"(?!:)|(?<!\S)([^\s"{\[]\S*+)"""


def revealing(command: str) -> str:
    """The part of a command line that prints a secret, or nothing."""
    for pipeline in compiled(r"&&|\|\||[;\n]").split(command.replace("\\\n", " ")):
        if len(pipeline) <= _MAX_PIPELINE and _reveals(pipeline):
            return str(pipeline.strip())
    return ""


def _reveals(pipeline: str) -> bool:
    if not compiled(r"\s*(?:echo|printf) ").match(pipeline):
        pipeline = compiled(r"\$\([^)]*\)?").sub("", pipeline)  # its output goes to the command around it
    unquoted = compiled(r"""'[^']*'|"[^"]*\"""").sub("", pipeline)
    if compiled(r"(?<![2=-])>(?!&)").search(unquoted) or not all(map(compiled(_FILTER).match, unquoted.split("|")[1:])):
        return False
    for program, name in _PRINTERS:
        found = compiled(program).search(pipeline)
        if found and any(map(_names_a_secret, compiled(name).findall(pipeline[found.end() :]))):
            return True
    return bool(compiled(_READS_A_STORE).search(pipeline))


def _names_a_secret(name: str) -> bool:
    kind = name_kind(name[-60:])
    return (kind >= Kind.TOKEN and name not in ("PWD", "OLDPWD", "PASS", "auth")) or name.endswith("_KEY")


def output_secrets(command: str, text: str, start: int = 0, end: int | None = None) -> Iterator[Finding]:
    """What may be the value, in the output of a command that prints a secret. Messages stay."""
    own = set(compiled(r"""[^\s"']+""").findall(command))
    for line in compiled(rf"(?m)^{FIELD}[ \t]*([^\r\n]+)").finditer(text, start, len(text) if end is None else end):
        whole = line[1].rstrip()
        if whole.startswith("command: "):
            continue
        is_alone = " " not in whole and not whole.endswith(":") and not compiled(r"""[{\["']|\w+=[^=]""").match(whole)
        if (is_alone and len(whole) > 3) or compiled(r"[a-z]{4,}(?: [a-z]{4,}){3,}").fullmatch(whole):
            if whole not in own and not values.is_placeholder(whole):
                yield line.start(), line.start(1), line.start(1) + len(whole)
            continue
        is_short = sum(word not in own for word in whole.split()) <= 4
        for word in compiled(_WORD).finditer(text, *line.span(1)):
            group = word.lastindex or 0
            if (
                (is_short or word[1])
                and word[group] not in own
                and _may_be_value(word[group], is_whole=word[0] == whole)
            ):
                yield line.start(), *word.span(group)


def _may_be_value(word: str, *, is_whole: bool) -> bool:
    if "[REDACTED]" in word or values.is_placeholder(word) or word.endswith(":"):
        return False
    return is_whole or values.is_chosen(word.strip("'"))


def session_secrets(text: str) -> Iterator[Finding]:
    """In a pasted terminal session, output runs from a command to the next prompt or blank line."""
    if "\n" not in text or not _PROMPT_SIGNS.found_in(text):
        return
    # A line break is found faster than a line's start. With one put in front, a match ends where its output starts.
    for typed in compiled(rf"\n{FIELD} {{0,8}}+{_PROMPT}(.+)(?=\n)").finditer(f"\n{text}"):
        if revealing(typed[1]):
            after = compiled(rf"(?m)^(?:{FIELD} {{0,8}}{_PROMPT}|[ \t\r]*$|```)").search(text, typed.end())
            yield from output_secrets(typed[1], text, typed.end(), after.start() if after else None)
