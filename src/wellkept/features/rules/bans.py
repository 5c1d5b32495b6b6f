"""What a statement forbids. A form or a condition that it does not know gives no ban, or one that nothing breaks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellkept.features.rules import grammar
from wellkept.features.rules.terms import Phrase, Term, Wording, place_of
from wellkept.shell import glossary
from wellkept.shell.effects import IN_THE_PROJECT
from wellkept.text.scanning import compiled


class Ban(NamedTuple):
    """An effect breaks it if all its terms are true of the effect, and not all those of any exception."""

    terms: Phrase
    exceptions: tuple[Phrase, ...] = ()
    chosen: str = ""  # the program whose rival it names, if the statement itself does not


def bans_in(statement: str) -> list[Ban]:
    return _Reader(statement).bans() if compiled(grammar.CUE).search(statement) else []


def _match(form: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(form, text, re.IGNORECASE)


def _search(form: str, text: str) -> re.Match[str] | None:
    return re.search(form, text, re.IGNORECASE)


class _Reader:
    def __init__(self, statement: str) -> None:
        self._statement, self._wording = statement, Wording(statement)
        self._terms, self._alternatives = self._wording.terms, self._wording.alternatives
        self._earlier: list[str] = []  # clauses
        self._allowed: list[Phrase] = []  # what it names as the way to go

    def bans(self) -> list[Ban]:
        found, scope = list[Ban](), Phrase()
        for whole in filter(None, grammar.clauses(self._wording.text)):
            clause = whole
            if _search(f"^{grammar.SCOPE}", whole):  # "In production, …" limits all that follows
                head, *rest = re.split(r"(?i) (?=never |don't |do not |always |use )", whole, maxsplit=1)
                scope = self._terms(re.sub(r"(?i)\b(?:you're|working|editing|writing)\b", "", head))
                clause = "".join(rest)
            bans = self._in_clause(clause)
            found += (ban._replace(terms=_telling(ban.terms + scope)) for ban in bans if ban.terms)
            self._earlier.append(whole)
        return [_with_allowed(ban, self._allowed) for ban in found]

    def _in_clause(self, whole: str) -> list[Ban]:
        clause, *exception = re.split(f"(?i){grammar.EXCEPTION}", re.sub(r"(?i),? not even .*", "", whole), maxsplit=1)
        if (exceptions := self._exceptions(*exception) if exception else ()) is None:
            return []
        bans = list(self._forbidden(clause)) or self._required(clause)
        return [ban._replace(exceptions=ban.exceptions + exceptions) for ban in bans]

    def _forbidden(self, clause: str) -> Iterator[Ban]:
        for form, unsaid in grammar.PROHIBITIONS:
            if match := _match(form, clause):
                parts = match.groupdict("")
                what = f"{parts.get('verb') or unsaid} {parts['what']}{parts.get('more', '')}".strip()
                yield from (Ban(phrase) for phrase in self._phrases(what, clause))
        if (match := _match(grammar.ONLY_WITHIN, clause)) and (places := self._alternatives(match[2])):
            verbs = (phrase[0] for phrase in self._alternatives(match[1]) if phrase[0].is_verb)
            if all("/" in place[0].word for place in places):
                yield from (Ban((verb, Term("file")), tuple(places)) for verb in verbs)
        if (match := _match(grammar.ONLY_ONE_FILE, clause)) and (file := self._terms(match[2])):
            folder, _, name = file[0].word.rpartition("/")  # the files beside it are meant
            yield from [Ban((Term(match[1]), Term(f"{folder}/")), (file,))] if folder and name else []

    def _exceptions(self, word: str, text: str) -> tuple[Phrase, ...] | None:
        """`None` if it depends on something that no command shows, such as whether the tests have run."""
        terms = self._terms(text)
        if word.lower() not in ("unless", "without", "until"):
            if not terms and word.lower().startswith("outside"):  # the repository, which is a filler
                return ((Term(IN_THE_PROJECT),),)
            is_plain = not _search(r"\b(?:you|your|own|that|when|if|where|ones?)\b", text)
            named = [term for term in terms if not term.is_kind]
            is_shown = all(term.is_literal or term.is_program or term.key in glossary.nouns() for term in named)
            return tuple((term,) for term in named) if named and is_plain and is_shown else None
        if _search(grammar.CONSENT, text):
            return ()  # the user is the one to decide
        shown = tuple(term for term in terms if term.is_flag or term.key == "where")
        return (shown,) if shown and not _search(r"\b(?:first|before)\b", text) else None

    def _phrases(self, what: str, clause: str) -> Iterator[Phrase]:
        what = re.split(r"(?i),? (?:instead of|rather than) ", what)[0]
        what, *examples = re.split(f"(?i){grammar.EXAMPLES}", what, maxsplit=1)
        without_purpose = re.sub(f"(?i){grammar.PURPOSE}", "", what)
        if " to make " not in what or any(term.is_literal for term in self._terms(without_purpose)):
            what = without_purpose
        is_about_one = _search(r"\b(?:the|that|this) (?:file|folder|branch)$", what)
        for phrase in () if is_about_one else self._alternatives(what):
            yield self._completed(phrase, clause)
            # A long flag that is given as the means says it all.
            yield from ((term,) for term in phrase if term.after in ("with", "using") and term.word.count("-") > 3)
            for example in self._alternatives("".join(examples)):
                if example[0].is_program and example[1:]:
                    yield example
                elif place := place_of(phrase):
                    yield phrase[: -len(place)] + example
                elif example[0].is_literal or example[0].is_program:
                    yield (phrase[:1] if phrase[0].is_verb else ()) + example

    def _completed(self, phrase: Phrase, clause: str) -> Phrase:
        """With an earlier clause's words: "dist/ is generated; don't edit it", "push to origin, never to upstream"."""
        earlier = self._earlier[::-1]
        if _search(r"^(?:never|not) (?:to|on|in|at|against) ", clause):
            verbs = (term for each in earlier for term in self._terms(each) if term.is_verb)
            return (next(verbs, Term("?")), *phrase)
        if not all(term.is_verb or term.is_kind for term in phrase):
            return phrase
        subjects = (self._terms(match[1]) for each in earlier if (match := _search(f"^{grammar.SUBJECT}", each)))
        subject = next(subjects, ())
        if not _search(grammar.PRONOUN, clause):
            return phrase + subject if any(term.is_literal for term in subject) else phrase
        known = (term for term in self._terms("".join(earlier[:1])) if term.key in glossary.nouns() or term.is_path)
        return phrase + (subject or tuple(known) or (Term("?"),))

    def _required(self, clause: str) -> Iterator[Ban]:
        """What follows from a clause that says how a thing is to be done."""
        if match := _match(grammar.PERMISSION, clause):
            self._allowed += self._alternatives(match[1] or match[2])
            return
        good, bad = re.sub(r"(?i) (?:instead|(?:only )?if .*)$", "", clause), ""
        if match := _match(grammar.CHANGE, clause):
            good, bad = f"{match['verb']} {match['good']}", match["bad"]
        elif (match := _match(grammar.CONTRAST, clause)) and not _search(grammar.DESCRIPTION, match["good"][-8:]):
            good, bad = match["good"], match["bad"]
        way, tasks = self._way_and_tasks(good)
        if " as " in good and len(way) == 1 and glossary.is_a_switch(way[0].word):
            way = (Term(f"--{way[0].key}"),)
        if way and (way[0].is_program or way[0].is_literal):
            self._allowed.append(way)
            for task in tasks:
                yield from self._other_ways(way, task, is_a_must=bool(_search(grammar.NECESSITY, good)) and not bad)
        own = self._terms(good)
        if way or (own and (own[0].is_verb or own[0].is_program) and not _search(grammar.DESCRIPTION, good)):
            phrases = (_in_place_of(phrase, own, way, tasks[0]) for phrase in self._alternatives(f"use {bad}"))
            yield from (Ban(self._completed(phrase, clause)) for phrase in phrases if phrase)

    def _way_and_tasks(self, clause: str) -> tuple[Phrase, list[Phrase]]:
        for form in grammar.INSTRUCTIONS:
            if match := _match(form, clause):
                tasks = self._alternatives(match.groupdict().get("task") or "")
                return self._terms(f"use {match['way']}"), tasks or [()]
        return (), [()]

    def _other_ways(self, way: Phrase, task: Phrase, *, is_a_must: bool) -> Iterator[Ban]:
        chosen = way[0].word.lower().removeprefix("./")
        for family in glossary.rivals(chosen):
            scope = tuple(term for term in task if term.key not in glossary.keys(family.words))
            for rival in family.keys:
                naming = [each for each in grammar.clauses(self._statement) if _search(rf"\b{rival}\b", each)]
                if rival != chosen and all(_search(grammar.BLAME, each) for each in naming):
                    yield Ban((Term(rival, is_code=True), *scope), chosen=chosen)
        command, flags = tuple(term for term in way if not term.is_flag), tuple(term for term in way if term.is_flag)
        task = next((task[at:] for at, term in enumerate(task) if term.is_verb or term.is_program), task)
        inner = tuple(term for term in command[1:] if term.is_program)  # as in `uv run pytest`
        if flags and (is_a_must or (not command and any(term.is_program for term in task))):
            yield Ban(command or task, (flags,))
        elif way[0].is_program and not flags:
            has_rivals = any(glossary.rivals(chosen)) and not way[1:] and not any(term.is_program for term in task)
            if inner or ((is_a_must or way[1:]) and not has_rivals):
                yield Ban(inner or task, (way[:1],))


