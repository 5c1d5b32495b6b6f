"""Telling what a command line does, whatever its arguments."""

import re

from wellkept.text.scanning import word_set

_BETWEEN_COMMANDS = r"&&|\|\||[;|\n]"
_WRAPPERS = word_set("sudo time env npx uv poetry run exec python python3 bash sh")
_READ_ONLY = word_set("ls cat cd pwd head tail grep rg find wc echo which tree less sort nl")
_READ_ONLY_SUBCOMMANDS = ("git status", "git diff", "git log", "git show", "git blame", "git grep")


def command_in(arguments: object) -> str:
    """The command line among a tool call's arguments, or nothing."""
    command = (arguments.get("command") or arguments.get("cmd")) if isinstance(arguments, dict) else None
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        command = command[-1] if command[1:2] in (["-c"], ["-lc"]) else " ".join(command)
    return command if isinstance(command, str) else ""


def programs(command: str) -> list[str]:
    """What a command line does, as each program with its first word: "git commit". What only looks is left out."""
    found = []
    for part in re.split(_BETWEEN_COMMANDS, re.sub(r"""'[^']*'|"[^"]*"|<<[\s\S]*""", "''", command[:2000])):
        words = [word for word in part.split() if not re.match(r"-|\w+=", word)]
        words = [word for word in words if word.rpartition("/")[2] not in _WRAPPERS]
        words[:1] = [word.rpartition("/")[2] for word in words[:1]]
        name = " ".join(words[:2] if re.fullmatch(r"[a-z][a-z:-]*", "".join(words[1:2])) else words[:1])
        only_prints = words[:1] == ["sed"] and " -i" not in part
        if words and words[0] not in _READ_ONLY and name not in _READ_ONLY_SUBCOMMANDS and not only_prints:
            found.append(name)
    return found
