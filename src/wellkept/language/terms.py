"""The words of a text, as the lexical index counts them."""

import re
import struct
import unicodedata
import zlib
from functools import lru_cache

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]+|[^\W{_CJK}]+")
_IS_CJK = re.compile(f"[{_CJK}]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STOP = frozenset(
    [
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "be",
        "by",
        "did",
        "do",
        "does",
        "for",
        "from",
        "had",
        "has",
        "have",
        "how",
        "i",
        "in",
        "is",
        "it",
        "its",
        "me",
        "my",
        "of",
        "on",
        "or",
        "s",
        "that",
        "the",
        "their",
        "they",
        "this",
        "to",
        "was",
        "we",
        "were",
        "what",
        "when",
        "where",
        "which",
        "who",
        "why",
        "with",
        "you",
        "your",
    ]
)


def fold(text: str) -> str:
    """Without case, accents or compatibility forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def terms(text: str) -> list[str]:
    """Stems of the words that carry meaning; pairs of characters for Chinese, Japanese and Korean."""
    found: list[str] = []
    for word in _WORD.findall(fold(text)):
        if _IS_CJK.match(word):
            found += [word[place : place + 2] for place in range(max(1, len(word) - 1))]
        elif word not in _STOP:
            found.append(_stem(word))
    return found


def term_code(term: str) -> int:
    return zlib.crc32(term.encode())


def packed_terms(text: str) -> bytes:
    """The terms as stored with a record: little-endian 32-bit codes."""
    codes = [term_code(term) for term in terms(text)]
    return struct.pack(f"<{len(codes)}I", *codes)


def traits(text: str) -> int:
    """Bits that describe the text's form, stored with a record for the ranker."""
    return int(text.rstrip().endswith("?"))


def forget_stems() -> None:
    _stem.cache_clear()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    import Stemmer

    return str(Stemmer.Stemmer("english").stemWord(word))
