"""Running the reader: from messages to scored spans. It decides nothing."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from wellkept.models.encoder.heads import COLUMNS, FLAGS, KINDS, LINK_SIZE, MENTIONS, STANCES
from wellkept.models.encoder.models import Model, in_parallel, softmax
from wellkept.models.encoder.windows import NEW_PARAGRAPH, Segment, Window, Word, split_words, windows
from wellkept.models.guards import quoted_spans
from wellkept.models.protocol import Utterance
from wellkept.models.vectors import Floats
from wellkept.models.wording import without_conjunction

EDGE = 0.2  # the probability down to which a word still belongs to a span; a dropped "not" costs more than a spare word
SCRAP_WORDS = 2
LONGEST_REFERENT = 30  # words
SHOWN_OF_A_PASTE = 8  # words of fenced code, which are enough to tell that it is there
EARLIER_CHARACTERS = 800  # from the end of an earlier turn
MESSAGES_AT_ONCE, WINDOWS_AT_ONCE = 256, 6
HURRIED_START, HURRIED_END = 1200, 500  # words
SURE, SURE_OF_A_CUT = 0.95, 0.85


class Referent(NamedTuple):
    """The earlier words that something points to."""

    turn: int  # 0 is the message itself, 1 the turn before it
    text: str
    score: float
    is_one_person: bool = False


class Mention(NamedTuple):
    kind: str  # one of `MENTIONS`
    start: int
    end: int
    referent: Referent | None = None  # of a pointer


class Span(NamedTuple):
    """A stretch of a message, with the probabilities of what it is."""

    start: int
    end: int
    score: float  # that it is a statement at all
    stances: dict[str, float]
    kinds: dict[str, float]
    flags: dict[str, float]
    mentions: list[Mention]
    topic: Referent | None


class Scores:
    """What the reader made of each word of one message."""

    def __init__(self, texts: Sequence[str], words: Sequence[Word], read: Sequence[tuple[Window, Floats]]) -> None:
        self._texts = texts
        self._words = words[: read[-1][0].own.stop]
        self._windows = [window_and_outputs for window_and_outputs in read for _ in window_and_outputs[0].own]
        self._rows = [row for window, _ in read for row in window.own_rows]
        outputs = np.concatenate([outputs[window.own_rows] for window, outputs in read])
        self._stances = softmax(outputs[:, COLUMNS["stance"]])
        self._kinds = softmax(outputs[:, COLUMNS["kind"]])
        self._mentions = softmax(outputs[:, COLUMNS["mention"]])
        self._flags = 1 / (1 + np.exp(-outputs[:, COLUMNS["flags"]].clip(-30, 30)))
        self._stated = 1 - self._stances[:, STANCES.index("none")]
        # Each word's chunk: what stands between two spaces, such as "don't" or a path. A chunk is never divided.
        self._chunks = np.cumsum([word.shape % 4 > 0 for word in self._words])

    def spans(self) -> list[Span]:
        """The stretches that may be statements, in order."""
        starts = np.flatnonzero(np.diff(self._chunks, prepend=-1))
        ends = [*starts[1:].tolist(), len(self._words)]
        stated = np.maximum.reduceat(self._stated, starts)
        is_retraction = self._stances[:, 1:].argmax(axis=1) + 1 == STANCES.index("forget")
        runs: list[list[int]] = []
        for start, end, probability in zip(starts.tolist(), ends, stated.tolist(), strict=True):
            if probability < EDGE:
                continue
            follows = bool(runs) and runs[-1][1] == start and is_retraction[start] == is_retraction[runs[-1][0]]
            if follows and not self._begins_at(start, runs[-1][0]):
                runs[-1][1] = end
            else:
                runs.append([start, end])
        return [self._span(start, end) for start, end in runs if not self._is_scrap(start, end)]

    def whole(self) -> Span:
        """The entire text as one statement."""
        return self._span(0, len(self._words))

    def _begins_at(self, index: int, since: int) -> bool:
        if self._words[index].shape % 4 == NEW_PARAGRAPH:
            return True
        chance = self._flags[index, FLAGS.index("begins")]
        if chance <= 0.5 or (index - since <= SCRAP_WORDS and not self._is_scrap(since, index)):
            return False
        # A cut inside a clause leaves two meaningless halves, so it needs a mark or an "and", or to be sure.
        before = self._text_before(index)
        return bool(chance > SURE_OF_A_CUT) or not before[-1:].isalnum() or without_conjunction(before) != before

    def _is_scrap(self, first: int, last: int) -> bool:
        """A word or two from the end of some other clause: no statement begins there."""
        if last - first > SCRAP_WORDS or not self._text_before(first)[-1:].isalnum():
            return False
        return bool(self._flags[first:last, FLAGS.index("begins")].max() < EDGE)

    def _text_before(self, index: int) -> str:
        return self._texts[0][self._words[max(index - 3, 0)].start : self._words[index].start].rstrip(" ")

    def _span(self, first: int, last: int) -> Span:
        stated = self._stated[first:last]
        weights = (stated + 1e-3) / (stated + 1e-3).sum()

        def means(names: Sequence[str], probabilities: Floats) -> dict[str, float]:
            return dict(zip(names, (weights @ probabilities[first:last]).tolist(), strict=True))

        flags = means(FLAGS, self._flags)
        return Span(
            start=self._words[first].start,
            end=self._words[last - 1].end,
            score=float(weights @ stated),
            stances=means(STANCES, self._stances),
            kinds=means(KINDS, self._kinds),
            flags=flags,
            mentions=list(self._mentions_in(first, last)),
            topic=self._referent(range(first, last)) if flags["needs_topic"] > 0.5 else None,
        )

    def _mentions_in(self, first: int, last: int) -> Iterator[Mention]:
        def sort_of(index: int) -> str:
            """A surname can pass for a company's, so names that touch are one name."""
            label = MENTIONS[self._mentions[index].argmax()]
            return "who" if label == "org" else label

        for sort, run in groupby(range(first, last), key=sort_of):
            if sort != "none":
                indexes = list(run)
                chances = dict(zip(MENTIONS, self._mentions[indexes].sum(axis=0), strict=True))
                label = "org" if sort == "who" and chances["org"] > chances["who"] else sort
                start, end = self._words[indexes[0]].start, self._words[indexes[-1]].end
                yield Mention(label, start, end, self._referent(indexes) if label == "pointer" else None)

    def _referent(self, indexes: Sequence[int]) -> Referent | None:
        """The best stretch of one turn before these words, unless pointing at nothing scores higher."""
        window, outputs = self._windows[indexes[0]]
        rows = [self._rows[index] for index in indexes if self._windows[index][0] is window]
        choices = [(turn, word, row) for turn, word, row in window.rows if row < rows[0]]
        query = outputs[rows, COLUMNS["query"]].mean(axis=0).reshape(2, LINK_SIZE)
        keys = outputs[[0, *(row for _, _, row in choices)], COLUMNS["key"]].reshape(-1, 2, LINK_SIZE)
        firsts, lasts = softmax((keys * query).sum(axis=-1).T)
        if not choices or firsts[0] > 0.5:
            return None
        turns = np.array([turn for turn, _, _ in choices])
        joint = np.outer(firsts[1:], lasts[1:]) * (turns[:, None] == turns[None, :])
        joint = np.triu(joint) - np.triu(joint, LONGEST_REFERENT)
        first, last = np.unravel_index(joint.argmax(), joint.shape)
        # Doubt about where the words begin or end matters less than doubt about which words are meant.
        overlapping = float(joint[: last + 1, first:].sum())
        turn = int(turns[first])
        text = _whole_chunks(self._texts[turn], choices[first][1].start, choices[last][1].end)
        labels = outputs[[row for _, _, row in choices[first : last + 1]], COLUMNS["mention"]].argmax(axis=1)
        return Referent(turn, text, overlapping, all(MENTIONS[label] == "who" for label in labels))


