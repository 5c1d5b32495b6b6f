"""How fast `observe_many` learns from conversations, against embedding the same messages and nothing else.

python benchmarks/learning_rate.py FOLDER      FOLDER has conversations/, in JSON Lines
"""

import json
import sys
import tempfile
from pathlib import Path

from generated import report, timed

import wellkept
from wellkept.core.config import EmbedderSettings
from wellkept.models.embedder import Embedder

embedder, count, embedding, observing = Embedder(EmbedderSettings()), 0, 0.0, 0.0
for path in sorted(Path(sys.argv[1]).glob("conversations/*.jsonl")):
    messages = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder, wellkept.open(folder) as mem:
        mem.scoped(user="warm-up").remember_many(["I live in Ghent.", "I moved to Graz."])
        embedding += timed(embedder.vectors, [message["text"] for message in messages])[1]
        observing += timed(mem.observe_many, messages)[1]
    count += len(messages)
report(
    embedder_per_s=round(1000 * count / embedding),
    observe_many_per_s=round(1000 * count / observing),
    ratio=round(embedding / observing, 3),
)