def _in_place_of(bad: Phrase, good: Phrase, way: Phrase, task: Phrase) -> Phrase:
    """The other side of a contrast, made whole: "deploy to staging, not production"."""
    if all(term.is_kind for term in bad):
        return ()
    if bad[0].is_program or bad[0].is_verb or (way and not bad[0].is_flag):
        return bad + tuple(term for term in task if term.after in ("in", "under", "inside", "on"))
    return (good[:1] if good[0].is_verb or good[0].is_program else ()) + bad


def _telling(terms: Phrase) -> Phrase:
    """Without the words for a kind of thing, where another word names the thing."""
    named = list[Term]()
    for before, term in zip((None, *terms), terms, strict=False):
        if not term.is_kind or term.word.lower() in ("files", "branches", "namespaces"):
            # In "on branch main", the preposition passes to "main".
            after = before.after if before and before.is_kind and before.is_placing else ""
            named.append(term._replace(after=after) if after and not term.is_placing else term)
    return tuple(named) if any(not term.is_verb for term in named) else terms


def _with_allowed(ban: Ban, allowed: Sequence[Phrase]) -> Ban:
    own = {term.key for term in ban.terms}
    others = (_telling(phrase) for phrase in allowed if any(term.key not in own for term in phrase))
    return ban._replace(exceptions=(*ban.exceptions, *others))
