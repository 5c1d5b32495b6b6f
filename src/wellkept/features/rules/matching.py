"""Whether an effect is one that a ban names. A term that cannot be checked allows it."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from wellkept.features.rules.bans import Ban
from wellkept.features.rules.terms import RUNNING, USING, Phrase, Term
from wellkept.features.rules.texts import is_written
from wellkept.shell import glossary
from wellkept.shell.effects import Effect, is_among, of_command, of_edit

_MEANT_OF_GIT = ("push", "pull", "commit", "merg", "rebas", "reset", "tag", "revert", "switch")  # if no more is said
_SQL = ("DROP", "DELETE", "TRUNCATE", "UPDATE", "INSERT", "ALTER")


def broken(statements: Mapping[str, list[Ban]], tool: str, action: str, content: str, branch: str) -> set[str]:
    """The keys of the statements that the action breaks."""
    bans = [(id, ban) for id, found in statements.items() for ban in found]
    # "We use yarn" says nothing against npm, if another statement chooses npm.
    chosen = {ban.chosen for _, ban in bans}
    if not (bans := [(id, ban) for id, ban in bans if not (ban.chosen and ban.terms[0].word in chosen)]):
        return set()
    if tool in ("bash", "powershell"):
        effects = of_command(action, tool, branch=branch)
    else:
        effects = of_edit(action, content, is_new={"edit": False, "create": True}.get(tool), branch=branch)
    return {id for id, ban in bans if any(breaks(effect, ban) for effect in effects)}


def breaks(effect: Effect, ban: Ban) -> bool:
    is_named = (
        _is_done(effect, ban)
        or _installs(effect, ban.terms)
        or is_written(effect, ban.terms, lambda term: _holds(effect, term, None))
    )
    return is_named and not any(_is_allowed(effect, phrase) for phrase in ban.exceptions)


def _unmet(effect: Effect, terms: Phrase) -> Iterator[Term]:
    return (term for before, term in zip((None, *terms), terms, strict=False) if not _holds(effect, term, before))


def _is_allowed(effect: Effect, phrase: Phrase) -> bool:
    is_a_command = phrase[0].is_program and phrase[0].after in USING
    return not any(_unmet(effect, phrase)) and (not is_a_command or phrase[0].word.lower() in effect.programs)


def _is_done(effect: Effect, ban: Ban) -> bool:
    """To be named is not enough: `grep npm` does not use npm. Some term must say what is done."""
    if any(_unmet(effect, terms := ban.terms)):
        return False
    first, deeds = terms[0], [term for term in terms if _is_deed(effect, term)]
    if (first.is_verb or first.is_program) and first not in deeds:
        return False
    if all(term.is_flag for term in terms):  # what only reads or prints may be looking for that very flag
        return "read" not in effect.does and effect.programs.isdisjoint(["echo", "printf", "write-host"])
    if any(term.is_program or term.is_literal for term in deeds):
        return True
    if effect.file:
        return _is_done_to_a_file(effect, deeds, [term for term in terms if term not in deeds], bool(ban.exceptions))
    if terms[1:] or not deeds:  # but "no tests in src/" is about files
        return bool(deeds) and (first.is_verb or first.after in USING or not any(term.is_path for term in terms))
    if first.key in _MEANT_OF_GIT:
        return bool(effect.programs & {"git", "gh"})
    is_vague = first.key in glossary.implied(["write", "read", "create"])
    return not is_vague and (first.is_verb or first.after in RUNNING or first.word in glossary.listed("manners"))


def _is_done_to_a_file(effect: Effect, deeds: list[Term], objects: list[Term], is_limited: bool) -> bool:
    if not deeds:  # "no .bak files"
        return "new" in effect.names and [term.word for term in objects[1:2]] == ["files"]
    if "track" in effect.does:  # to add a file is to commit that file, but is no commit
        return any(term.after not in ("to", "on", "into") and not term.is_kind for term in objects) or "stage" in {
            term.key for term in deeds
        }
    is_of_any_file = all(term.word.lower() == "files" for term in objects)
    return is_limited or not is_of_any_file or any(term.key in ("delet", "remov", "recurs", "forc") for term in deeds)


def _installs(effect: Effect, terms: Phrase) -> bool:
    """To add a library is to use it."""
    (first, *rest), added = terms, [word.lower().rpartition("@")[0] or word.lower() for word in effect.operands[1:]]
    is_a_library = not rest and first.after in ("use", "using") and not first.is_program
    return is_a_library and {"new", "dependenc"} <= effect.does and first.word.lower().removesuffix(".js") in added


def _is_deed(effect: Effect, term: Term) -> bool:
    word = term.word.lower()
    if not effect.programs.isdisjoint([word.rpartition("/")[2], term.key]):
        return True
    if term.is_program:
        return (
            "-" not in word and any(name.startswith(f"{word}-") for name in effect.programs) and word in effect.spelled
        )
    said = effect.spelled | effect.does
    return term.is_flag or word in said or any(glossary.key(part) in said for part in (word, *word.split("-")) if part)


def _holds(effect: Effect, term: Term, before: Term | None) -> bool:
    word = term.word.lower()
    if term.is_flag:
        return _has_flag(effect, term.word)
    if term.word in _SQL:
        return "sql" in effect.names and term.key in effect.spelled
    if word in effect.programs or term.key in effect.programs or word in effect.spelled:
        return True
    if term.is_path and any(_is_at(path, word) for path in effect.operands):
        return True
    if term.is_program and not (before and (before.is_verb or before.is_program)):
        return (bool(effect.file) or term.word.lower() != term.key) and term.key in effect.names
    is_subcommand = (
        before and before.is_program and not term.after and (term.is_verb or (term.is_code and before.is_code))
    )
    if is_subcommand and word.isalpha() and not effect.file and effect.programs.isdisjoint(glossary.listed("plain")):
        return term.key in effect.spelled
    if word == "files":  # "lock files" are of a kind, which lock.rs is not
        return bool(effect.file) and (before is None or before.key not in _file_stem(effect) - effect.names)
    if effect.file and term.after == "on" and word in ("main", "master", "develop"):
        return f"on {word}" in effect.names
    known = effect.spelled | effect.does | effect.names | (set() if term.is_path else _file_stem(effect))
    parts = ["pipe"] if word == "|" else word.strip("-").split("-")
    return term.key in known or all(part and glossary.key(part) in known for part in parts)


def _file_stem(effect: Effect) -> set[str]:
    """So that "the README" is README.md. But .env.example is no .env."""
    name = effect.file.rpartition("/")[2]
    stem = name.rpartition(".")[0]
    is_a_note = is_among(name, glossary.listed("prose")) and not stem.isupper()
    return set() if is_a_note or is_among(name, glossary.listed("samples")) else glossary.keys([stem])


def _has_flag(effect: Effect, flag: str) -> bool:
    if len(flag) == 2:
        return flag in effect.spelled
    name, _, value = flag.lower().partition("=")
    if effect.spelled & {f"-{name.lstrip('-')}", f"--{name.lstrip('-')}"}:
        return not value or glossary.key(value) in effect.names
    return bool(re.fullmatch("-[a-zA-Z]{2,4}", flag)) and all(f"-{letter}" in effect.spelled for letter in flag[1:])


def _is_at(path: str, named: str) -> bool:
    """As in a .gitignore: without a leading slash it matches at any depth, and a folder matches all in it."""
    path, named = path.lower().removeprefix("./"), named.replace("\\", "/").removeprefix("./")
    if named in ("/", ".", "~", "*", "~/"):
        return path in (named, f"{named.rstrip('/')}/", f"{named.rstrip('/')}/*")
    if (
        is_among(path, glossary.listed("samples"))
        and "/" not in named
        and not is_among(named, glossary.listed("samples"))
    ):
        return False
    if path.startswith("/tmp/") and not named.startswith("/"):
        return False
    if re.fullmatch(r"\*?\.\w+\*", named):  # ".env files", or ".md files"
        return is_among(path, [named.rstrip("*"), f"{named.strip('*')}.*"])
    pattern = re.sub(
        r"/\**$", "", named if named.startswith("/") else f"*/{named.removeprefix('~/').removeprefix('**/')}"
    )
    return any(fnmatchcase(f"/{path.lstrip('/')}", pattern + end) for end in ("", "/*"))
