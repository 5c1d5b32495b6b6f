"""The models' inputs: a message with the turns before it, and a pair. Training and judging both use this."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

WINDOW = 160  # tokens of the message that are read at once
MARGIN = 24  # tokens at a window's inner edges, which the next window sees better
EARLIER = (64, 40)  # tokens from the end of the turn before, and of the one before that
EARLIER_FOR_LONG = (28, 12)  # for a message that says enough by itself
LONG = 24  # tokens
OPENING, CLOSING = 32, 16  # tokens of a long message that go with each window, since they say what the rest is
WORD_TOKENS = 5  # of one word; the rest of a hash or a URL's path says nothing
CLS, SEP, UNKNOWN = 1, 2, 3
SHAPES = 12
NEW_LINE, NEW_PARAGRAPH = 2, 3  # the shapes of a word in lower case after a line break, and after an empty line
_WORD = re.compile(r"[^\W_]+|\S")


class Segment(IntEnum):
    MESSAGE = 0
    OWN_TURN = 1  # an earlier turn of the same speaker
    OTHERS_TURN = 2
    OUTLINE = 3  # the message's own opening or closing


class Word(NamedTuple):
    start: int
    end: int
    ids: Sequence[int]
    shape: int  # its capitals, and the space or line breaks before it


class Passage(NamedTuple):
    """Some words of one turn."""

    turn: int  # 0 is the message, 1 the turn before it, and so on
    segment: Segment
    words: Sequence[Word]


class Window(NamedTuple):
    ids: list[int]
    shapes: list[int]
    segments: list[int]
    rows: list[tuple[int, Word, int]]  # for each word: its turn, itself, and the row of its first token
    own: range  # the indexes of the message's words that take their labels from this window
    own_rows: list[int]


def encode_pair(tokenizer: "CompiledTokenizer", earlier: str, later: str) -> list[int]:
    """In lower case, since people capitalise a name one day and not the next."""
    first, second = (" " + " ".join(text.lower().split()) for text in (earlier, later))
    return list(tokenizer.encode((first, second)).ids)


def split_words(tokenizer: "CompiledTokenizer", text: str) -> list[Word]:
    matches = list(_WORD.finditer(text))
    spelled = [match[0] if text[match.start() - 1 : match.start()].strip() else f" {match[0]}" for match in matches]
    distinct = list(set(spelled))
    encodings = tokenizer.encode_batch(distinct, add_special_tokens=False)
    ids = {word: encoding.ids[:WORD_TOKENS] or [UNKNOWN] for word, encoding in zip(distinct, encodings, strict=True)}
    words, position = [], 0
    for match, spelling in zip(matches, spelled, strict=True):
        word, gap = match[0], text[position : match.start()]
        capitals = 2 if len(word) > 1 and word.isupper() else int(word[0].isupper())
        spacing = 1 + min(gap.count("\n"), 2) if gap else 0
        words.append(Word(match.start(), match.end(), ids[spelling], 4 * capitals + spacing))
        position = match.end()
    return words


def windows(words: Sequence[Word], earlier: Sequence[tuple[Segment, Sequence[Word]]] = ()) -> Iterator[Window]:
    """Overlapping windows over the message's `words`. `earlier` holds the turns before it, the latest first."""
    is_long = sum(len(word.ids) for word in words[: LONG + 1]) > LONG
    budgets = EARLIER_FOR_LONG if is_long else EARLIER
    turns = [
        Passage(turn, segment, _last(said, budget))
        for turn, ((segment, said), budget) in enumerate(zip(earlier, budgets, strict=False), 1)
    ]
    start = 0
    while start < len(words):
        first = start - len(_last(words[max(start - MARGIN, 0) : start], MARGIN))
        last = first + len(_first(words[first : first + WINDOW], WINDOW))
        end = last if last == len(words) else last - len(_last(words[start:last], MARGIN))
        before = (
            turns[::-1] if first == 0 else [Passage(0, Segment.OUTLINE, _first(words[: min(first, OPENING)], OPENING))]
        )
        after = [Passage(0, Segment.OUTLINE, _last(words[max(last, len(words) - CLOSING) :], CLOSING))]
        yield _window([*before, Passage(0, Segment.MESSAGE, words[first:last]), *after], first, range(start, end))
        start = end


def _window(passages: Sequence[Passage], first: int, own: range) -> Window:
    window = Window([CLS], [0], [Segment.MESSAGE], [], own, [])
    for passage in passages:
        for index, word in enumerate(passage.words, first):
            if passage.segment is Segment.MESSAGE and index in own:
                window.own_rows.append(len(window.ids))
            window.rows.append((passage.turn, word, len(window.ids)))
            window.ids.extend(word.ids)
            window.shapes.extend([word.shape] + [0] * (len(word.ids) - 1))
        if passage.words:
            window.ids.append(SEP)
            window.shapes.append(0)
            window.segments.extend([passage.segment] * (len(window.ids) - len(window.segments)))
    return window


def _first(words: Sequence[Word], tokens: int) -> Sequence[Word]:
    """As many words from the start as fit in that many tokens."""
    return words[: sum(total <= tokens for total in accumulate(len(word.ids) for word in words[:tokens]))]


def _last(words: Sequence[Word], tokens: int) -> Sequence[Word]:
    return _first(words[: -tokens - 1 : -1], tokens)[::-1]
