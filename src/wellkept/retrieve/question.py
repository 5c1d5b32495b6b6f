"""Reading a question to the history: who, when, and what form the answer takes."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from wellkept.core.time import to_micros
from wellkept.index.corpus import Corpus, Mask
from wellkept.retrieve.query_words import is_light
from wellkept.text.dates import DateMention, find_dates
from wellkept.text.terms import Trait, normalize

READ = 2000  # characters in which speakers and dates are looked for, and which are embedded
SEARCHED = 50_000  # characters whose words are looked for
YEARS_BACK = 10  # that a date without a year may mean
_WORD = re.compile(r"([^\W\d_]+)(?:['’]s\b)?")
_WHEN = re.compile(r"^\W*when\b|\b(?:what|which) (?:day|date|month|year|week)\b|how long ago", re.IGNORECASE)
_FORMS = {
    Trait.DURATION: r"how long|how many (?:year|month|week|day)|how old",
    Trait.NUMBER: r"how (?:many|much|long|old|often)",
    Trait.NAME: r"^\W*(?:where|who|which)\b|\b(?:names?|city|cities|country|countries|states?|places?|locations?)\b",
    Trait.TITLE: r"\b(?:book|movie|film|song|game|show|serie|novel|title)s?\b",
    Trait.LIKING: r"favou?rite|\b(?:like|love|enjoy|prefer)s?\b",
    Trait.CAUSE: r"\bwhy\b|inspir|motivat|reason",
    Trait.PLAN: r"\bplan|going to|\bwill\b",
}


class Question(NamedTuple):
    topic: str  # its text without the speakers' names
    as_said: str  # with "I" and "my" for them, as they would have put it
    speakers: list[str]  # in the order named
    spans: list[tuple[int, int]]  # the times that it names, in microseconds
    asks_when: bool
    form: int  # the traits that an answer would have


def read_question(corpus: Corpus, query: str, now: datetime, usable: Mask) -> Question:
    head = query[:READ]
    named = named_speakers(corpus, head, usable)
    topic = _WORD.sub(lambda word: "" if word[1] in named else word[0], head) if named else head
    as_said = _WORD.sub(lambda word: ("I" if word[0] == word[1] else "my") if word[1] in named else word[0], head)
    if all(is_light(normalize(word)) for word in re.findall(r"\w+", topic)):
        topic = as_said = head
    lower = head.lower()
    return Question(
        " ".join(topic.split()) + query[READ:SEARCHED],
        as_said,
        list(dict.fromkeys(label for labels in named.values() for label in labels)),
        [(to_micros(first), to_micros(last)) for first, last in _spans(head, now)],
        bool(_WHEN.search(head)),
        sum(trait for trait, pattern in _FORMS.items() if re.search(pattern, lower)),
    )


def named_speakers(corpus: Corpus, query: str, usable: Mask) -> dict[str, list[str]]:
    """The query's words that name speakers, in full or as Mel names Melanie."""
    by_start: dict[str, list[tuple[str, str]]] = {}
    for label in filter(None, corpus.speaker.codes):
        for part in _WORD.findall(normalize(label)):
            by_start.setdefault(part[:3], []).append((part, label))
    named = {}
    for word in dict.fromkeys(_WORD.findall(query)) if by_start else ():
        key, capital = normalize(word), word[0].isupper()
        if is_light(key) and (not capital or len(key) < 3 or query.startswith(word)):
            continue
        alike = by_start.get(key[:3], [])
        labels = [label for part, label in alike if part == key]
        if capital and not labels:
            labels = [
                label for part, label in alike if part.startswith(key) or (len(part) > 2 and key.startswith(part))
            ]
        if labels := [label for label in labels if (usable & corpus.speaker.among([label])).any()]:
            named[word] = labels
    return named


def _spans(text: str, now: datetime) -> Iterator[tuple[datetime, datetime]]:
    mentions = find_dates(text, now, "past")[:4]
    if len(mentions) == 2 and re.search(r"\b(?:between|from) (?:the )?$", text[: mentions[0].start], re.IGNORECASE):
        one, other = mentions
        years = 0 if one.year_given or one.relative else other.first.year - one.first.year
        first = _years_later(one.first, years)
        first = first if first <= other.last else _years_later(first, -1)
        mentions = [DateMention(one.start, other.end, first, other.last, "day", other.relative, other.year_given)]
    for mention in mentions:
        for back in range(1 if mention.year_given or mention.relative else YEARS_BACK):
            yield _years_later(mention.first, -back), _years_later(mention.last, -back)


def _years_later(moment: datetime, years: int) -> datetime:
    return moment.replace(year=max(moment.year + years, 2), day=1) + timedelta(days=moment.day - 1)
