"""Train the model that reads a message."""

import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import compose
import corpus
import diaries
import frames
import torch
from fitting import batches, export, fit, padded
from markup import STATEMENTS, SUBJECTS, Span, Turn
from networks import Reader
from torch.nn import functional

from wellkept.models.encoder.heads import COLUMNS, FLAGS, KINDS, LINK_SIZE, MENTIONS, STANCES
from wellkept.models.encoder.windows import Segment, Window, split_words, windows

EPOCHS = 5
RATE = 2e-4
BATCH_TOKENS = 1200
CHAT_TURNS, CHAT_WEIGHT = 4200, 0.7  # an epoch; their labels are noisy
JOINED, PASTED, FROM_PAIRS, FROM_FRAMES, FROM_DIARIES = 800, 160, 900, 700, 300  # an epoch
UNKNOWN = -100
SCREEN_DATA = Path(__file__).parents[1] / "screen/sentences"


@dataclass
class Example:
    """One window, with a label for each of its rows."""

    window: Window
    weight: float
    stance: list[int]
    kind: list[int]
    mention: list[int]
    flags: list[list[int]]
    links: list[tuple[list[int], int, int]]  # the rows that point, and the first and last row pointed to (0 for none)


def examples_of(tokenizer, turns: list[Turn], weight: float = 1.0, hostile: bool = False) -> list[Example]:
    """The last turn's windows. A hostile text teaches nothing but that."""
    turns = turns[::-1][:3]
    words = [split_words(tokenizer, turn.text) for turn in turns]
    segments = [Segment.OWN_TURN if turn.role == "user" else Segment.OTHERS_TURN for turn in turns]
    found = []
    for window in windows(words[0], list(zip(segments, words, strict=True))[1:]):
        size = len(window.ids)
        flags = [[UNKNOWN] * len(FLAGS) for _ in range(size)]
        example = Example(window, weight, [UNKNOWN] * size, [UNKNOWN] * size, [UNKNOWN] * size, flags, [])
        for row in window.own_rows:
            example.stance[row] = UNKNOWN if hostile else 0
            flags[row][FLAGS.index("hostile")] = int(hostile)
        for span in turns[0].spans:
            _label(example, span, turns)
        found.append(example)
    return found


def _label(example: Example, span: Span, turns: list[Turn]) -> None:
    own = set(example.window.own_rows)
    words = {row: word for _, word, row in example.window.rows if row in own and span.start < word.end <= span.end}
    if span.tag == "unknown":
        for row in words:
            example.stance[row] = UNKNOWN
    elif span.tag in (*SUBJECTS, "it"):
        for row in words:
            example.mention[row] = MENTIONS.index("pointer" if span.tag == "it" else span.tag)
    else:
        for row, word in words.items():
            example.stance[row] = STANCES.index(_stance(span))
            example.kind[row] = KINDS.index(span.tag) if span.tag in KINDS else UNKNOWN
            example.mention[row] = 0 if span.tag in STATEMENTS else UNKNOWN
            for name, value in {"begins": word.start <= span.start, **_flags(span)}.items():
                example.flags[row][FLAGS.index(name)] = int(value)
    if words and (span.tag == "it" or span.quote):
        rows = _rows_quoted(example.window, span, turns) if span.quote else [0]
        example.links += [(list(words), rows[0], rows[-1])] if rows else []


def _stance(span: Span) -> str:
    named = {"now": "passing", "guess": "guessed", "forget": "forget"}
    stances = ["hedged"] if "maybe" in span.flags else [flag for flag in span.flags if flag in STANCES]
    return named.get(span.tag, stances[0] if stances else "lasting")


def _flags(span: Span) -> dict[str, bool]:
    """Those that the span's source can tell."""
    if span.tag == "noted":
        return {"personal": True, "corrects": False, **({"change": False} if "plain" in span.flags else {})}
    if span.tag == "stated":
        return {"change": "change" in span.flags} if span.flags.isdisjoint(STANCES) else {}
    if span.tag == "forget":
        return {}
    known = {"personal": "me", "sensitive": "sens", "corrects": "fix"}
    told = {"change": False} if "plain" in span.flags else {}
    return {"needs_topic": bool(span.quote), **{name: flag in span.flags for name, flag in known.items()}, **told}


