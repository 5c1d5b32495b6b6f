"""The few things that must be certain, and so are not left to a model."""

import re

from wellkept.text.scanning import compiled
from wellkept.text.terms import normalize

HEDGE_WORDS = 3

_QUOTED = r"(?s:```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z))|(?m:^ {0,3}>.*)"
_DANGLING = (
    r"(?i)\W*(?:(?:and|but|also|so|oh) )?(?:(?:he|she|his|her|they|their)(?![\w/-])"
    r"|(?:[a-z']+ ){0,3}(?:it|that|this|them|him)(?: one)?(?: please| from now on)?\W*$)"
)
_CODE = r"(?<![\w-])--?[A-Za-z][\w-]*|(?<=`)[^`\s]+(?=`)"
_REQUEST_TO_KEEP = (
    r"(?i)(?:please )?(?:(?:remember|note|keep in mind|do ?n[o'’]?t forget)(?: that(?= \w+ \w)|:|,)|fyi[:,]) +"
)


def is_off_the_record(text: str) -> bool:
    """Only these very words. The reader knows the other ways to ask for it."""
    return "off the record" in text.lower().replace("-", " ")


def quoted_spans(text: str) -> list[tuple[int, int]]:
    """Where the text has fenced code or quoted lines, which are not the speaker's own words."""
    return [match.span() for match in compiled(_QUOTED).finditer(text)]


def is_dangling(statement: str, *, is_correction: bool = False) -> bool:
    """Whether it opens with "she" or "they", or is a few words around "that". Alone, it would mean nothing."""
    # "It takes an hour to build" points at nothing, but in a correction "it" always does.
    opens_with_it = is_correction and re.match(r"(?i)(?:it|that)['’]?s?\b", statement)
    return bool(opens_with_it or compiled(_DANGLING).match(statement))


def without_request(text: str) -> str:
    """A text that was asked to be kept, without the asking: "Remember that …"."""
    match = compiled(_REQUEST_TO_KEEP).match(text)
    return text[match.end() :] if match and text[match.end() :].strip() else text


def is_exact_repeat(one: str, other: str) -> bool:
    """Whether the two differ in nothing but case, accents, spacing and a closing mark. In code, case counts."""
    return _words(one) == _words(other) and not literals_differ(one, other)


def is_said_within(statement: str, guess: str) -> bool:
    """Whether the guess is the statement word for word, with no more around it than a hedge takes."""
    inner, outer = ([word.strip(",?") for word in _words(text)] for text in (statement, guess))
    spare = len(outer) - len(inner)
    return spare <= HEDGE_WORDS and any(outer[start : start + len(inner)] == inner for start in range(spare + 1))


def _words(text: str) -> list[str]:
    return normalize(text).rstrip(".!。 \n").split()


def literals_differ(one: str, other: str) -> bool:
    """Whether each has a number, an option or a piece of code that the other lacks."""
    first, second = (_numbers(text) | set(compiled(_CODE).findall(text)) for text in (one, other))
    return bool(first - second and second - first)


def differ_only_in_numbers(one: str, other: str) -> bool:
    return literals_differ(one, other) and _words(re.sub(r"\d+", "0", one)) == _words(re.sub(r"\d+", "0", other))


def _numbers(text: str) -> set[str]:
    plain = re.sub(r"(?<=\d)(?:,(?=\d{3}\b)|[:.]00\b)", "", text)
    return {number.replace("k", "000") for number in re.findall(r"(?:(?<!\S)-)?\d+(?:\.\d+)*(?:k\b)?", plain)}
