"""Finding what may be another way to write a subject's name. An erasure names these, and leaves them."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from wellkept.erase.subject import SubjectMatcher
from wellkept.text.names import name_key
from wellkept.text.spellings import is_misspelling, lookalikes, short_forms

SHORTEN, HOLD, MISSPELL = "be short for it", "hold its name", "be another spelling of it"
LIKENESS = 0.85  # for words that no memory knows as a name


class Variant(NamedTuple):
    spelling: str
    relation: str
    records: int
    example: str


def variants_in(subject: SubjectMatcher, texts: Iterable[str]) -> list[Variant]:
    """Return them, the commonest first. A text that has the name itself is no news."""
    name = max(subject.names, key=len)
    short, alike = short_forms(name, is_person=subject.is_person), lookalikes(name)
    is_near = cache(lambda words: name_key(words) != name_key(name) and is_misspelling(name, words, LIKENESS))
    first: dict[str, Variant] = {}
    counts: Counter[str] = Counter()
    for text in texts:
        found = {words: MISSPELL for words in alike.findall(text) if is_near(words)}
        found = found or dict.fromkeys(subject.joined.compounds_in(text), HOLD)
        found = found or {form: SHORTEN for form, pattern in short.items() if pattern.search(text)}
        if found and not subject.is_named_in(text):
            for spelling, relation in found.items():
                first.setdefault(name_key(spelling), Variant(spelling, relation, 0, text))
            counts.update(set(map(name_key, found)))
    return [first[key]._replace(records=count) for key, count in counts.most_common()]
