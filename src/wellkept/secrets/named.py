"""Secrets known by the name beside them: in env files, YAML, JSON, XML, headers, flags, code and prose."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from wellkept.secrets import values
from wellkept.secrets.margins import GAP, NEW_LINE
from wellkept.text.keywords import Keywords
from wellkept.text.scanning import ALPHANUMERIC, Finding, compiled, positions, word_set


class Kind(IntEnum):
    """What a name says of its value. The surer the name, the less the value has to look like a secret."""

    OTHER = 0
    MAYBE = 1  # "key", "session": only a generated value
    TOKEN = 2
    SECRET = 3
    PASSWORD = 4


class Name(NamedTuple):
    start: int
    end: int
    text: str
    kind: Kind


_FOREIGN = "contraseña senha kennwort wachtwoord hasło lösenord пароль 密码 密碼 口令 パスワード 비밀번호"
_FOREIGN_NAMES = word_set(_FOREIGN + " 密钥 令牌")
_KEYWORDS = Keywords(word_set("pass pw secret token key auth cred sess sig pin psk _pat sid salt") | _FOREIGN_NAMES)
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", *_FOREIGN.split())
_KINDS = {
    **dict.fromkeys(word_set("pass pwd pw psk passe requirepass masterauth sshpass dbpass rootpw"), Kind.PASSWORD),
    **dict.fromkeys(word_set("storepass keypass"), Kind.PASSWORD),
    **dict.fromkeys(word_set("apikey secretkey accesskey privatekey authkey 密钥 令牌"), Kind.SECRET),
    **dict.fromkeys(word_set("auth credential credentials cred creds pat"), Kind.TOKEN),
    **dict.fromkeys(word_set("keys tokens secrets passwords sig signature salt session sessionid sid"), Kind.MAYBE),
    **dict.fromkeys(word_set("phpsessid jsessionid appkey"), Kind.MAYBE),
}
_SECRET_KEYS = word_set("api secret access private auth signing encryption master license account shared app")
_SECRET_TOKENS = word_set("api access auth refresh bearer bot private secret")
_PUBLIC = word_set(
    "public pub publishable primary foreign sort partition cache idempotency object row dedup routing host "
    "lookup page next continuation gpg commit s3 issue"
)
# A last word that makes the name one for something about a secret.
_ABOUT = word_set(
    "sha md hash digest "
    "id ids name names file path dir url uri endpoint type length len size count limit policy field label "
    "prompt hint ref arn env var version expiry ttl format fingerprint algorithm method header prefix address"
)
_VARIANTS = word_set("value string prod production staging dev test new old plain confirm confirmation b base")

_QUOTE = r"""\\*["'`]"""
_ASIDE = r"(?: (?:for|of|on|to|at|in)(?: [\w@.'/:-]{1,40}){1,5}?)?"
_VERB = r"(?:is|was|to|be|ist|es|est|é|-|—|->|→|(?:has been|was|is) (?:set|changed|reset) to)(?: now| still)?"
_NEXT_LINE = (
    rf"[|>]-?{NEW_LINE}(?<=[ \t])|\({NEW_LINE}(?={_QUOTE})|<<[-~]?'?[A-Z]{{2,9}}'?{NEW_LINE}"
    rf"|{NEW_LINE}(?=[^\s=]{{1,200}}+(?<!:)=?=?(?:\s*\Z|\r?\n))"
)
_ALONE_BELOW = rf"{NEW_LINE}(?=[^\s-]\S{{0,200}}+(?<!:)(?:\Z|\r?\n))"
_ASSIGNS = r"[ \t]{0,60}+(?:=>|:=|:-|\?=|==|=|:(?![:?])|：)(?:\*\* )?[ \t]{0,60}"
VALUE_KEYS = word_set("value default defaultvalue parametervalue stringvalue plaintext_value")
VALUE_KEY = rf"(?:{_QUOTE})?(?i:{'|'.join(sorted(VALUE_KEYS))})(?:{_QUOTE})?[ \t]{{0,40}}[:=] {{0,40}}"
# What code uses when a setting is absent, as in `env.X || "…"`.
_FALLBACK = (
    r"""(?:(?:["'`\])!]{0,4}(?: as \w{1,20}\)?|\??\.\w{1,20}\(\))?| ?[:=] [\w.$()\[\]"']{1,60}?)"""
    rf"{GAP}(?:\|\|=?|\?\?=?|\?:|or\b|(?<=\) )\{{){GAP}"
    r"|(?:[^\n;{},]|, (?=\w+=|')){0,70}?"
    r"(?:\b[dD]efault(?:=|\(|(?<=\| default) )|unwrap_or(?:_else)?\((?:\|_\| )?|orElse\()"
    rf")(?={_QUOTE})"
)
_CALL = (
    rf"\(|{_QUOTE}\)?,|{_QUOTE}\)\.(?:fill|type|send_?[kK]eys)\(| = (?:crypt|md5|MD5|PASSWORD)\(|\.unsafePlainText\("
)
# What joins a name to its value: the kind of link, the characters that it can start with, its pattern.
_LINKS = (
    ("pair", "\\\"'\r\n,", rf"(?:{_QUOTE})?(?:,(?=Parameter)|(?<![\w]),?\s{{0,24}}|\s{{1,24}}){VALUE_KEY}"),
    ("call", "(\\\"' .", rf"(?:{_CALL}){GAP}(?={_QUOTE})"),
    (
        "sign",
        "\\\"'`* \t=:?：",
        rf"(?:{_QUOTE}\]?|\*\*)?(?:(?:: ?&?[A-Za-z]{{3,9}}| string)(?= = ))?{_ASSIGNS}(?:{_NEXT_LINE})?",
    ),
    (
        "tag",
        '" ><',
        rf'"?(?: [\w:]{{1,20}}="[^"]{{0,40}}")?>(?!@){GAP}(?:<!\[CDATA\[)?|</\w+>{GAP}<(?:string|value|td)>',
    ),
    ("prose", " '", rf"{_ASIDE}(?: {_VERB}:? |: )|'s "),
    ("prose", "是为は은는", r"[是为は은는][:： ]?"),
    ("space", " \t", r"[ \t]{1,60}(?:[|│] )?"),
)
_QUOTED = (
    r"""[bruN@]?(\\*+)(?:("{3}|["'`])|“|‘|「)((?:(?!\1\2|”|’|」)(?:[^\\\n]|\\.)){1,4000}+)"""
    r"""(?:\1\2|”|’|」|(?P<open>))"""
)
# An unquoted value ends at a space, the next setting, an escape, a closing tag or quote, or another script.
_VALUE_END = r"""[&;,][\w.-]{1,30}=|;[A-Z][a-z]+ [A-Za-z]+=|\\+[nrt"]|</|\]\]>|["'`](?![^\W_])"""
_BARE_CHARACTER = rf"(?:(?!{_VALUE_END})[!-~\xa1-\u052f])"
_OBJECT = rf"\{{{_QUOTE}[A-Za-z_]{{1,40}}{_QUOTE}:"
_ARGUMENT = r"[@-]|[A-Za-z_.]+(?:[=(]|_[a-z]+\d*\Z)"
_JUDGED = 120
_NAME_CHARACTERS = ALPHANUMERIC + "_-"
_GENERIC = word_set("password passwd secret token api_key api-key apikey")


@lru_cache(maxsize=1024)
def name_kind(name: str) -> Kind:
    parts = [part.lower() for part in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\x00-\x7f]+").findall(name)]
    while len(parts) > 1 and parts[-1] in _VARIANTS:
        parts.pop()
    if not parts or parts[-1] in _ABOUT:
        return Kind.OTHER
    if name.lower().endswith(_PASSWORD_ENDINGS):
        return Kind.PASSWORD
    kind = _word_kind(parts[-1], parts[-2] if len(parts) > 1 else "")
    if kind is Kind.OTHER and any(_word_kind(a, b) for a, b in zip(parts, ["", *parts], strict=False)):
        return Kind.MAYBE
    return kind


def is_about(name: str) -> bool:
    """As "secretName" and "file" are, which tell where a secret is."""
    return "".join(compiled(r"[A-Z]?[a-z]+|[A-Z]+").findall(name)[-1:]).lower() in _ABOUT | {"key"}


def _word_kind(word: str, before: str) -> Kind:
    if word.endswith(_PASSWORD_ENDINGS) or word == "pin":
        return Kind.PASSWORD
    if word.endswith("secret"):
        return Kind.SECRET
    if before in _PUBLIC:
        return Kind.OTHER
    if word == "key":
        return Kind.SECRET if before in _SECRET_KEYS else Kind.MAYBE
    if word.endswith("token"):
        return Kind.SECRET if before in _SECRET_TOKENS else Kind.TOKEN
    return _KINDS.get(word, Kind.OTHER)


def is_secret(name: str, kind: Kind, value: str) -> bool:
    """For a value that is plainly given to the name: a quoted one, or one in structured data."""
    if kind is Kind.OTHER or values.is_placeholder(value):
        return False
    if kind is Kind.MAYBE:
        is_id = "session" in name.lower() and value.count("-") == 4
        return values.is_generated(value) and not is_id
    if name.upper() in ("PWD", "OLDPWD") and compiled(r"/|[A-Z]:").match(value):
        return False
    if name.lower().endswith("pin"):
        return value.isdigit() and len(value) >= 4
    if kind is Kind.TOKEN or name.lower() in ("pass", "passe"):
        return len(value) >= 8 and " " not in value and values.is_unlike_words(value)
    return len(value) >= 4 and not values.is_sentence(value)


def secret_names(text: str, lower: str) -> list[Name]:
    names, end = [], 0
    for at in positions(_KEYWORDS.found_in(lower), lower):
        if at < end:
            continue
        start, end = _name_around(text, lower, at)
        kind = name_kind(name := text[start:end])
        if name.lower() == "key":
            kind = _word_kind("key", "".join(lower[max(0, start - 14) : start].split(" ")[-2:-1]))
        if kind is not Kind.OTHER:
            names.append(Name(start, end, name, kind))
    return names


def named_secrets(text: str, names: list[Name]) -> Iterator[Finding]:
    done = 0
    for name in names:
        if name.end <= done:
            continue
        findings = value_at(text, link[1], name, link[0]) if (link := _link_at(text, name.end)) else []
        if name.text.startswith("--") and (below := compiled(_ALONE_BELOW).match(text, name.end)):
            findings = value_at(text, below.end(), name, "space")
        if not findings and name.kind > Kind.MAYBE and (fallback := compiled(_FALLBACK).match(text, name.end)):
            findings = value_at(text, fallback.end(), name, "sign")
        done = findings[-1][2] if findings else done
        yield from findings


def value_at(text: str, at: int, name: Name, how: str) -> list[Finding]:
    """The name's value if it is a secret, and the one that replaces it in a Terraform plan."""
    findings, start = list[Finding](), name.start
    if text.startswith(("|", ">"), at) and (block := compiled(f".-?{_ALONE_BELOW}").match(text, at)):
        at = block.end()
    if name.kind is Kind.MAYBE and not compiled(r"[^\s(,]{16}").match(text, at):  # too short to be generated
        return findings
    span = _quoted_secret(text, at, name.text, name.kind, how) or _bare_secret(text, at, name.text, name.kind, how)
    if span and not _is_grammar(text[start:at].lower(), text[span[0] : span[1]]):
        # A bare "password = …" says nothing worth keeping, so it goes whole.
        is_bare = how == "sign" and span[0] == at and not text[start - 1 : start].strip()
        is_whole = is_bare and name.text in _GENERIC and _link_at(text, name.end) == (how, at)
        findings.append((start, start if is_whole and "\n" not in text[start:at] else span[0], span[1]))
    change = text.startswith('"', at) and compiled(r'"[^"\n]{0,200}" -> ').match(text, at)
    if change and (span := _quoted_secret(text, change.end(), name.text, name.kind, how)):
        findings.append((start, *span))
    return findings


def _name_around(text: str, lower: str, at: int) -> tuple[int, int]:
    if not lower[at : at + 10].isascii() and (word := next((w for w in _FOREIGN_NAMES if lower.startswith(w, at)), "")):
        return at, at + len(word)
    before, after = text[max(0, at - 60) : at], text[at : at + 40]
    start = at - len(before) + len(before.rstrip(_NAME_CHARACTERS))
    start += text[start - 1 : start + 1] in ("\\n", "\\t")
    return start, at + len(after) - len(after.lstrip(_NAME_CHARACTERS))


def _link_at(text: str, at: int) -> tuple[str, int] | None:
    for how, first, pattern in _LINKS:
        if text[at : at + 1] in first and (match := compiled(pattern).match(text, at)):
            return how, match.end()
    return None


def _is_grammar(lead: str, value: str) -> bool:
    """As in "pass check=True" and "a password to continue"."""
    if lead.rstrip() == "pass":
        return bool(compiled(_ARGUMENT).match(value))
    return lead.endswith(" to ") and value.isalpha() and values.is_wordy(value)


def _quoted_secret(text: str, at: int, name: str, kind: Kind, how: str) -> tuple[int, int] | None:
    match = None if text[at : at + 2].isalnum() else compiled(_QUOTED).match(text, at)
    if not match or match[3][0] in " ,)":
        return None
    value = match[3] if match["open"] is None else match[3].split()[0] if match[3].strip() else ""
    is_loose = how == "call" or (how in ("space", "prose") and kind < Kind.PASSWORD and name[0] != "-")
    is_default = how == "call" and name.isupper() and "_" in name and value.islower() and "_" not in value
    if is_loose and not (values.is_chosen(value) or is_default):
        return None
    return (match.start(3), match.start(3) + len(value)) if is_secret(name, kind, value) else None


def _bare_secret(text: str, at: int, name: str, kind: Kind, how: str) -> tuple[int, int] | None:
    match = compiled(rf"""(?![-=] |--|["'`]|{_OBJECT}){_BARE_CHARACTER}{{1,{_JUDGED}}}+""").match(text, at)
    if not match:
        return None
    value = match[0] if match[0].endswith("...") else match[0].rstrip(".,;:")
    # An env file has no attributes or variables, so "PASSWORD=Maple.Tree" is no code there.
    is_env = name.isupper() and text[at - 2 : at] == name[-1] + "=" and "(" not in value and value.istitle()
    if (values.is_code(value) and not is_env) or values.is_placeholder(value):
        return None
    if not any(opener in value for opener in "([{"):
        value = value.rstrip(")]}")
    end = at + len(value)
    if text[at - 1] == "=" and text[at - 2].isalpha() and text.startswith(" ", end):
        how = "setting"  # as in "user=ana password=swordfish host=db"
    if not is_secret(name, kind, value) or not _stands_as_value(value, text[end : end + 2], name, kind, how):
        return None
    if len(match[0]) == _JUDGED and (rest := compiled(_BARE_CHARACTER + "*+").match(text, match.end())):
        end = rest.end()
    return at, end


def _stands_as_value(value: str, after: str, name: str, kind: Kind, how: str) -> bool:
    """An unquoted word may be just the next word of a sentence, or a variable."""
    is_setting = how == "setting" or name[0] == "-" or (name.isupper() and how != "prose" and len(name) > 3)
    is_compound = kind is Kind.SECRET and "_" in name
    if how == "space" and not (is_setting or is_compound) and kind < Kind.PASSWORD:
        return values.is_generated(value)
    if how == "prose" and compiled(r"[a-z]+\d*-[a-z]+ed").fullmatch(value):
        return False
    if values.is_unlike_words(value):
        return True
    if value.isdigit():
        return kind >= Kind.SECRET and (how != "space" or name.lower() not in ("pin", "pass"))
    if how == "tag":
        return after == "</" or (after[:1] in ("\r", "\n") and values.is_chosen(value))
    if how == "space":
        is_last = after[:1] in ("", "\r", "\n") or after in (" -", " |")
        is_given = name.rpartition("-")[2] not in ("pass", "passe", "pin") and is_last and values.is_chosen(value)
        return is_given or (name[0] == "-" != value[0] and not value.isupper())
    ends_there = after[:1] in ("", "\n", "\r", ";", "&", '"', "\\") or after == " #"
    if how == "prose":
        is_told = name.lower().endswith(("password", "passphrase")) and value.isascii() and len(value) > 5
        return is_told and (ends_there or after[0] == ".") and not values.is_description(value)
    return is_setting or "-" in value or (ends_there and not value.endswith("ed"))
