"""Secrets known by where they stand: URLs, headers, command lines, SQL."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from wellkept.secrets import values
from wellkept.secrets.margins import NEW_LINE
from wellkept.secrets.named import Kind, name_kind
from wellkept.text.keywords import Keywords
from wellkept.text.scanning import Finding, compiled, positions


def _is_given(value: str) -> bool:
    return not values.is_placeholder(value)


def _is_odd(value: str) -> bool:
    return values.is_unlike_words(value) and _is_given(value) and not values.is_code(value)


def _is_credential(value: str) -> bool:
    return len(value) >= 8 and _is_odd(value)


def _is_chosen(value: str) -> bool:
    return values.is_chosen(value) and _is_given(value)


def _has_password(login: str) -> bool:
    return _is_given(login.partition(":")[2]) and not login.startswith("[")


class Place(NamedTuple):
    """The pattern is tried where a keyword starts. Its last group that matched is the secret."""

    name: str
    keywords: tuple[str, ...]  # in lower case
    pattern: str  # every gap is bounded, which keeps the time linear
    check: Callable[[str], bool] = _is_given
    after: str = ""  # a pattern that must occur earlier in the same command
    each: str = ""  # if given, the secrets are this pattern's matches in the rest of the command


_ARGUMENT = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|(?!-)([^\s"'`]{1,200}))"""
_STRING = r"""["']([^"'\n]{1,200})["']"""
_REST = r"""(?:"[^"\n]{0,400}"|'[^'\n]{0,400}'|[^\n|;&`]){0,600}+"""
_PAIR = r""" ["']?[A-Za-z_][\w.-]{0,99}=(?!@)"""
_TAKES_INPUT = r"(?:--password-stdin|--with-token|secrets? (?:set|create|put|versions add)|env add)"
_URL_LOGIN = r"""://([^\s:/"'<>\[]{0,100}:(?!\d{1,5}[/?,])(?:(?!://)[^\s"'<>]){1,300})@(?=[\w\[$({/])"""

