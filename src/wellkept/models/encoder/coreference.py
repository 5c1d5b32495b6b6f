"""What a pointer, such as "she" or "that one", stands for, and how those words take its place."""

import re
from collections.abc import Iterator, Sequence

from wellkept.models import wording
from wellkept.models.encoder.reader import EARLIER_CHARACTERS, Mention, Referent, Scores, Span
from wellkept.models.protocol import SubjectMention, Utterance
from wellkept.text.sentences import sentence_spans, sentences
from wellkept.text.terms import terms

WORDS_TO_POINT_AT = 6
LONGEST_QUESTION = 80  # characters

_PERSONAL_PRONOUNS = ("he", "she", "they", "his", "her", "their")
_PRONOUN, _PLURAL_PRONOUN = r"(?i)(?:s?he|they)(?:['’]?(?:s|re|ve))?", r"(?i)the(?:y(?:['’]?[rv]e)?|m|irs?)"
_CLAUSE = r"(?i)(?:i|we)(?:['’]?(?:m|re|ve))? \w"
_NUMBER = r"\d+(?:[.,]\d+)*"
_QUANTITY = rf"(?<!\S)(?P<sign>[$€£]?){_NUMBER}(?P<unit> ?(?:%|[^\W\d]+))?"
_POSSESSIVES = ("his", "their", "its", "theirs", "hers")
_UNCONTRACTED = {
    "s": ("is", "is"),
    "re": ("is", "are"),
    "ve": ("has", "have"),
    "ll": ("will",) * 2,
    "d": ("would",) * 2,
}


def with_fitting_referents(text: str, span: Span) -> Span:
    """A pronoun cannot stand for a clause, which is then the statement's topic; nor is "they" taken for one person."""
    mentions = []
    for mention in span.mentions:
        said, referent = text[mention.start : mention.end], mention.referent
        if referent and re.fullmatch(_PRONOUN, said) and re.match(_CLAUSE, referent.text):
            span = span._replace(topic=span.topic or referent)
        elif referent and referent.is_one_person and re.fullmatch(_PLURAL_PRONOUN, said):
            mentions.append(mention._replace(referent=None))
        else:
            mentions.append(mention)
    return span._replace(mentions=mentions)


def with_own_antecedents(text: str, scores: Scores) -> list[Span]:
    """Return the spans. In "As for Casa Verde, they…" the sentence stays whole, and "they" is left as it was said.

    The reader tends to take such a pronoun for whomever the turn before was about.
    """
    spans: list[Span] = []
    names: list[Mention] | None = None
    for span in scores.spans():
        for pointer in span.mentions:
            said = text[pointer.start : pointer.end]
            if not (pointer.referent and pointer.referent.turn and re.fullmatch(_PLURAL_PRONOUN, said)):
                continue
            names = [one for one in scores.whole().mentions if one.kind == "org"] if names is None else names
            start = max(start for start, _ in sentence_spans(text[: pointer.end]))
            if before := [name for name in names if start <= name.start < pointer.start]:
                rest = (one for one in span.mentions if one not in before and one.referent != pointer.referent)
                mentions = [*before, *rest]
                spans = [other for other in spans if other.end <= start]
                span = span._replace(start=min(start, span.start), mentions=mentions, topic=None)
                break
        spans.append(span)
    return spans


def without_assent(text: str, span: Span) -> Span:
    """In "sounds right, go with that" both halves point to the proposal, and the second says what to do with it."""
    first, second, *_ = (*(mention for mention in span.mentions if mention.kind == "pointer"), None, None)
    if not (first and second and first.referent and second.referent) or first.referent.text != second.referent.text:
        return span
    if first.start > span.start or not text.startswith(", ", first.end):
        return span
    return span._replace(start=first.end + 2, mentions=[mention for mention in span.mentions if mention is not first])


def may_point_within(text: str, span: Span, pointer: Mention) -> bool:
    """A late "it" or "that" can mean the statement's own start: "no mocks in tests, we got burned by that"."""
    is_late = len(text[span.start : pointer.start].split()) >= WORDS_TO_POINT_AT
    return is_late and text[pointer.start : pointer.end].lower() in ("it", "that", "this")


def echoes_own_words(utterance: Utterance, span: Span, text: str) -> bool:
    """An answer may adopt the assistant's words whole, but the words of the user's own question are no answer."""
    topic = span.topic
    return bool(topic and topic.turn and utterance.earlier[topic.turn - 1].is_own and text == topic.text)


