"""One scope of 100,000 records: is writing linear, and what do a search's time and memory come to?

python benchmarks/scale.py FOLDER      FOLDER has conversations/ and questions/, in JSON Lines
"""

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


def rows(kind):
    paths = sorted(Path(sys.argv[1], kind).glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def write(folder):
    """Scrubbing and storage are real. No model runs, since its cost is the same for every batch."""
    rng, vectors = random.Random(0), np.random.default_rng(0)
    real, rates = itertools.cycle(rows("conversations")), []
    with wellkept.open(folder) as mem:
        mem._engine.embedder.model = lambda: lambda texts: vectors.normal(size=(len(texts), 384)).astype("float32") / 20
        mem._engine.judge.read = lambda utterances: [Reading([], Mark.ORDINARY)] * len(utterances)
        for part in range(5):
            batch = [
                message | {"text": f"{message['text']} {sentence(rng, 2)}", "session": f"{part}-{number // 25}"}
                for number, message in enumerate(itertools.islice(real, 20_000))
            ]
            rates.append(round(len(batch) / timed(mem.observe_many, batch)[1] * 1000))
    report(messages_per_s_in_each_20000_without_models=rates)


def read(folder):
    with wellkept.open(folder) as mem:
        first = timed(mem.search, "warm up")[1]
        embed = mem._engine.embedder.vectors
        pairs = [
            (timed(mem.search, q)[1], timed(embed, [q])[1]) for q in (row["question"] for row in rows("questions")[::2])
        ]
    search, embedding = (spread(seconds) for seconds in zip(*pairs, strict=True))
    ratio = round(search["p95_ms"] / embedding["median_ms"], 1)
    report(search=search, embedding=embedding, p95_over_embedding=ratio, first_ms=round(first), peak_mb=peak_mb())


if len(sys.argv) > 2:
    {"write": write, "read": read}[sys.argv[2]](sys.argv[3])
else:
    with tempfile.TemporaryDirectory() as scratch:
        for step in ("write", "read"):
            subprocess.run([sys.executable, __file__, sys.argv[1], step, scratch], check=True)