PLACES = (
    Place("password in a URL", ("://",), _URL_LOGIN, _has_password),
    Place("token as a URL's user", ("://",), r"(?a)://([\w.~%-]{16,300}):?@", values.is_generated),
    Place(
        "webhook",
        ("hooks.", "/webhook", "/hook/"),
        r"(?a)(?:hooks\.(?:slack|zapier)\.com/[a-z]+/|/webhook(?:s|b2)?/|/hook/)([\w/@-]{16,400})",
        values.is_unlike_words,
        r"https://(?:[\w.-]{0,60}(?:discord(?:app)?|office|feishu|larksuite)\.[\w/.-]{2,30})?\Z",
    ),
    Place(
        "authorization header",
        ("authorization",),
        r"""(?i)authorization[\\"'\]]{0,3} ?[:=,] ?[\\"'`]{0,3}(?:[\w-]{3,16} (?:token=)?)?"""
        r"""([\w.~+/=:|%!-]{8,})""",
        _is_credential,
    ),
    Place("bearer token", ("bearer ",), r"(?ai)bearer +([\w.~+/=|%-]{11,}[\w=])", _is_credential),
    Place("MySQL", (" -p",), " -p" + _ARGUMENT, after=r"\b(?:mysql\w*|mariadb[\w-]*|7za?|unrar|rar)\b"),
    Place(
        "registries, MongoDB, sshpass",
        (" -p",),
        " -p ?" + _ARGUMENT,
        after=r"sshpass\Z|\b(?:mongo\w*|(?:docker|podman|az|oc|cf|registry|buildah) login|server create)\b",
    ),
    Place(
        "SQL Server, zip, MQTT",
        (" -p",),
        " -P ?" + _ARGUMENT,
        after=r"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_\w+|ipmitool)\b",
    ),
    Place("Redis", (" -a ",), " -a " + _ARGUMENT, after=r"\b(?:redis|valkey)-cli\b"),
    Place("LDAP, keychain", (" -w ",), " -w " + _ARGUMENT, after=r"\bldap[a-z]+\b|\bsecurity add-"),
    Place("OpenSSL", (" pass:",), r"""(?: pass:)([^\s"']{1,200})""", after=r"-pass\w*\Z"),
    Place(
        "user and password",
        (" -u", " --user", " -a ", " --auth", " --proxy-user"),
        r""" (?:-[uUa] ?|--[a-z-]{4,10}[ =])["']?[^\s:"']{0,100}[:%]([^\s"']{1,200})""",
        after=r"\b(?:curl|https?|xh|wget|smbclient)\b",
    ),
    Place("user and key", (" -u",), r""" -u ?["']?([\w-]{16,200}):""", values.is_generated),
    Place("htpasswd", ("passwd -",), r"passwd -[A-Za-z]{0,3}b[A-Za-z]{0,3} (?:\S{1,99} ){2}" + _ARGUMENT),
    Place(
        "piped password",
        ("echo ", "printf "),
        rf"""(?:echo(?: -n)?|printf(?: ["']?%s\S{{0,3}})?) {_ARGUMENT}"""
        rf" ?\| ?(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{{0,99}}{_TAKES_INPUT})",
    ),
    Place(
        "value for a secret store",
        ("secret",),
        r"secrets?[ :](?:set|create) ",
        each=rf"(?: -b ?| --(?:body|value)[ =]| <<< ?|{_PAIR}){_ARGUMENT}",
    ),
    Place(
        "last argument for a secret store",
        ("secret",),
        rf"(?m)secrets set (?:--\S{{1,40}} )?\S{{1,99}} {_ARGUMENT}(?= -|\r?$)",
        _is_chosen,
    ),
    Place(
        "Pulumi",
        ("pulumi config",),
        r"pulumi config set(?=[^\n]{0,200} --secret\b)(?: --\w{1,20}){0,3} \S{1,99} (?:--secret )?" + _ARGUMENT,
    ),
    Place("Vault", ("vault ",), "vault kv (?:put|patch) ", each=_PAIR + _ARGUMENT),
    Place("Vault's login", ("vault ",), r"vault (?:login|operator unseal) ([^\s=]{1,200}+)(?!=\w)", _is_chosen),
    Place(
        "kubectl",
        (" --from-literal",),
        r""" --from-literal[ =]["']?[\w.-]{1,99}=""" + _ARGUMENT,
        after=r"\bsecret generic\b",
    ),
    Place(
        "Parameter Store",
        ("put-parameter",),
        r"put-parameter(?=[^\n]{0,400}(?i:securestring|pass|secret|token|key\b))",
        each=" --value[ =]" + _ARGUMENT,
    ),
    Place(
        "Oracle's tools",
        ("sqlplus", "sqlldr", "sqlcl", "pdp ", "rman "),
        r"""(?:sql(?:plus|ldr|cl)\d{0,2}|pdp|\brman)["',]{0,2}(?: [^\s/]{1,40}){0,3}? (?:userid=)?["']?[\w$#]{1,60}/"""
        r"""(?:\\?"([^"\n]{1,99}?)\\?"|([^\s"'/]{1,99})@|([^\s"'/@.]{1,99}+)(?![/.]))""",
    ),
    Place(
        "Oracle's connect",
        ("conn ", "connect ", "connect("),
        r"""(?i)conn(?:ect)?(?: |\(["'])\w{1,60}/([^\s"'/]{1,99})@[\w/]""",
    ),
    Place(
        "account made by a command",
        ("rabbitmqctl ", "net user ", "mc alias set "),
        r"(?:rabbitmqctl (?:add_user|change_password)|net user|mc alias set \S{1,99} \S{1,200}) \S{1,99} " + _ARGUMENT,
        _is_chosen,
    ),
    Place(
        "last argument of a call",
        ("secret(", "password(", "connection("),
        r"""(?i)(?:(?<=set_)|(?<=set)|(?<=get)(?=c))\w{6,10}\((?:[^,()\n]{1,200}, ?){1,2}""" + _STRING + r"\)",
    ),
    Place("Parameter Store's text", ("securestring\t",), r"SecureString\t(\S{1,4096})\t"),
    Place("Bicep", ("@secure()",), rf"@secure\(\){NEW_LINE}param \w{{1,99}} string = {_STRING}"),
    Place("Terraform's state", ("random_password",), r"""random_password"(?s:.){0,900}?\bresult"? *[:=] """ + _STRING),
    Place("SQL", ("identified ",), r"(?i)identified (?:with \w{1,40} )?(?:by|as) (?:password )?" + _STRING),
    Place(
        "Oracle",
        ("identified ",),
        r"(?i)identified by ([^\s;'\"]{1,99})",
        _is_odd,
        r"(?i)\b(?:create|alter|grant) ",
    ),
    Place(
        "login call",
        ("auth", "login(", "credential"),
        r"""(?i)(?:auth\w{0,14}|login|credentials?)(?: ?= ?)?\(["'][^"'\n]{1,99}["'], ?""" + _STRING,
    ),
    Place(
        "login in prose",
        ("login", "log in", "sign in", "cred"),
        r"(?i)(?:log ?in|sign in|cred(?:ential)?s)[^\n/]{0,40}? [\w.@-]{2,60}(?: / |[/:]| and )"
        r"([^\s/]{5,99}[^\s.,/)])(?![^\s.,)])",
        lambda value: _is_odd(value) and not compiled(r"[a-z]+\d|v\d[\d.]*|.*\.[a-z]+").fullmatch(value),
    ),
    Place("MySQL's SET PASSWORD", ("password for",), r"(?i)password for \S{1,99} ?= ?(?:password\()?" + _STRING),
    Place("Oracle address", ("thin:",), r"thin:\w{1,60}/(\S{1,99})@"),
    Place("PowerShell", ("-securestring",), r"(?i)-securestring (?:-\w{1,12} ){0,3}" + _STRING),
    Place("curl's cookies", (" -b ",), r""" -b ["']?[\w.-]{1,60}=([^\s;"']{1,400})""", values.is_generated),
    Place(
        "URL parameter",
        ("code=", "appid="),
        r"(?<=[?&])(?:code|appid)=([\w.~%/+=-]{16,400})",
        values.is_generated,
    ),
    Place("password hash", ("$2", "$argon", "$6$"), r"(\$(?:2[abxy]|argon2i?d?|6)\$[\w$./+=,]{40,})"),
)


