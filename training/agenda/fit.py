"""Fit the model that tells what a clause does to the agenda, and write it into the package."""

import json
import random
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.neural_network import MLPClassifier

from wellkept.agenda.clauses import masked, parts_of
from wellkept.models.agenda import SCALE, WEIGHTS, Act, AgendaModel, Lexicon, in_context, tokens
from wellkept.text.dates import find_dates
from wellkept.text.sentences import sentences

HERE = Path(__file__).parent
EACH, EACH_OTHER = 900, 400  # clauses from a pattern
HIDDEN, EPOCHS, AT_RANDOM = 32, 10, 25_000
LONGEST_TASK = 7  # words; a shorter clause of a prompt may well be an `action` or a `fragment`
UNKNOWN = 0.12  # the share of clauses that gain a strange word, a familiar one, an opener or a closer
FRAMING = ("due", "moved", "later", "earlier", "done", "did", "noted", "dated")  # their words name no thing
SLOT, CHOICE = re.compile(r"\{(\w+)\}"), re.compile(r"\(([^()]*)\)")


def read_fillers():
    lines = (line for line in (HERE / "fillers.txt").read_text("utf-8").splitlines() if not line.startswith("#"))
    fillers = {name: rest.split(" | ") for name, rest in (line.split(": ", 1) for line in lines)}
    fillers["verb"], fillers["verbed"] = zip(*(forms.split("/") for forms in fillers["verb"]), strict=True)
    return fillers


def clause(pattern, fillers, chance):
    def choose(choices):
        """People leave out what they can, and the commonest wording is listed first."""
        options = choices[1].split("|")
        if "" in options and chance.random() < 0.35:
            return ""
        return chance.choices(options, [rank**-0.7 for rank in range(1, len(options) + 1)])[0]

    text = CHOICE.sub(choose, pattern)
    text = text.replace("{thing}", "{familiar}") if chance.random() < UNKNOWN else text
    words = SLOT.sub(lambda slot: chance.choice(fillers[slot[1]]), text).split()
    if chance.random() < UNKNOWN:
        words.insert(chance.choice((0, len(words))), "zzz")
    for side, place in (("opener", 0), ("closer", len(words) + 1)):
        if chance.random() < UNKNOWN:
            words.insert(place, chance.choice(fillers[side]))
    return " ".join(words)


def spelled_out(patterns, fillers, chance):
    """The words of the patterns themselves, each in its context."""
    blanks = {name: ["zzz"] for name in fillers} | {
        name: fillers[name] for name in ("span", "date", "opener", "closer")
    }
    clauses = (clause(pattern, blanks, chance) for pattern in patterns for _ in range(EACH_OTHER))
    return {word for text in clauses for word in in_context(tokens(text)) if "zzz" not in word}


def lexicon_of(patterns, fillers, chance):
    """A word that a pattern spells out is known. It names nothing, unless a filler shows that it can."""
    known = spelled_out([pattern for listed in patterns.values() for pattern in listed], fillers, chance)
    frame = spelled_out([pattern for label in FRAMING for pattern in patterns[label]], fillers, chance)
    things = {f"{article}{word}" for thing in fillers["thing"] for word in tokens(thing) for article in ("", "the ")}
    verbs = {form.split()[0]: "PAST" for form in fillers["verbed"]}
    verbs |= {form.split()[0]: "VERB" for form in fillers["verb"]}
    return Lexicon((known - things) | {"they", "he", "she"}, verbs, frame - things)


def at_random(lexicon, chance):
    """Known words in no order, so that what is like no pattern is `other`."""
    words = [*sorted(word for word in lexicon.known if " " not in word), *["zzz"] * 120, *["the", "DATE", "is"] * 10]
    return " ".join(chance.choices(words, k=chance.randint(3, 12))) + chance.choice(("", "", "?"))


def real_clauses(folder):
    """Each sentence and each clause of real prompts to coding agents."""
    now = datetime.now(UTC)
    lines = (line for path in sorted(folder.glob("*.jsonl")) for line in path.read_text("utf-8").split("\n") if line)
    prompts = {turn["text"] for line in lines for turn in json.loads(line)["turns"] if turn["role"] == "user"}
    said = {sentence for prompt in prompts for sentence in sentences(prompt[:2000]) if len(sentence) <= 300}
    parts = {part for sentence in said for part in (sentence, *parts_of(sentence))}
    return sorted(masked(part, find_dates(part, now)) for part in parts)


def fit(examples, lexicon):
    vectorizer, order = DictVectorizer(), np.random.default_rng(0)
    features = vectorizer.fit_transform(dict.fromkeys(lexicon.features(text), 1) for _, text in examples)
    kept = (features.sum(axis=0).A1 >= 45).nonzero()[0]
    model = MLPClassifier((HIDDEN,), alpha=0.02, batch_size=512, learning_rate_init=0.004, random_state=0)
    features, labels, states = features[:, kept], np.array([label for label, _ in examples]), []
    for rows in (part for _ in range(EPOCHS) for part in np.array_split(order.permutation(len(labels)), 10)):
        model.partial_fit(features[rows], labels[rows], classes=sorted(map(str, Act)))
        states.append([layer.copy() for layer in (*model.coefs_, *model.intercepts_)])
    # Any one step's weights sway a short clause by chance, so those of the later steps are averaged.
    first, second, first_bias, second_bias = (np.mean(layer, axis=0) for layer in zip(*states[-40:], strict=True))
    names = [*vectorizer.get_feature_names_out()[kept], ""]
    weights = {
        name: " ".join(str(round(weight * SCALE)) for weight in row)
        for name, row in zip(names, [*first, first_bias], strict=True)
        if abs(row).max() * SCALE >= 1.5
    }
    outputs = zip(model.classes_, second.T.round(3).tolist(), second_bias.round(3), strict=True)
    acts = {label: [bias, *row] for label, row, bias in outputs}
    fitted = {"lexicon": lexicon.as_lists(), "features": weights, "acts": acts}
    WEIGHTS.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", encoding="utf-8")
    print(len(examples), "clauses,", len(weights), "features")


def main():
    chance, fillers = random.Random(0), read_fillers()
    patterns = {path.stem: path.read_text("utf-8").splitlines() for path in sorted(HERE.glob("clauses/*.txt"))}
    lexicon, real = lexicon_of(patterns, fillers, chance), real_clauses(Path(sys.argv[1]))
    examples = [
        (label, clause(pattern, fillers, chance))
        for label, listed in patterns.items()
        for pattern in listed
        for _ in range(EACH_OTHER if label == "other" else EACH)
    ]
    examples += [("other", at_random(lexicon, chance)) for _ in range(AT_RANDOM)]
    examples += [("other", text) for text in real if len(text.split()) > LONGEST_TASK or text.endswith("?")]
    fit(examples, lexicon)
    # A prompt hardly ever notes a task or asks for the agenda, so the first model's finds are its mistakes.
    first = AgendaModel()
    mistaken = [text for text in real if sum(map(first.read(text).get, (Act.NOTED, Act.ASKS))) > 0.1]
    fit([*examples, *[("other", text) for text in mistaken if "todo" not in text.lower()] * 8], lexicon)


if __name__ == "__main__":
    main()