def score_messages(
    reader: Model, utterances: Sequence[Utterance], *, skip_pastes: bool = True
) -> Iterator[Scores | None]:
    """The scores of each message; `None` for one without words."""
    prepared = ((utterance, *_prepare(reader, utterance, skip_pastes)) for utterance in utterances)

    def run(some: Sequence[Window]) -> list[tuple[Window, Floats]]:
        outputs = in_parallel(lambda one: reader.run(ids=one.ids, shapes=one.shapes, segments=one.segments), some)
        return list(zip(some, outputs, strict=True))

    while batch := list(islice(prepared, MESSAGES_AT_ONCE)):
        starts = iter(run([window for *_, found in batch for window in found[:WINDOWS_AT_ONCE]]))
        for utterance, texts, words, found in batch:
            read = list(islice(starts, len(found[:WINDOWS_AT_ONCE])))
            while len(read) < len(found) and not _has_enough(utterance, Scores(texts, words, read)):
                read += run(found[len(read) : len(read) + max(WINDOWS_AT_ONCE, len(read) // 2)])
            yield Scores(texts, words, read) if words else None


def _has_enough(utterance: Utterance, so_far: Scores) -> bool:
    if utterance.enough is None:
        return False
    # With room to spare, since repeats and what is off the record drop out later.
    sure = {utterance.text[span.start : span.end] for span in so_far.spans() if span.stances["lasting"] > SURE}
    return len(sure) > 1.2 * utterance.enough


def _prepare(reader: Model, utterance: Utterance, skip_pastes: bool) -> tuple[list[str], list[Word], list[Window]]:
    texts = [utterance.text, *(turn.text[-EARLIER_CHARACTERS:] for turn in utterance.earlier)]
    words, *said = (split_words(reader.tokenizer, text) for text in texts)
    words = _without_pastes(utterance.text, words) if skip_pastes else words
    if utterance.is_hurried and len(words) > HURRIED_START + HURRIED_END:
        resumed = words[-HURRIED_END]._replace(shape=NEW_PARAGRAPH)
        words = [*words[:HURRIED_START], resumed, *words[1 - HURRIED_END :]]
    segments = [Segment.OWN_TURN if turn.is_own else Segment.OTHERS_TURN for turn in utterance.earlier]
    return texts, words, list(windows(words, list(zip(segments, said, strict=True))))


def _without_pastes(text: str, words: list[Word]) -> list[Word]:
    starts = np.array([word.start for word in words])
    shown = np.ones(len(words), dtype=bool)
    for first, last in np.searchsorted(starts, np.array(quoted_spans(text)).reshape(-1, 2)):
        shown[first + SHOWN_OF_A_PASTE : max(last - 3, 0)] = False
    return [word for word, is_shown in zip(words, shown, strict=True) if is_shown]


def _whole_chunks(text: str, start: int, end: int) -> str:
    """The stretch, widened so that it cuts no path or identifier."""
    while start > 0 and (text[start - 1].isalnum() or text[start - 1] in "/._-@"):
        start -= 1
    while end < len(text) and (text[end].isalnum() or (text[end] in "/._-@" and text[end + 1 : end + 2].isalnum())):
        end += 1
    quote = text[start:end].strip(" ,;:")
    return quote.replace("`", "") if quote.count("`") % 2 else quote
