"""The words of a rule that an action must answer to, without those that only hold the sentence together."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wellkept.shell import glossary
from wellkept.text.scanning import word_set

PREPOSITIONS = word_set(
    "in into on onto to under inside within against at from for with through via of as using over across"
)
RUNNING = word_set("run runs running ran execute executing")
USING = RUNNING | word_set("use uses using used invoke calling via with through")
_ARTICLES = word_set("the a an my our your any this that these those")
_FILLERS = _ARTICLES | USING | word_set(
    "anything anywhere ever again at all direct directly straight manually manual by hand yourself yourselves own here "
    "please it them there just even also really simply plain bare raw blindly casually automatically anymore longer "
    "more kind sort you i we me try going do doing did does perform be is are get stuff thing things repo repository "
    "project codebase code command commands flag flags option options tool tools cli cmdlet statement statements "
    "function functions keyword type types pass passing calls whatsoever period now itself contents content around up "
    "down off out when while whenever always only circumstances circumstance reason what matter no something "
    "everything either both clause mode changes reach reaching invoking argument one another"
)  # fmt: skip
# They only say what kind of thing the word beside them is.
_KINDS = word_set(
    "file folder directori dir branch server environ cluster machin instanc host box context account laptop namespac"
)
_FOLDERS = ("folder", "directori", "dir")
# Programs that are named like words of the language.
_ALSO_WORDS = word_set(
    "make go just find kill touch cat black head tail test env less more time watch exec type file command history "
    "sort diff tree export source service shutdown reboot http bundle trash erase del where nice dir eval truncate "
    "strings alias man stat k reg snap echo gem"
)


class Term(NamedTuple):
    word: str  # as it was written
    is_code: bool = False  # it was quoted
    after: str = ""  # the preposition before it, or else "the" or a verb such as "use"

    @property
    def key(self) -> str:
        return glossary.key(self.word)

    @property
    def is_flag(self) -> bool:
        return self.word.startswith("-")

    @property
    def is_program(self) -> bool:
        name = self.word.lower()
        is_meant = name not in _ALSO_WORDS or self.is_code or self.after in USING
        return is_meant and not glossary.programs().isdisjoint([name, name.rstrip("0123456789"), self._other_name])

    @property
    def is_verb(self) -> bool:
        is_known = glossary.key(self.word.rpartition("-")[2]) in glossary.verbs()
        return is_known and not (self.is_flag or self.is_program)

    @property
    def is_path(self) -> bool:
        return not self.is_flag and bool(re.search(r"[/\\.*~]", self.word))

    @property
    def is_literal(self) -> bool:
        """Whether it is code, a flag or a path, and so no word of the language."""
        return self.is_code or self.is_flag or bool(re.search(r"[^A-Za-z-]|[a-z]-?[A-Z]|^[A-Z]{4}", self.word))

    @property
    def is_kind(self) -> bool:
        return self.key in _KINDS and not self.is_code

    @property
    def is_placing(self) -> bool:
        """Whether it starts a phrase such as "in production"."""
        return self.after in PREPOSITIONS

    @property
    def _other_name(self) -> str:
        return glossary.listed("names").get(self.word.lower(), [""])[0].replace("venv", "")


Phrase = tuple[Term, ...]


class Wording:
    """A statement whose quoted parts are set aside, so that nothing in them is taken for grammar."""

    def __init__(self, statement: str) -> None:
        self._quoted: list[str] = []
        plain = statement.translate(str.maketrans("’“”⟦⟧", '\'""  '))
        quoted = r"""`([^`]+)`|"([^"]+)"|(?<!\w)'([^']+)'(?!\w)"""
        self.text = re.sub(r"(?<!/)\*\*(?!/)", "", re.sub(quoted, self._set_aside, plain))

    def _set_aside(self, match: re.Match[str]) -> str:
        self._quoted.append(match[match.lastindex or 0])
        return f"⟦{len(self._quoted) - 1}⟧"

    def terms(self, text: str) -> Phrase:
        found, after, tokens = list[Term](), "", re.findall(r'⟦\d+⟧|[^\s,"⟦]+', text)
        for before, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            word, before, following = token.lower(), before.lower(), following.lower()
            if token.startswith("⟦"):
                parts = [part for part in self._quoted[int(token[1:-1])].split() if part not in ("run", "...", "…")]
                found += (Term(part, True, "" if at else after) for at, part in enumerate(parts))
            elif word == "any" and following in ("", "type", "types", "in") and not Term(before or "-").is_verb:
                found.append(Term(word, True, after))
            elif word == "call" and Term(following).is_program:
                after = "calling"
                continue
            elif word in _FILLERS or word in PREPOSITIONS:
                after = word if word in PREPOSITIONS or word in USING or (word == "the" and not after) else after
                continue
            else:
                term = Term(re.sub(r"(?i)^hand-|-ing$|'s$|(?<=\w)[.!?]+$", "", token) or token, after=after)
                is_noun = before in _ARTICLES or not term.is_verb
                if is_noun and word.isalpha() and glossary.key(following or "-") in _FOLDERS and not term.is_kind:
                    term = term._replace(word=f"{word}/")
                found.append(term)
            if found and found[-1].word.startswith(".") and following == "files":
                found[-1] = found[-1]._replace(word=f"*{found[-1].word}*")
            after = ""
        return tuple(found)

    def alternatives(self, text: str) -> list[Phrase]:
        """Expand lists: "edit or delete a or b on c" is four phrases, each with its verb and its place."""
        text = re.sub(r"(?i)(?<![\w/.])[a-z-]+(?:/[a-z-]+)+(?![\w/.])", _either, text)
        parts = [terms for part in re.split(r"(?i),? (?:or|nor|and) |, ", text) if (terms := self.terms(part))]
        verbs = []
        while parts[1:] and len(parts[0]) == 1 and parts[0][0].is_verb and parts[1][0].is_verb:
            verbs.append(parts.pop(0))
        phrases = [*parts[:1], *(_continued(parts[0], part) for part in parts[1:])]
        place = place_of(parts[-1]) if parts else ()
        phrases = [phrase if place_of(phrase) else phrase + place for phrase in phrases]
        return phrases + [verb + phrase[1:] for verb in verbs for phrase in phrases]


def place_of(phrase: Sequence[Term]) -> Phrase:
    """Its end, from the first preposition."""
    return next((tuple(phrase[at:]) for at in range(1, len(phrase)) if phrase[at].is_placing), ())


def _continued(first: Phrase, later: Phrase) -> Phrase:
    """A later item of a list, with what it leaves unsaid: "terraform apply or destroy", "push to main or master"."""
    head, is_one_word = later[0], len(later) == 1
    if head.after == "the" and first[0].is_verb and not place_of(first):
        return first[:1] + later
    if head.after in USING or (head.is_program and not (is_one_word and first[0].is_verb)):
        return later
    if head.is_verb and not (is_one_word and first[0].is_program):
        return later
    if placing := [at for at in range(1, len(first)) if first[at].is_placing]:
        return (*first[: placing[-1]], head._replace(after=first[placing[-1]].after), *later[1:])
    if first[0].is_program:
        return (tuple(term for term in first if not term.is_flag) if head.is_flag else first[:-1]) + later
    return first[: first[0].is_verb] + later


def _either(match: re.Match[str]) -> str:
    """Tell two words, as in "npm/yarn", from a path."""
    words = match[0].split("/")
    are_words = all(term.is_program or term.is_verb or term.word in ("main", "master") for term in map(Term, words))
    return " or ".join(words) if are_words else match[0]