def placed_secrets(text: str, lower: str) -> Iterator[Finding]:
    present = set(_KEYWORDS.found_in(lower))
    for place in PLACES if present else ():
        if not present.isdisjoint(place.keywords):
            yield from _at_place(place, text, positions(present.intersection(place.keywords), lower))
    if "password" in present and " is " in lower:
        yield from _matches(_NAMED_AFTER, text, _is_odd)
    if "cookie" in present:
        yield from _cookies(text)
    if "@tcp(" in present or ":5432:" in present:
        yield from _matches(_ADDRESS, text, _is_given)


_KEYWORDS = Keywords(["password", "cookie", "@tcp(", ":5432:", *(word for place in PLACES for word in place.keywords)])
# Go's MySQL addresses, and the lines of .pgpass.
_ADDRESS = r"(?m):([^\s:]{1,99})@tcp\(|:5432:[\w*-]{1,63}:[\w*-]{1,63}:(\S{1,200})$"


_NAMED_AFTER = (
    r"""(?<!\S)["'`]?([^\s"'`]{8,99}+)["'`]? is (?:the|my|our|your) (?:\w+ ){0,2}password\b"""
    r"""(?! \w*(?:manager|hash))"""
)


def _matches(pattern: str, text: str, check: Callable[[str], bool], *span: int) -> Iterator[Finding]:
    for match in compiled(pattern).finditer(text, *span):
        if check(match[match.lastindex or 0]):
            yield match.start(), *match.span(match.lastindex or 0)


def _at_place(place: Place, text: str, starts: list[int]) -> Iterator[Finding]:
    done = 0
    for at in starts:
        if at < done or not (match := compiled(place.pattern).match(text, at)):
            continue
        if place.each:
            done = (compiled(_REST).match(text, match.end()) or match).end()
            yield from _matches(place.each, text, place.check, at, done)
            continue
        group = match.lastindex or 0
        done = match.end() if len(match[0]) > 400 else done
        if (not place.after or compiled(place.after).search(_command_before(text, at))) and place.check(match[group]):
            done = match.end()
            yield at, *match.span(group)


def _command_before(text: str, at: int) -> str:
    before = text[max(0, at - 300) : at].replace("\\\n", " ")
    return before[max(before.rfind(end) for end in ("\n", "&&", " | ", "; ")) + 1 :]


def _cookies(text: str) -> Iterator[Finding]:
    for header in compiled(r"""(?i)cookie(?:[\\"']{0,2} ?[:=])? ?[\\"']{0,2}([^\n"']+)""").finditer(text):
        for pair in compiled(r"(?<![\w.-])([\w.-]+)=([^\s;\\]+)").finditer(text, *header.span(1)):
            is_named = name_kind(pair[1]) is not Kind.OTHER and _is_credential(pair[2])
            if is_named or values.is_generated(pair[2]):
                yield pair.start(), *pair.span(2)
