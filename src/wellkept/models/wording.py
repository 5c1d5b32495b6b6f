"""Making a statement read well alone: name its speaker, and fix its dates. This is grammar; nothing here judges."""

import re
from collections.abc import Mapping
from datetime import datetime

from wellkept.text.dates import DateMention, find_dates
from wellkept.text.scanning import compiled, word_set
from wellkept.text.terms import is_irregular_form

Edits = Mapping[int, tuple[int, str]]  # for each start, the end and what takes its place

_QUOTED = r"""`[^`\n]{1,300}`|"[^"\n]{1,600}"|“[^“”\n]{1,600}”"""
_FIRST_PERSON = (
    rf"{_QUOTED}|(?<![\w/.@-])(?P<word>[Ii](?:['’](?:m|ve|ll|d))?|[Ii](?:m|ve)|[Mm](?:y|yself|e|ine))(?![\w/@-]|\.\w)"
)
# The first mention is the name; later ones point back to it.
_NAMED = {
    "i": ("{}", "they"),
    "im": ("{} is", "they are"),
    "ive": ("{} has", "they have"),
    "ill": ("{} will", "they will"),
    "id": ("{} would", "they would"),
    "me": ("{}", "them"),
    "my": ("{}'s", "their"),
    "mine": ("{}'s", "theirs"),
    "myself": ("{}", "themselves"),
}
_SINGULAR = {"am": "is", "have": "has", "do": "does", "don't": "doesn't", "dont": "doesn't", "haven't": "hasn't"}
_PLURAL = {"am": "are", "was": "were", "wasn't": "weren't"}
_ADVERBS = word_set("also always never often still just now only even too already sometimes ever kinda first no longer")
_UNINFLECTED = word_set(
    "was had did can could will would shall should may might must cannot cant wont didnt put set quit cut hit hurt "
    "left read and or"
)
_NOT_VERBS = word_set(
    "a an the i my me we our you your he she it they this that there not so then in on at to for with"
)
_SECOND_PERSON = {"you": "I", "your": "my", "yours": "mine", "you're": "I'm", "you've": "I've", "yourself": "myself"}
_DENIAL = r"(?:no[,!] +|no (?=(?:i|we|my|our|the)\b)|(?:nope|nah)[,!. ]+)"
_INTERJECTIONS = (
    rf"(?i)(?:{_DENIAL}|(?:yeah|yep|yes|oh|wow|haha|lol|btw)[,!. ]+|(?:ok|okay|well|nice|cool|so|also|actually)[,!] *"
    r"|(?:and|but) )+(?=\S+ \S)"
)
_CONJUNCTION = r"(?i)(?:[,;]? (?:and|but|or|plus|because|and so|and also)|[,;] (?:so|also)|(?<!\bdo)(?<!\bsay) so)$"
_FIXED_DATE = r" \(\d{4}-\d\d(?:-\d\d(?: to \d{4}-\d\d-\d\d)?)?\)|(?:(?<=year)|(?<=ago)) \(\d{4}\)"
_RECURRING = r"(?i)\b(?:every|each|other|first|second|third|last|on a|of the|at least|more than|less than)\W{1,2}$"


def edited(text: str, edits: Edits) -> str:
    pieces, position = [], 0
    for start, (end, replacement) in sorted(edits.items()):
        if start >= position:
            pieces += [text[position:start], replacement]
            position = end
    return "".join(pieces) + text[position:]


def interjection(text: str) -> int:
    """The length of the "Yeah, " or "and " that the text opens with."""
    match = compiled(_INTERJECTIONS).match(text)
    return match.end() if match else 0


def denial(text: str) -> int:
    """The length of the "No, " that the text opens with. It answers the turn before, and denies nothing after it."""
    match = compiled(f"(?i){_DENIAL}").match(text)
    return match.end() if match else 0


def without_conjunction(text: str) -> str:
    """Without the "and" or "so" that leads on to the next clause."""
    return compiled(_CONJUNCTION).sub("", text)


def name_speaker(text: str, speaker: str) -> str:
    """Put the speaker's name for the first "I", "me" or "my" outside quotations, and "they" for the rest."""
    edits: dict[int, tuple[int, str]] = {}
    for match in compiled(_FIRST_PERSON).finditer(text):
        word = re.sub("['’]", "", match["word"] or "").lower()
        before = text[max(match.start() - 24, 0) : match.start()].lower().split()
        if not word or (word == "mine" and before[-1:] in (["the"], ["a"])):
            continue
        # After "my sister", "they" would seem to mean her.
        is_first = not edits or (word.startswith("i") and all(new.endswith("'s") for _, new in edits.values()))
        edits[match.start()] = (match.end(), _NAMED[word][0].format(speaker) if is_first else _NAMED[word][1])
        is_one_of_two = before[-1:] == ["and"] and (len(before) == 2 or before[-3:-2] == ["my"])
        if word == "i" and not is_one_of_two:
            edits |= _agreements(text, match.end(), singular=is_first)
    return edited(text, edits)


