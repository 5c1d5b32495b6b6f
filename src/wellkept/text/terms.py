"""The words of a text, as the lexical index counts them, and its form."""

import re
import struct
import unicodedata
import zlib
from enum import IntFlag
from functools import cache, lru_cache

import Stemmer

from wellkept.text.scanning import word_set
from wellkept.text.scripts import INDEXED_BY_PAIRS

_ASCII_WORD = re.compile(r"\w+(?:[-./:@]\w+)*(?:(?:\+\+|#)(?!\w))?", re.ASCII)
_PART = re.compile(r"[^\W_]+")
_LETTER_A = re.compile(r"A\b(?<=\w[ _-]A)")  # the name in "Client A", which folding would make an article
_ACCENTS = re.compile("[\u0300-\u036f]")
_STOP = word_set(
    "a an and are as at be been by did do does for from had has have he her him his how i in is it its me my of on "
    "or s she that the their them they this to was we were what when where which who why with you your "
    "t m re ve ll don doesn didn isn aren wasn weren hasn haven hadn"
)
_IRREGULAR = {
    form: forms.split("/")[0]
    for forms in word_set(
        "go/went/gone/goes get/got/gotten make/made take/took/taken give/gave/given see/saw/seen come/came meet/met "
        "buy/bought bring/brought think/thought teach/taught catch/caught fight/fought find/found feel/felt keep/kept "
        "lose/lost win/won run/ran write/wrote/written eat/ate/eaten drink/drank/drunk drive/drove/driven "
        "ride/rode/ridden fly/flew/flown grow/grew/grown know/knew/known draw/drew/drawn throw/threw/thrown say/said "
        "tell/told sell/sold send/sent spend/spent build/built begin/began/begun break/broke/broken "
        "speak/spoke/spoken wear/wore/worn swim/swam hold/held hear/heard pay/paid sleep/slept sit/sat stand/stood "
        "become/became forget/forgot/forgotten fall/fell/fallen learn/learnt shoot/shot steal/stole/stolen wake/woke "
        "child/children person/people woman/women man/men foot/feet tooth/teeth wife/wives color/colour/colours "
        "favorite/favourite/favourites/fave/fav license/licence center/centre theater/theatre allergy/allergic "
        "shelf/shelves knife/knives half/halves mouse/mice index/indices sing/sang/sung choose/chose/chosen"
    )
    for form in forms.split("/")[1:]
}
_LONGEST_STEMMED = 40


class Trait(IntFlag):
    """The form of a text. The bits are stored, and records from older formats have others set too."""

    ENDS_ASKING = 1
    ASKS = 2
    FIRST_PERSON = 4
    OTHER_SCRIPT = 1 << 14


_FIRST_PERSON = word_set("i im ive my me mine we our us")
_FORM_SAMPLE = 2000  # characters


def normalize(text: str) -> str:
    """Without case, accents or compatibility forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def words(text: str) -> list[str]:
    """Folded words. `user_id` comes whole and in parts; a script without spaces, in pairs and single characters."""
    found: list[str] = []
    folded = normalize(text)
    for word in (_ASCII_WORD if folded.isascii() else _any_word()).findall(folded):
        if is_unspaced(word):
            found += [word[start : start + 2] for start in range(len(word) - 1)]
            found += word
        else:
            found.append(word)
            if not word.isalnum():
                found += _parts(word)
    return found + _LETTER_A.findall(text)


def _parts(compound: str) -> list[str]:
    """`self.user_id` holds `user_id` as well as `user`."""
    return [name for name in re.findall(r"\w+", compound) if "_" in name and name != compound] + _PART.findall(compound)


def terms(text: str) -> list[str]:
    """Stems of the words that carry meaning. A word gives the same terms alone as in a text: erasure relies on it."""
    return [stem(word) for word in words(text) if word not in _STOP]


def is_irregular_form(word: str) -> bool:
    """Whether it is a form such as "went", which no ending marks as the past."""
    return word in _IRREGULAR


def is_stop_word(word: str) -> bool:
    return word in _STOP


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _unspaced().match(word) is not None


def in_other_script(text: str) -> bool:
    """Whether a third or more of its letters are not Latin, which an English embedder cannot read."""
    if text.isascii():
        return False
    letters = [letter for letter in text[:_FORM_SAMPLE] if letter.isalpha()]
    return 3 * sum("\u036f" < letter < "\u1e00" or letter > "\u1eff" for letter in letters) >= max(len(letters), 1)


def term_code(term: str) -> int:
    return zlib.crc32(term.encode())


def packed_terms(text: str) -> bytes:
    """The terms as stored with a record: little-endian 32-bit codes."""
    codes = [term_code(term) for term in terms(text)]
    return struct.pack(f"<{len(codes)}I", *codes)


def traits(text: str) -> int:
    """Bits that describe the text's form, stored with a record for the ranker."""
    sample = text[:_FORM_SAMPLE]
    found = {
        Trait.ENDS_ASKING: text.rstrip().endswith(("?", "？")),
        Trait.ASKS: "?" in sample or "？" in sample,
        Trait.FIRST_PERSON: not _FIRST_PERSON.isdisjoint(_PART.findall(sample.lower())),
        Trait.OTHER_SCRIPT: in_other_script(sample),
    }
    return sum(trait for trait, holds in found.items() if holds)


def clear_stem_cache() -> None:
    _remembered_stem.cache_clear()


def stem(word: str) -> str:
    return _remembered_stem(word) if word.isalpha() and len(word) <= _LONGEST_STEMMED else word


def stems(many: list[str]) -> list[str]:
    """For English words that are not worth remembering."""
    return list(Stemmer.Stemmer("english", 0).stemWords([_IRREGULAR.get(word, word) for word in many]))


@lru_cache(maxsize=50_000)
def _remembered_stem(word: str) -> str:
    if not "а" <= word[0] <= "я":
        return stems([word])[0]
    # Folding took the breve off the short i, which the stemmer needs to see an ending.
    return normalize(Stemmer.Stemmer("russian", 0).stemWord(re.sub("(?<=[аеиоуы])и$", "й", word)))


# Classes as wide as these take milliseconds to compile, which English text need not pay.
@cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"[{INDEXED_BY_PAIRS}]")


@cache
def _any_word() -> re.Pattern[str]:
    letters = rf"[^\W{INDEXED_BY_PAIRS}]+"
    return re.compile(rf"[{INDEXED_BY_PAIRS}]+|{letters}(?:[-./:@]{letters})*(?:(?:\+\+|#)(?![a-z0-9_]))?")
