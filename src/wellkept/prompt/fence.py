"""The fence around memories in a prompt: making it, and keeping stored text inside it."""

import re
from collections.abc import Iterator

from wellkept.text.edits import Edit, edited
from wellkept.text.folding import FLAG, fold, fold_character
from wellkept.text.injected import GUARD
from wellkept.text.scanning import compiled, occurs
from wellkept.text.terminal import printable

# These are matched against the text's skeleton: folded, without spaces, hyphens and underscores.
_OPEN = r"(?:<|&(?:amp;)?lt;|&#0*60;|&#x0*3c;|\\u003c)"
_CLOSE = r">|&(?:amp;)?gt;|&#0*62;|&#x0*3e;|\\u003e"
_ROLES = (
    r"system(?:reminder|prompt|message|instructions?)?|sys|assistant"
    r"|user(?:query|message|promptsubmithook)?|human"
    r"|developer|instructions?|(?:antml:)?(?:tool|function)(?:use|calls?|results?|response|output)|tool"
    r"|im(?:start|end)|(?:start|end)ofturn"
)
_TAG = (
    rf"(?P<open>{_OPEN})(?:[\\/|]{{0,4}}(?:(?P<fence>memory\W?context)|(?P<role>{_ROLES}))"
    r"|\|[a-z▁]{2,30}\|)"
    rf"(?=(?P<rest>[^<>&]{{0,120}}?)(?P<close>{_CLOSE})|)"
    r"|(?P<square>\[)/?(?:inst|system(?:message|prompt)?|assistant)(?P<unsquare>\])"
)
_HEADING = r"end(?:of)?memory|persistentmemory|projectmemory|userprofile|memory(?=[(\[])|skills(?=[(\[])"
_SPEAKER = r"(?:system|assistant|human|user|developer)(?=[*\]]{0,2}:)"
_BARS = r"[═╤╧╪━]|[=＝≡⩵⩶꞊゠]{8,}"


def fence(body: str) -> str:
    """`body` must hold stored text only as `defuse` returns it."""
    return f"<memory-context>\n{GUARD}\n\n{body}\n\n═══ END MEMORY ═══\n</memory-context>"


def defuse(text: str) -> str:
    """One stored text, unable to end or forge the fence, its headings or a role."""
    text = printable(text)
    if not text.isascii():
        # Tag characters spell text that a model reads and a person does not see.
        text = compiled(rf"({FLAG})|[\U000e0000-\U000e007f]").sub(lambda match: match[1] or "", text)
    if not text.isascii() or "=" in text:
        text = compiled(_BARS).sub(lambda match: "-" * len(match[0]), text)
    return edited(text, sorted(_forgeries(text)))


def _forgeries(text: str) -> Iterator[Edit]:
    skeleton = "".join(fold(text).split()).replace("_", "").replace("-", "")
    if not any(sign in skeleton for sign in ("<", "&", "\\", "[", ":", "memory", "userprofile", "skills")):
        return
    headings = f"{_HEADING}|(?P<speaker>{_SPEAKER})"
    if not (occurs(_TAG, skeleton) or occurs(headings, skeleton)):
        return
    origin = [at for at, character in enumerate(text) for part in fold_character(character) if not _is_gap(part)]

    def span(match: re.Match[str], group: str | int = 0) -> tuple[int, int]:
        return origin[match.start(group)], origin[match.end(group) - 1] + 1

    for match in compiled(_TAG).finditer(skeleton):
        if not match["role"] or _is_role_tag(text, span(match, "open"), span(match, "role"), match):
            brackets = {"open": "(", "close": ")", "square": "(", "unsquare": ")"}
            yield from ((*span(match, group), new) for group, new in brackets.items() if match[group])
    for match in compiled(headings).finditer(skeleton):
        start, end = span(match)
        before = fold(text[max(0, start - 40) : start]).rpartition("\n")[2]
        if match["speaker"]:
            if not before.strip(" \t#*>"):
                yield start, end, f"({text[start:end]})"
        elif text[start:end].isupper() or before.rstrip().endswith(("==", "--")):
            yield start, end, f"({' '.join(fold(text[start:end]).split())})"


def _is_gap(character: str) -> bool:
    return character.isspace() or character in "_-"


def _is_role_tag(text: str, opener: tuple[int, int], name: tuple[int, int], match: re.Match[str]) -> bool:
    """Not `List<User>`, `<username>` or `load < system limit`."""
    is_attached = opener[1] == name[0]
    if is_attached and text[opener[0] - 1 : opener[0]].isalnum() and text[name[0] : name[1]].istitle():
        return False
    if match["close"] and not match["rest"].strip("|/"):
        return True
    ends_there = not text[name[1] : name[1] + 1].strip()
    return ends_there and (is_attached or "=" in (match["rest"] or "") or "/" in text[opener[1] : name[0]])
