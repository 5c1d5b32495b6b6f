"""What is in the block that an agent is given, and what making it costs.

python benchmarks/given.py DATA [--requests FILE] [--rules FOLDER]

FILE has one-off requests, as rows of {text}.
FOLDER has files of {memories: {key: text}, queries: [{query, wanted, allowed}]}.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean, median

from generated import Filler, report, timed

import wellkept


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def share_given(mem, refs, item):
    """A message counts if it is quoted, or if a memory that was learned from it is given."""
    given = {ref for id in mem.context_with_ids(item["question"], history=True)["ids"] for ref in refs[id]}
    return len(given.intersection(item["evidence"])) / len(item["evidence"])


def evidence(store, data, requests):
    shares, quiet, displaced = [], [], []
    paths = sorted(data.glob("conversations/*.jsonl"))
    for number, path in enumerate(paths):
        mem, messages, refs = store.scoped(user=path.stem), rows(path), {}
        for message, observed in zip(messages, mem.observe_many(messages), strict=True):
            for id in (observed.id, *(outcome.memory.id for outcome in observed.outcomes if outcome.memory)):
                refs.setdefault(id, set()).add(message["ref"])
        displaced += [memory.status in ("conflicted", "superseded") for memory in mem.list(status=None)]
        questions = rows(data / "questions" / path.name)
        shares += [share_given(mem, refs, item) for item in questions]
        quiet += ["SAID EARLIER" not in mem.context(text, history=True) for text in requests[number :: len(paths)]]
    figures = {"evidence_given": shares, "quiet": quiet, "displaced": displaced}
    report(questions=len(shares), **{name: round(mean(values), 3) for name, values in figures.items() if values})


def rules(store, folder):
    found, counts, silent = [], [], []
    for path in sorted(folder.glob("*.json")):
        case, mem = json.loads(path.read_text(encoding="utf-8")), store.scoped(user=path.stem, project="repository")
        kept = {key: mem.remember(text).memory for key, text in case["memories"].items()}
        keys = {memory.id: key for key, memory in kept.items() if memory}
        for item in case["queries"]:
            given = {keys[id] for id in mem.context_with_ids(item["query"])["ids"]}
            found += [key in given for key in item["wanted"]]
            counts += [len(given)] if item["wanted"] else []
            silent += [] if item["wanted"] else [given <= set(item["allowed"])]
    report(needed_rules_given=round(mean(found), 3), mean_given=round(mean(counts), 1), silent=round(mean(silent), 3))


def cost(store, data):
    """At 10,000 records: the last conversation, filled up with generated ones."""
    path = sorted(data.glob("conversations/*.jsonl"))[-1]
    mem = store.scoped(user=path.stem)
    Filler(mem, 9000).fill(mem, 9000 - len(rows(path)), 1000 - len(mem.list()))
    embedding, giving = [], []
    for item in rows(data / "questions" / path.name):
        embedding.append(timed(mem._engine.embedder.vectors, [item["question"]])[1])
        giving.append(timed(mem.context, item["question"], history=True)[1])
    report(context_ms=round(median(giving), 1), times_embedding=round(median(giving) / median(embedding), 1))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--requests", type=Path)
parser.add_argument("--rules", type=Path)
asked = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch, wellkept.open(scratch) as opened:
    evidence(opened, asked.data, [row["text"] for row in rows(asked.requests)] if asked.requests else [])
    if asked.rules:
        rules(opened, asked.rules)
    cost(opened, asked.data)