def as_the_user(quote: str) -> str:
    """The assistant's words about "you", as the user would say them."""
    turned = re.sub(
        r"(?i)\byou(?:rs?|'re|'ve|rself)?\b", lambda word: _SECOND_PERSON[word[0].lower()], quote.replace("’", "'")
    )
    turned = re.sub(r"(?i)\b(are) I\b|\bI (are)\b", lambda words: "am I" if words[1] else "I am", turned)
    return re.sub(r"\b(to|for|with|call|remind|tell|give|show|ask|send|address|let|about|of) I\b", r"\1 me", turned)


def dates_in(text: str, at: datetime, *, is_deadline: bool) -> list[DateMention]:
    """The particular dates that a statement names; "every Friday" is not one."""
    words = re.findall(r"[a-z']+", text.lower())
    looks_back = not {"was", "were"}.isdisjoint(words) or (not is_deadline and any(map(_is_past, words[:6])))
    mentions = find_dates(text, at, "past" if looks_back else "future")
    return [
        found for found in mentions if not compiled(_RECURRING).search(text[max(found.start - 12, 0) : found.start])
    ]


def fix_dates(text: str, mentions: list[DateMention], *, happens_once: bool) -> str:
    """Follow each relative date with the date that it meant: "next Friday (2027-01-01)"."""
    edits = {}
    for mention in mentions:
        first_word = text[mention.start : mention.end].lower().split()[0]
        # "We deploy on Friday" and "We reply in two days" are habits.
        may_recur = first_word in ("in", "end", "the") or first_word.removesuffix("day") not in (
            first_word,
            "to",
            "yester",
        )
        is_in_code = text.count("`", 0, mention.start) % 2
        is_followed = text[mention.end : mention.end + 2] in (" (", "'s", "’s")
        if mention.relative and (happens_once or not may_recur) and not (is_in_code or is_followed):
            edits[mention.end] = (mention.end, f" ({_absolute(mention)})")
    return edited(text, edits)


def without_fixed_dates(text: str) -> str:
    """Undo `fix_dates`."""
    return compiled(_FIXED_DATE).sub("", text)


def _absolute(mention: DateMention) -> str:
    first, last = mention.first.date(), mention.last.date()
    if mention.unit == "day":
        return first.isoformat()
    if mention.unit == "year":
        return str(first.year)
    return first.isoformat()[:7] if mention.unit == "month" else f"{first} to {last}"


def _agreements(text: str, position: int, *, singular: bool) -> dict[int, tuple[int, str]]:
    """Edits for the verb after "I", and for a second one joined to it: "I live here and work there"."""
    verb = _verb_at(text, position)
    agreeing = verb and (_singular(verb[1]) if singular else _PLURAL.get(verb[1], verb[1]))
    if not verb or not agreeing or agreeing == verb[1]:
        return {}
    edits = {verb.start(1): (verb.end(1), agreeing)}
    joint = compiled(r"[^.;:!?\n]{0,80}?\b(?:and|but)(?= )").match(text, verb.end())
    second = _verb_at(text, joint.end()) if joint and singular and " to " not in joint[0] else None
    if second and not agreeing.startswith("does") and (second[1] in _SINGULAR or _takes_an_object(text, second)):
        edits[second.start(1)] = (second.end(1), _singular(second[1]))
    return edits


def _takes_an_object(text: str, word: re.Match[str]) -> bool:
    """Whether a word after "and" is a verb, as far as can be told without a dictionary."""
    is_noun_like = word[1] in _NOT_VERBS or word[1].endswith(("s", "ing"))
    return (
        not is_noun_like and compiled(r" (?:(?:an?|the|my|to|there)\b|[A-Z][a-z])").match(text, word.end()) is not None
    )


def _verb_at(text: str, position: int) -> re.Match[str] | None:
    for _ in range(4):
        if not (word := compiled(r" ([a-z]+(?:['’]t)?)\b").match(text, position)):
            break
        if not (
            word[1] in _ADVERBS
            or (word[1].endswith("ly") and not word[1].endswith(("ply", "fly", "rely")))
            or word[1] == "simply"
        ):
            return word
        position = word.end()
    return None


def _singular(verb: str) -> str:
    plain = verb.replace("’", "'")
    if plain in _SINGULAR:
        return _SINGULAR[plain]
    if _is_past(plain) or plain in _UNINFLECTED or "'" in plain:
        return verb
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else verb + "s"


def _is_past(word: str) -> bool:
    return word in ("had", "did") or is_irregular_form(word) or (word.endswith("ed") and not word.endswith("eed"))