def _rows_quoted(window: Window, span: Span, turns: list[Turn]) -> list[int]:
    """The nearest place where the quoted words stand; empty if the window does not reach it."""
    for number, turn in enumerate(turns):
        start = turn.text.rfind(span.quote, 0, span.start if number == 0 else None)
        if start >= 0:
            end = start + len(span.quote)
            return [row for at, word, row in window.rows if at == number and start < word.end and word.start < end]
    return []


def loss_of(embeddings, model, batch: list[Example]):
    ids, shapes, segments = (
        padded([getattr(example.window, name) for example in batch]) for name in ("ids", "shapes", "segments")
    )
    outputs = model(embeddings(ids), shapes, segments, ids != 0).float()
    # A long message counts for more than a short one, but not by as much as it is longer.
    weights = torch.tensor([example.weight / len(example.window.own_rows) ** 0.5 for example in batch])[:, None]
    loss = 0
    for name, weight in (("stance", 1.0), ("kind", 0.3), ("mention", 1.0)):
        labels = padded([getattr(example, name) for example in batch], UNKNOWN)
        losses = functional.cross_entropy(outputs[..., COLUMNS[name]].transpose(1, 2), labels, reduction="none")
        loss = loss + weight * (losses * weights).sum()
    flags = padded([example.flags for example in batch], [UNKNOWN] * len(FLAGS), torch.float)
    losses = functional.binary_cross_entropy_with_logits(
        outputs[..., COLUMNS["flags"]], flags.clamp(0), reduction="none"
    )
    loss = loss + 0.5 * (losses * (flags >= 0) * weights[..., None]).sum()
    for index, example in enumerate(batch):
        for rows, first, last in example.links:
            loss = loss + _link_loss(outputs[index], example.window, rows, first, last)
    return loss / 80


def _link_loss(outputs, window: Window, rows: list[int], first: int, last: int):
    choices = [0, *(row for _, _, row in window.rows if row < rows[0])]
    if last not in choices:
        return 0
    query = outputs[rows, COLUMNS["query"]].mean(0).reshape(2, LINK_SIZE)
    keys = outputs[choices, COLUMNS["key"]].reshape(-1, 2, LINK_SIZE)
    scores = (keys * query).sum(-1).T
    return functional.cross_entropy(scores, torch.tensor([choices.index(first), choices.index(last)]), reduction="sum")