def names(text: str, topic: str) -> bool:
    return set(terms(topic)) <= set(terms(text))


def with_its_question(utterance: Utterance, topic: Referent) -> Referent:
    """A short question reads better whole than a piece of it does: "How old is my son? nine"."""
    turn = utterance.earlier[topic.turn - 1] if topic.turn else None
    for sentence in sentences(turn.text[-EARLIER_CHARACTERS:])[::-1] if turn and not turn.is_own else ():
        question = sentence.rpartition(": ")[2]
        # "Redux or Zustand?" names what was turned down as well.
        is_open = question.endswith("?") and " or " not in question
        if is_open and topic.text in question and len(question) <= LONGEST_QUESTION:
            return topic._replace(text=question)
    return topic


def with_its_unit(utterance: Utterance, topic: Referent, text: str) -> str:
    """After "the timeout is 30 seconds", a bare "60" is in seconds too."""
    if not topic.turn or not re.fullmatch(_NUMBER, number := text.rstrip(".!")):
        return text
    turn = utterance.earlier[topic.turn - 1]
    said = [sentence for sentence in sentences(turn.text[-EARLIER_CHARACTERS:]) if topic.text in sentence]
    quantities = list(re.finditer(_QUANTITY, said[-1])) if said and turn.is_own else []
    if len(quantities) != 1:
        return text
    sign, unit = quantities[0]["sign"], quantities[0]["unit"] or ""
    # A last word holds for the new number too, but a suffix may be a part of the old: "4k", "3rd".
    is_last = not said[-1][quantities[0].end() :].strip(".! ")
    is_unit = is_last and unit.lower() not in ("k", "m", "st", "nd", "rd", "th")
    return f"{sign}{number}{unit if is_unit else ''}"


def words_of(utterance: Utterance, referent: Referent) -> str:
    is_own = referent.turn == 0 or utterance.earlier[referent.turn - 1].is_own
    return referent.text.rstrip(".!") if is_own else wording.as_the_user(referent.text.rstrip(".!"))


def replacement(text: str, pointer: Mention, words: str, offset: int) -> tuple[int, str]:
    """Where the pointer ends, and what takes its place."""
    said, following = text[pointer.start : pointer.end].lower(), text[pointer.end : pointer.end + 4].lower()
    if said == "there":  # which may stand for "at", "in" or "to" the place
        return pointer.end - offset, f"{text[pointer.start : pointer.end]} ({words})"
    # "Her car" is hers, but "ask her", "ask her first" and "ask her about it" are not.
    is_her_own = said == "her" and re.search(
        r"(?:^|[.,;:!?\n]|\b(?:and|but|is|that|to|for|with|in|of))\s*$", text[: pointer.start]
    )
    if (
        said in _POSSESSIVES
        and (said != "its" or not re.match(r" (?:\d|an?\b|the|not|on\b|in\b|at\b|now|eve)", following))
    ) or (is_her_own and following[1:2].isalpha()):
        return pointer.end - offset, f"{words}'" if words.endswith("s") else f"{words}'s"
    if contraction := re.match(r"['’](s|re|ve|ll|d)\b", following):
        singular, plural = _UNCONTRACTED[contraction[1]]
        return pointer.end - offset + contraction.end(), f"{words} {plural if words.endswith('s') else singular}"
    if said in ("its", "hes", "shes", "theyre", "thats") or re.search(r"['’](?:s|re)$", said):
        return pointer.end - offset, f"{words} is"
    return pointer.end - offset, words


def subjects_pointed_to(utterance: Utterance, pointers: Sequence[Mention]) -> Iterator[SubjectMention]:
    """What "he", "she" or "they" stands for is somebody."""
    for pointer in pointers:
        said = utterance.text[pointer.start : pointer.end].lower()
        if pointer.referent and said in (*_PERSONAL_PRONOUNS, "him"):
            name = words_of(utterance, pointer.referent)
            kind = "kin" if name.lower().startswith(("my ", "our ")) else "org" if said.startswith("the") else "who"
            if kind == "kin" or not name.islower() or " " not in name:
                yield SubjectMention(kind, name)


def has_unresolved_pronoun(utterance: Utterance, span: Span) -> bool:
    unresolved = (mention for mention in span.mentions if mention.kind == "pointer" and not mention.referent)
    return any(
        utterance.text[mention.start : mention.end].lower() in ("they", "them", "their") for mention in unresolved
    )
