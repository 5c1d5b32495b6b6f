"""One scope of 100,000 messages: is writing linear, and what do a search's time and memory come to?

python benchmarks/scale.py FOLDER [--long] [--messages N]      FOLDER has conversations/ and questions/, in JSON Lines

With --long, each message is eight of the folder's, which makes about four passages.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from generated import peak_mb, report, sentence, spread, timed

import wellkept
from wellkept.core.kinds import Mark
from wellkept.models.protocol import Reading

PARTS = 5


def rows(kind):
    paths = sorted((asked.data / kind).glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def write(folder):
    """Scrubbing and storage are real. No model runs, since its cost is the same for every batch."""
    rng, vectors, real, rates = random.Random(0), np.random.default_rng(0), rows("conversations"), []
    with wellkept.open(folder) as mem:
        mem._engine.embedder.model = lambda: lambda texts: vectors.random((len(texts), 384), "float32") - 0.5
        mem._engine.judge.read = lambda utterances: [Reading([], Mark.ORDINARY)] * len(utterances)
        for part in range(PARTS):
            batch = [
                message
                | {"text": " ".join([message["text"], *more, sentence(rng, 2)]), "session": f"{part}-{number // 25}"}
                for number, message in enumerate(itertools.islice(itertools.cycle(real), asked.messages // PARTS))
                for more in [[other["text"] for other in rng.sample(real, 7 * asked.long)]]
            ]
            rates.append(round(len(batch) / timed(mem.observe_many, batch)[1] * 1000))
    report(messages_per_s_in_each_fifth_without_models=rates)


def read(folder):
    with wellkept.open(folder) as mem:
        first = timed(mem.search, "warm up")[1]
        embed = mem._engine.embedder.vectors
        pairs = [
            (timed(mem.search, q)[1], timed(embed, [q])[1]) for q in (row["question"] for row in rows("questions")[::4])
        ]
    search, embedding = (spread(seconds) for seconds in zip(*pairs, strict=True))
    ratio = round(search["p95_ms"] / embedding["median_ms"], 1)
    report(search=search, embedding=embedding, p95_over_embedding=ratio, first_ms=round(first), peak_mb=peak_mb())


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--long", action="store_true")
parser.add_argument("--messages", type=int, default=100_000)
parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
asked = parser.parse_args()
if asked.step:
    {"write": write, "read": read}[asked.step[0]](asked.step[1])
else:
    with tempfile.TemporaryDirectory() as scratch:
        for step in ("write", "read"):
            subprocess.run([sys.executable, *sys.argv, "--step", step, scratch], check=True)