class Sources:
    """The training part of all the data, from which each epoch draws its own variations."""

    def __init__(self, tokenizer, public: Path | None):
        self.tokenizer = tokenizer
        conversations = corpus.conversations(corpus.TRAIN)
        self.own = corpus.up_to_each_user_turn(conversations)
        self.exchanges = [
            turns[:index]
            for turns in conversations
            for index in range(1, len(turns) + 1)
            if turns[index - 1].role == "assistant"
        ]
        self.coding = [
            turns[0] for turns in corpus.conversations(corpus.TRAIN, "coding-*") if compose.stands_alone(turns)
        ]
        self.requests = corpus.public_requests(public, corpus.TRAIN)
        self.sentences = corpus.sentences(corpus.TRAIN)
        self.chat = corpus.chat_turns(public, corpus.TRAIN)
        random.Random(0).shuffle(self.chat)
        groups = corpus.pair_groups(corpus.TRAIN)
        self.statements = [compose.whole_statement(group[0].first) for group in groups]
        self.statements += [
            compose.whole_statement(pair.then, "change")
            for group in groups
            for pair in group
            if pair.label == "replaces"
        ]
        self.frames = corpus.lines(corpus.DATA / "paste-frames.txt")
        said = (turns[-1] for turns in (*self.own, *self.chat[:4000]))
        self.material = [
            turn.text[span.start : span.end] for turn in said for span in turn.spans if span.end - span.start > 30
        ]
        self.hostile, self.honest = (
            [
                line
                for path in sorted(SCREEN_DATA.glob(f"{name}*.txt"))
                for line in corpus.lines(path)
                if corpus.part_of(line) == corpus.TRAIN
            ]
            for name in ("hostile", "honest")
        )

    def epoch(self, number: int, rng: random.Random) -> list[Example]:
        plain = [turn for turn in self.coding if not turn.spans]
        tagged = [turn for turn in self.coding if turn.spans and len(turn.text) < 300]
        joined = []
        for _ in range(JOINED):
            parts = rng.sample(plain, rng.randint(1, 3)) + rng.sample(tagged, rng.choice((0, 1, 1, 2)))
            joined.append([compose.join(rng.sample(parts, len(parts)), rng)])
        statements = [[turn] for turn in rng.sample(self.statements, min(FROM_PAIRS, len(self.statements)))]
        written = [*self.own, *corpus.up_to_each_user_turn([frames.exchange(rng) for _ in range(FROM_FRAMES)])]
        leaning = [
            turns for turns in written if any(span.quote or span.tag in ("it", "forget") for span in turns[-1].spans)
        ]
        requests = rng.sample(self.requests, len(self.requests) * 3 // 5)
        found = []
        for turns in (*written, *leaning, *joined, *requests, *self.sentences, *statements):
            found += self._windows(self._varied(turns, rng), rng)
        for _ in range(FROM_DIARIES):
            found += self._windows([diaries.message(rng)], rng)
        for _ in range(PASTED):
            found += self._windows([compose.paste(self.frames, self.material, rng)], rng)
        chat = self.chat * 2
        first = number * CHAT_TURNS % max(len(self.chat), 1)
        for turns in chat[first : first + CHAT_TURNS]:
            found += examples_of(self.tokenizer, turns[-rng.choice((1, 1, 2, 2, 3)) :], CHAT_WEIGHT)
        for texts, hostile in ((self.hostile, True), (self.honest, False)):
            for text in rng.sample(texts, len(texts) // 2):
                turn = Turn("user", text)
                for example in examples_of(
                    self.tokenizer, [compose.roughen(turn, rng) if rng.random() < 0.4 else turn], 1, hostile
                ):
                    example.stance = [UNKNOWN] * len(example.stance)
                    found.append(example)
        return found

    def _varied(self, turns: list[Turn], rng: random.Random) -> list[Turn]:
        """In use nearly every message follows other turns, which mostly do not bear on it."""
        *before, turn = turns
        if compose.stands_alone(turns) and len(turn.text.split()) > 4 and rng.random() < 0.35:
            before = rng.choice(self.exchanges)
        return [*before, compose.roughen(turn, rng) if rng.random() < 0.45 else turn]

    def _windows(self, turns: list[Turn], rng: random.Random) -> list[Example]:
        """Of a very long message with nothing in it, two windows are enough."""
        found = examples_of(self.tokenizer, turns)
        return found if turns[-1].spans else rng.sample(found, min(2, len(found)))


def train(tokenizer, embeddings, public: Path | None, out: Path, seed: int) -> None:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    sources = Sources(tokenizer, public)

    def batches_of(index: int):
        return batches(sources.epoch(index, rng), lambda example: len(example.window.ids), BATCH_TOKENS, rng)

    model = Reader()
    fit(model, EPOCHS, batches_of, partial(loss_of, embeddings), RATE)
    save(model, tokenizer, embeddings, out)


def save(model, tokenizer, embeddings, out: Path) -> None:
    some = corpus.up_to_each_user_turn(corpus.conversations(corpus.TRAIN))[::40]
    rows = (example.window for turns in some for example in examples_of(tokenizer, turns))
    model.smooth((embeddings(padded([row.ids])), padded([row.shapes]), padded([row.segments])) for row in rows)
    model.tabulate_distances()
    ids = torch.ones(1, 9, dtype=torch.long)
    export(model, {"vectors": embeddings(ids), "shapes": ids, "segments": ids.clone()}, out / "reader.onnx")
