"""Whether the text that an effect writes, as code or as a commit's message, has what a ban names."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from wellkept.features.rules.terms import Phrase, Term
from wellkept.shell import glossary
from wellkept.shell.effects import Effect, is_among
from wellkept.text.scanning import word_set

# Keys of words that say how it gets into the text, or what kind of thing it is there.
_PUTTING = word_set("add write put leav import call introduc includ mention commit insert indent ship")
_PIECES = word_set(
    "line trailer footer comment import indent block directiv annot dependenc packag modul method debug file"
)
_ANY_CODE = word_set("sourc commit prod app applic dependenc new file")  # as in "in production code"
_COMMENT_OR_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?:^|\s)(?:#|//|--\s).*|/\*.*|^\s*\*\s.*"""
_IMPORT = r"""(?i)(?:^\s*(?:import|from|use|using)\s+["']?|\bfrom\s+["']|\brequire\(?\s*["']){}(?![\w.-])"""
_IN_COMMENTS = r"^[@#/]|^(?:[A-Z]+s?|noqa)$|(?:ignore|disable)\b"
MAX_LINE = 2000


def is_written(effect: Effect, terms: Phrase, holds: Callable[[Term], bool]) -> bool:
    """`holds` tells whether a term is true of the effect itself, such as of its file."""
    if not effect.text:
        return False
    means = tuple(term for term in terms if term.is_literal and term.after in ("with", "using", "via"))
    place = next((terms[at:] for at in range(1, len(terms)) if terms[at].is_placing and terms[at].after != "as"), ())
    named = means or terms[: len(terms) - len(place)]
    last = max((at for at, term in enumerate(named) if term.is_literal and effect.file), default=len(named))
    # The words after a piece of code only describe it: "`as any` casts".
    wanted = [term for term in named[: last + 1] if term.is_literal or term.key not in _PUTTING | _PIECES]
    if not wanted or any(term.is_flag for term in wanted):
        return False
    if not effect.file:
        return bool(place) and all(map(holds, place)) and _has(effect.text, wanted)
    is_code = "test" not in effect.names and not is_among(effect.file, glossary.listed("prose"))
    if not means and not all(
        holds(term) or (is_code and term.key in _ANY_CODE) or _is_named(term, effect.text) for term in place
    ):
        return False
    lines = (line[:MAX_LINE] for line in effect.text.splitlines())
    if is_among(effect.file, glossary.listed("prose")):
        is_for_prose = _construct(wanted) and wanted[0].key.startswith("em")
        return bool(is_for_prose) and any(_has(line, wanted) for line in lines)
    return _has(effect.text, wanted) and any(_is_in_code(line, wanted, is_placed=bool(place)) for line in lines)


def _is_named(term: Term, text: str) -> bool:
    """As a module is: "in subprocess calls"."""
    return bool(re.search(rf"\b{re.escape(term.word)}[.(]", text))


def _construct(terms: Sequence[Term]) -> str:
    """The pattern for what has a name but no one spelling, such as an emoji."""
    return _constructs().get(tuple(term.key for term in terms), "")


@cache
def _constructs() -> dict[tuple[str, ...], str]:
    named = glossary.listed("constructs").items()
    return {tuple(map(glossary.key, name.split("+"))): pattern for name, (pattern,) in named}


def _has(text: str, terms: Sequence[Term]) -> bool:
    if pattern := _construct(terms):
        return bool(re.search(pattern, text, re.MULTILINE))
    return all(re.search(_spelling(term), text) for term in terms)


def _spelling(term: Term) -> str:
    word, bracket, _ = re.sub(r"(?<=[A-Z])s$|(?<=\w)\.js$", "", term.word).partition("(")
    start, end = r"(?<![\w$])" * word[:1].isalnum(), r"!?\(" if bracket else r"(?!\w)" * word[-1:].isalnum()
    return f"{'' if word.isupper() and word not in ('SELECT', 'FROM') else '(?i)'}{start}{re.escape(word)}{end}"


def _is_in_code(line: str, terms: Sequence[Term], *, is_placed: bool) -> bool:
    """A plain word counts only as a keyword or an imported module, and a program only where the ban names files."""
    if not _has(line, terms):
        return False
    if _construct(terms) or (re.search(_IN_COMMENTS, terms[0].word)):
        return True
    if not terms[1:] and re.search(_IMPORT.format(re.escape(terms[0].word.removesuffix(".js"))), line):
        return True
    code = re.sub(_COMMENT_OR_STRING, "", line)
    name = terms[0].word.lower().partition("(")[0]
    if not terms[1:] and (patterns := glossary.listed("keywords").get(name)):
        return bool(re.search(patterns[0].format(name, name), code))
    return all(term.is_literal for term in terms) and (is_placed or not terms[0].is_program) and _has(code, terms)
