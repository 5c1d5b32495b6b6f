"""Train the model that relates two statements."""

import random
from itertools import combinations, pairwise
from pathlib import Path

import compose
import corpus
import diaries
import frames
import torch
from fitting import batches, export, fit, padded
from markup import Pair
from networks import Relater
from torch.nn import functional

from wellkept.models.encoder.heads import PAIR_TOKENS, RELATIONS
from wellkept.models.encoder.windows import encode_pair
from wellkept.text.sentences import sentences
from wellkept.text.terms import terms

EPOCHS = 4
RATE = 1.2e-4
BATCH_TOKENS = 900
# Pairs an epoch, beside the written ones.
UNRELATED, FROM_CHAT, SPOKEN, FROM_DIARIES, ONE_WORD_APART, FROM_FRAMES = 200, 250, 500, 500, 1100, 900
FROM_RULES, FROM_PROFILES = 600, 500
RULES = Path(__file__).parents[1] / "relevance/data"


def chat_pairs(public: Path | None) -> list[Pair]:
    """Facts that one person told of themselves in one chat hold side by side. Near repeats are left out."""
    pairs = []
    for turns in corpus.chat_dialogues(public, corpus.TRAIN):
        for speaker in (0, 1):
            facts = [fact for turn in turns if turn["speaker"] == speaker for fact in corpus.noted_facts(turn["facts"])]
            for first, then in pairwise(facts):
                if len(set(terms(then)) - set(terms(first))) >= 2:
                    pairs.append(Pair(first, then, "both"))
    return pairs


def spoken_pairs(public: Path | None) -> list[Pair]:
    """The same for the very sentences that they typed, as long as the two share a word."""
    pairs = []
    for turns in corpus.chat_dialogues(public, corpus.TRAIN):
        for speaker in (0, 1):
            said = [
                sentence
                for turn in turns
                if turn["speaker"] == speaker and turn["facts"]
                for sentence in sentences(turn["text"])
                if 30 < len(sentence) < 160 and not sentence.endswith("?")
            ]
            for first, then in combinations(said, 2):
                old, new = ({term for term in terms(text) if len(term) > 3} for text in (first, then))
                pairs += [Pair(first, then, "both")] if old & new and len(new - old) >= 3 else []
    return pairs


def rule_pairs(count: int, rng: random.Random) -> list[Pair]:
    """A repository's rules on different topics stand side by side, though many forbid one thing and ask for another."""
    topics: dict[str, list[str]] = {}
    for path in sorted(RULES.glob("code-*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("## "):
                rules = topics.setdefault(line, [])
            elif line.startswith("- "):
                rules.append(line[2:])

    def worded(rules: list[str]) -> str:
        first, second = rng.sample(rules, 2)
        return f"{first.rstrip('.')}, {second}" if rng.random() < 0.3 else first

    return [Pair(*map(worded, rng.sample(list(topics.values()), 2)), "both") for _ in range(count)]


def reworded(group: list[Pair], rng: random.Random) -> list[Pair]:
    """The group's pairs, some with a paraphrase in place of the stored statement, lest that be learned by heart."""
    first = group[0].first
    paraphrases = [pair.then for pair in group if pair.label == "same" and len(pair.then) >= 0.9 * len(first)]
    if not paraphrases or " and " in first:
        return group
    other = rng.choice(paraphrases)
    return [
        Pair(other, pair.then, pair.label) if pair.label != "same" and rng.random() < 0.35 else pair for pair in group
    ]


def epoch(groups: list[list[Pair]], from_chat: list[Pair], spoken: list[Pair], rng: random.Random) -> list[Pair]:
    """Most pairs in a real store have nothing to do with each other, so some are made of two groups."""
    pairs = [pair for group in groups for pair in group]
    slotted = corpus.lines(corpus.DATA / "frames.txt")
    framed = [compose.pair_from_frame(rng.choice(slotted), rng) for _ in range(ONE_WORD_APART)]
    framed += [frames.pair(rng) for _ in range(FROM_FRAMES)]
    framed += [frames.pair(rng, "profile") for _ in range(FROM_PROFILES)]
    crossed = (Pair(rng.choice(pairs).first, rng.choice(pairs).then, "both") for _ in range(UNRELATED))
    unrelated = [pair for pair in crossed if set(terms(pair.first)).isdisjoint(terms(pair.then))]

    def varied(text: str) -> str:
        return "".join(compose.roughen_text(text, rng)) if rng.random() < 0.3 else text

    chosen = [
        *(diaries.named(pair, rng, 0.08) for group in groups for pair in reworded(group, rng)),
        *(diaries.pair(rng) for _ in range(FROM_DIARIES)),
        *(diaries.named(pair, rng) for pair in rng.sample(spoken, min(SPOKEN, len(spoken)))),
        *framed,
        *unrelated,
        *rule_pairs(FROM_RULES, rng),
        *rng.sample(from_chat, min(FROM_CHAT, len(from_chat))),
    ]
    return [Pair(varied(pair.first), varied(pair.then), pair.label) for pair in chosen]


def train(tokenizer, embeddings, public: Path | None, out: Path, seed: int) -> None:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    groups = corpus.pair_groups(corpus.TRAIN)

    def logits_of(model, batch):
        ids = padded([ids for ids, _ in batch])
        return model(embeddings(ids), ids != 0).float(), torch.tensor([label for _, label in batch])

    def encoded(chosen: list[Pair]):
        examples = [
            (encode_pair(tokenizer, pair.first, pair.then)[:PAIR_TOKENS], RELATIONS.index(pair.label))
            for pair in chosen
        ]
        return batches(examples, lambda example: len(example[0]), BATCH_TOKENS, rng)

    def accuracy() -> str:
        right = [logits.argmax(1) == labels for logits, labels in (logits_of(model, batch) for batch in calibration)]
        return f"right on the calibration part {torch.cat(right).float().mean():.3f}"

    from_chat, spoken = chat_pairs(public), spoken_pairs(public)
    calibration = encoded([pair for group in corpus.pair_groups(corpus.CALIBRATE) for pair in group])
    model = Relater()
    fit(
        model,
        EPOCHS,
        lambda _: encoded(epoch(groups, from_chat, spoken, rng)),
        lambda model, batch: functional.cross_entropy(*logits_of(model, batch), label_smoothing=0.03),
        RATE,
        accuracy,
    )
    save(model, tokenizer, embeddings, out)


def save(model, tokenizer, embeddings, out: Path) -> None:
    pairs = [group[-1] for group in corpus.pair_groups(corpus.TRAIN)[::10]]
    model.smooth([embeddings(torch.tensor([encode_pair(tokenizer, pair.first, pair.then)]))] for pair in pairs)
    model.tabulate_distances()
    export(model, {"vectors": embeddings(torch.ones(1, 9, dtype=torch.long))}, out / "relater.onnx")
