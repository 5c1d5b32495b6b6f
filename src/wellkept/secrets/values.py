"""Whether the value found in a secret's place is one, or only stands for one."""

from wellkept.secrets.entropy import randomness
from wellkept.secrets.scrubbed import REDACTED
from wellkept.text.scanning import compiled, word_set

_REFERENCE = (
    r"\$[{(]|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|\d|env:\w+)(?![\w!@#$%^*])|[{<]\w*\Z"
    r"|\{\{|#\{|<%"
    r"|\{[\w.\[\]!:]*\}|<[\w .-]+>|\[[A-Za-z_ ]+\]|%\(|%\w+%\Z|%[srvq]\Z|[:@!][A-Za-z_]+\Z"
    r"|(?:~|\.\.?|/(?:run|etc|var|home|Users|opt|tmp|usr|srv|mnt|root|dev|path|app|work\w*))/"
    r"|(?:https?|fileb?|op|vault|arn|env|secretsmanager|ssm):\S"
)
_FILLER = word_set(
    "your my here example placeholder changeme change replace insert todo tbd redacted hidden masked dummy "
    "fake sample password passwd pass pwd secret token key apikey"
)
# Types, literals, and what people say about a password rather than in it.
_NOT_VALUES = word_set(
    "auth args config missing pending "
    "none null nil true false yes no not on off undefined str string int integer number bool boolean bytes "
    "text varchar char any object optional required default empty blank unset unknown await new lambda self "
    "this that these the a an and or for to in is it if of with from as at by be use see same set sent kept "
    "wrong incorrect correct right invalid valid weak strong short long secure insecure safe unsafe simple "
    "easy hard complex good bad fine ok okay old gone lost stolen forgotten known different there what "
    "mandatory necessary important sensitive private public unique random temporary reset stale present "
    "absent plaintext prompt stdin input value data name user include omit always never auto bearer basic "
    "hash bcrypt argon2 argon2id scrypt pbkdf2 sha1 sha256 sha512 md5 base64 utf-8 oauth2 2fa scram-sha-256 "
    "case-sensitive elsewhere below above again now out up down enough ready mine yours broken written n/a"
)
_CODE = r"[&*!(\[]*[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?P<call>!?[(\[<])?"


def _pieces(value: str) -> list[str]:
    return [piece.lower() for piece in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(value[:200])]


def is_wordy(value: str) -> bool:
    """Letters that read as words, with only separators between them."""
    return bool(compiled(r"[A-Za-z _.-]+").fullmatch(value)) and randomness(value) < 2


def is_filler(body: str) -> bool:
    """What follows a vendor's prefix is words or a row of x, not a token."""
    if len(set(body.lower()) - set("-_.")) < 3 or body.lower().endswith("xxxxxxxx"):
        return True
    parts = compiled(r"[_.-]").split(body[:200])
    if len(parts) > 1 and all(compiled(r"[a-z]*\d{0,4}|[A-Z]*\d{0,4}").fullmatch(part) for part in parts):
        return randomness(body) < 4
    return is_wordy(body) and randomness(body) < -len(body) / 3


def is_placeholder(value: str) -> bool:
    if value.startswith(REDACTED[:-1]) or value.lower() in _NOT_VALUES:
        return True
    if not any(character.isalnum() for character in value.strip("xX")) or compiled(_REFERENCE).match(value):
        return True
    if any(mark in value for mark in ("(?:", "[0-9", "[a-z", "[A-Z")):
        return True
    if value.endswith(("...", "…", "***", "xxxx", "XXXX")):
        return True
    pieces = _pieces(value)
    # "my-secret-pw" is a usable password, but "YOUR_API_KEY", "db_password" and "Password" name one.
    names_one = "_" in value or " " in value or pieces[-1:] == ["here"] or pieces[:1] == ["your"]
    is_name = names_one or value[1:] != value[1:].lower() or _FILLER.issuperset([*pieces[:1], *pieces[2:]])
    return is_name and not _FILLER.isdisjoint(pieces) and is_wordy(value.rstrip(":?! "))


def is_code(value: str) -> bool:
    """An unquoted value that is a call, an attribute or a variable."""
    match = compiled(_CODE).match(value)
    if not match or randomness(match[0]) > 3:
        return False
    rest = value[match.end() :]
    if match["call"]:
        return not rest[:1].isalnum() or not any(map(str.isdigit, rest)) or value[-1] in ")]"
    if rest.startswith((").", "].", "),")):
        return True
    if rest.strip(",;:)]}!?"):
        return False
    if compiled(r"\.[A-Za-z_]+\Z|->|::").search(match[0]):
        return True
    return "_" in value and not any(map(str.isdigit, value))


def is_sentence(value: str) -> bool:
    """A label or a message. A passphrase has spaces too, but no short words."""
    parts = value.lower().split()
    if " " not in value or (value.islower() and len(parts) > 3 and min(map(len, parts)) > 3):
        return False
    if len(parts) < 4 and compiled(r"[A-Za-z][\d@$]+[A-Za-z]").search(value):
        return False
    return value[-1] in ".:?! " or not _NOT_VALUES.isdisjoint(parts)


def is_description(word: str) -> bool:
    return word.endswith(("ed", "ing", "ly", "ble", "ive", "ous", "less", "ful"))


def is_unlike_words(value: str) -> bool:
    """As a chosen password mostly is: letters with digits or symbols, or a jumble."""
    if len(value) < 6 or not value.isascii() or compiled(r"[\d.,:/-]+[A-Za-z]{0,2}|\d+-[a-z-]+").fullmatch(value):
        return False
    has_marks = compiled(r"[\d!@#$%^&*+=~]").search(value) and compiled("[A-Za-z]").search(value)
    return bool(has_marks) or randomness(value) > 4


def is_chosen(value: str) -> bool:
    """Unlike words, or several joined as in a passphrase."""
    return is_unlike_words(value) or bool(compiled(r"[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,}").fullmatch(value))


def is_generated(value: str) -> bool:
    """Long, and hexadecimal or a jumble."""
    if len(value) < 16 or not compiled(r"(?a)[\w+/=.~%:|!*$-]+").fullmatch(value):
        return False
    return randomness(value) > 4 or bool(compiled(r"(?i)(?:0x)?(?=.*[a-f])[0-9a-f-]+").fullmatch(value))
