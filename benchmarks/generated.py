"""What the benchmarks share: large stores of generated records, filled without the embedder."""

import json
import os
import random
import resource
import statistics
import sys
import time
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from wellkept.access.authorization import Action
from wellkept.core.ids import new_id
from wellkept.core.kinds import Kind, Mark, MemoryScope, MemoryType, Role, Source
from wellkept.core.records import Message
from wellkept.index.derive import derive
from wellkept.models.protocol import Candidate, Stance
from wellkept.models.vectors import pack
from wellkept.text.passages import cut_passages
from wellkept.write.drafts import as_memory
from wellkept.write.items import Origin

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the real servers

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS = ["".join(random.Random(number).choices(_SYLLABLES, k=3)) for number in range(20_000)]
_ZIPF = np.cumsum(1 / np.arange(10, len(_WORDS) + 10)).tolist()


def sentence(rng, words=18):
    return " ".join(rng.choices(_WORDS, cum_weights=_ZIPF, k=words)).capitalize() + "."


class Filler:
    """`distinct` texts and vectors are made; more records than that reuse them."""

    def __init__(self, mem, distinct, seed=0, embedded=True, sentences=1):
        engine, rng, numbers = mem._engine, random.Random(seed), np.random.default_rng(seed)
        self._texts = [engine.fields.scrub(" ".join(sentence(rng) for _ in range(sentences))) for _ in range(distinct)]
        embedder = SimpleNamespace(
            code=engine.embedder.code,
            vectors=lambda texts, patient: pack(numbers.standard_normal((len(texts), 384), "float32")),
        )
        self._derived = []
        for start in range(0, distinct, 5000):
            cut = list(map(cut_passages, self._texts[start : start + 5000]))
            self._derived += derive(cut, embedder if embedded else None)
        self._next = 0

    def fill(self, mem, messages, memories=0):
        engine, scope = mem._engine, mem._authorize(Action.CREATE)
        now, layer = engine.now(), MemoryScope.PROJECT if scope.project else MemoryScope.PERSONAL
        origin = Origin(source=Source.USER, at=now, session=None)
        sessions = [engine.fields.path(f"session-{number}") for number in range(messages // 25 + 1)]

        def message(number, text):
            who = {"tenant": scope.tenant, "user": scope.user, "project_id": scope.project and scope.project.id}
            when = {"at": now, "created_at": now, "expires_at": now + timedelta(days=90)}
            how = {"role": Role.USER, "mark": Mark.ORDINARY, "session": sessions[number // 25]}
            return Message(id=new_id("h"), text=text, **how, **who, **when)

        def memory(number, text):
            candidate = Candidate(text, text, Stance.ASSERTED, MemoryType.SEMANTIC, Kind.FACT, 0.9, 0.5)
            return as_memory(engine, scope, candidate, origin, layer, now)

        for table, make, count in (("messages", message, messages), ("memories", memory, memories)):
            for start in range(0, count, 2000):
                rows = [self._row(make, number) for number in range(start, min(count, start + 2000))]
                with engine.store.writing(scope.tenant, scope.own_spaces) as tx:
                    if scope.project:
                        tx.projects.save(engine.fields.project(scope.project))
                    getattr(tx, table).add(rows)
                    tx.events.append(scope.person, [])

    def _row(self, make, number):
        self._next = (self._next + 1) % len(self._texts)
        return make(number, self._texts[self._next]), self._derived[self._next]


def timed(call, *arguments, **options):
    """The result, and the milliseconds that it took."""
    started = time.perf_counter()
    result = call(*arguments, **options)
    return result, (time.perf_counter() - started) * 1000


def spread(milliseconds):
    return {"median_ms": round(statistics.median(milliseconds), 1), "p95_ms": round(np.percentile(milliseconds, 95), 1)}


def peak_mb(who=resource.RUSAGE_SELF):
    return round(resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def report(**figures):
    print(json.dumps(figures | {"load": round(os.getloadavg()[0], 1)}), flush=True)
