"""Fit the history ranker's weights, and score them leaving one conversation out at a time."""

import argparse
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

import wellkept.retrieve
from wellkept.core.config import EmbedderSettings
from wellkept.core.time import to_micros
from wellkept.index.corpus import Corpus
from wellkept.models.embedder import Embedder
from wellkept.retrieve.matching import embed_question, first_scores, match, nominate
from wellkept.retrieve.question import read_question
from wellkept.retrieve.signals import signals
from wellkept.storage.tables.records import NEVER, IndexRow
from wellkept.text.terms import packed_terms, traits

WEIGHTS = Path(wellkept.retrieve.__file__).with_name("history_weights.json")
PENALTY = 0.001


class Case(NamedTuple):
    values: np.ndarray  # a row for each nominee, a column for each signal
    is_evidence: np.ndarray
    evidence: int  # how many there are, nominated or not


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def corpus_of(messages, embedder):
    corpus = Corpus()
    vectors = embedder.vectors([message["text"] for message in messages])
    for number, (message, vector) in enumerate(zip(messages, vectors, strict=True)):
        at, text = to_micros(datetime.fromisoformat(message["at"])), message["text"]
        derived = packed_terms(text), traits(text), vector
        corpus.put([IndexRow(f"{number:09}", "user", at, NEVER, message["session"], message["speaker"], *derived)])
    return corpus


def read_cases(path, embedder):
    """The signals' names, and a case for each question to one conversation."""
    messages = rows(path)
    corpus, refs = corpus_of(messages, embedder), np.array([message["ref"] for message in messages])
    usable, names, cases = corpus.mask_of_all(), [], []
    for item in rows(path.parents[1] / "questions" / path.name):
        question = read_question(corpus, item["question"], datetime.now(UTC), usable)
        matches = match(corpus, question, embed_question(embedder, question), usable)
        rough = first_scores(matches)
        row_indexes = nominate(corpus, matches, rough, usable, 10)
        if len(row_indexes):
            found = signals(corpus, question, matches, rough, row_indexes, usable)
            names, values = list(found), np.array(list(found.values()), dtype=float).T
        else:
            values = np.zeros((0, 0))
        cases.append(Case(values, np.isin(refs[row_indexes], item["evidence"]), len(set(item["evidence"]))))
    return names, cases


def fit(cases):
    """Softmax loss of each piece of evidence against the question's other nominees."""
    cases = [case for case in cases if case.is_evidence.any()]
    values = np.concatenate([case.values for case in cases])
    scale = np.maximum(values.std(axis=0), 0.1)
    values = values / scale
    owner = np.repeat(np.arange(len(cases)), [len(case.values) for case in cases])
    wanted = np.concatenate([case.is_evidence for case in cases])
    share = 1 / np.array([case.evidence for case in cases])[owner[wanted]] / len(cases)

    def loss(weights):
        scores = values @ weights
        odds = np.exp(scores - scores.max())
        total = np.bincount(owner, odds * ~wanted)[owner[wanted]] + odds[wanted]
        slope = odds * np.bincount(owner[wanted], share / total, len(cases))[owner]
        slope[wanted] = share * (odds[wanted] / total - 1)
        value = -share @ np.log(odds[wanted] / total) + PENALTY * weights @ weights
        return value, slope @ values + 2 * PENALTY * weights

    return minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", tol=1e-6).x / scale


def recalls(cases, weights):
    """At 5 and at 10, for each question."""
    orders = [np.argsort(-case.values @ weights) if len(case.values) else [] for case in cases]
    return [
        [case.is_evidence[order[:count]].sum() / case.evidence for count in (5, 10)]
        for case, order in zip(cases, orders, strict=True)
    ]


def fit_without_each(read):
    """For each conversation, the weights that the others give."""
    return {
        left_out: fit([case for name, (_, cases) in read.items() if name != left_out for case in cases])
        for left_out in read
    }


def fit_and_score(folder, embedder):
    read = {path.stem: read_cases(path, embedder) for path in sorted(folder.glob("conversations/*.jsonl"))}
    unseen = []
    for left_out, weights in fit_without_each(read).items():
        scored = recalls(read[left_out][1], weights)
        print(f"  without {left_out}: recall at 5 and 10 on it", np.mean(scored, axis=0).round(3))
        unseen += scored
    every = [case for _, cases in read.values() for case in cases]
    weights = fit(every)
    print("  left out", np.mean(unseen, axis=0).round(3), "fitted", np.mean(recalls(every, weights), axis=0).round(3))
    names, _ = next(iter(read.values()))
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds conversations/ and questions/")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    options = parser.parse_args()
    fitted = {}
    for name, settings in (("with_meaning", EmbedderSettings()), ("words_alone", EmbedderSettings(model="none"))):
        print(name)
        fitted[name] = fit_and_score(options.folder, Embedder(settings))
    if options.write:
        WEIGHTS.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
