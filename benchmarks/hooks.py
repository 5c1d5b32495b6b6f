"""Hooks as whole processes, against what they cannot be faster than. Prints JSON.

    python benchmarks/hooks.py [--memories 1000] [--messages 9000] [--rounds 21] [--home FOLDER]

The commands take turns, so that a busy machine slows them all alike. Each round is one session, which the next one's
start recaps. A hook is timed until the agent can go on, and finds the default store of a throw-away home, as after
`wellkept setup`. A home that has a store is used again.
"""

import argparse
import compileall
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from huggingface_hub import constants

import wellkept
from wellkept.core.handover import wait_for_hooks
from wellkept.core.ids import new_id
from wellkept.core.location import resolve
from wellkept.interfaces.setup.wiring import program
from wellkept.models.vectors import pack

EMBED_ONLY = (
    "from wellkept.core.config import EmbedderSettings\nfrom wellkept.models.embedder import Embedder\n"
    "assert Embedder(EmbedderSettings()).vectors(['Which database does staging use?'])[0]"
)
SEEDS = ("Our staging database is PostgreSQL 16.", "We always deploy with Ansible.", "I prefer short answers.")
WORDS = "build cache queue token parser invoice report server client schema worker branch release metric".split()  # noqa: SIM905
EVENTS = {
    "session_start": {"hook_event_name": "SessionStart", "source": "startup"},
    "tool": {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "pytest -q"},
        "tool_response": {"stdout": "tests/test_orders.py::test_total PASSED\n" * 40},
    },
    "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Which database does staging use?"},
    # Not an exact repeat, so that the judge has to compare it.
    "prompt_with_a_fact": {"hook_event_name": "UserPromptSubmit", "prompt": "we deploy everything with ansible"},
    "reply": {"hook_event_name": "Stop", "last_assistant_message": "Staging uses PostgreSQL 16.\n\nAll 40 tests pass."},
}


def fill(store, project, memories, messages):
    """Copies of real records, with generated words and vectors. Each memory comes from one of the messages."""
    rng, vectors = random.Random(0), np.random.default_rng(0)
    with wellkept.open(store, project=project) as mem:
        seeds = [mem.observe(text).outcomes[0].memory for text in SEEDS]
        engine, said = mem._engine, mem.history()[0]

        def rows(seed, prefix, count):
            seed = engine.fields.record(seed, "")
            texts = [f"The {' '.join(rng.sample(WORDS, 5))} is number {n}." for n in range(count)]
            drawn = vectors.normal(size=(count, 384)).astype("float32")
            packed = pack(drawn / np.linalg.norm(drawn, axis=1, keepdims=True))
            for text, derived, vector in zip(texts, engine.derive(texts, embed=False), packed, strict=True):
                id = new_id(prefix)
                links = {"chain": id, "supports": (rng.choice(history)[0].id,)} if prefix == "m" else {}
                record = replace(seed, id=id, text=engine.fields.scrub(text), **links)
                yield record, derived._replace(embedder=engine.embedder.code, vector=vector)

        history = list(rows(said, "h", messages))
        with engine.store.writing("default", ()) as tx:
            tx.memories.add(list(rows(seeds[0], "m", memories)))
            tx.messages.add(history)


def seconds(command, payload=None):
    began = time.perf_counter()
    subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True, check=True)
    return time.perf_counter() - began


def measure(store, project, rounds):
    hook = [*program(), "hook", "claude-code"]
    times = {name: [] for name in ("python", "embedder", *EVENTS)}
    for turn in range(rounds + 1):
        times["python"].append(seconds([sys.executable, "-c", "pass"]))
        times["embedder"].append(seconds([sys.executable, "-c", EMBED_ONLY]))
        for name, event in EVENTS.items():
            times[name].append(seconds(hook, event | {"cwd": str(project), "session_id": f"session-{turn}"}))
            wait_for_hooks(store)
    if (log := store / "hooks" / "hooks.log").exists():
        sys.exit(f"A hook failed, so its time means nothing:\n{log.read_text()}")
    medians = {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
    floors = {name: "embedder" if name.startswith("prompt") else "python" for name in EVENTS}
    return {
        "median_ms": {name: round(1000 * seconds) for name, seconds in medians.items()},
        "ratios": {f"{name} / {floor}": round(medians[name] / medians[floor], 2) for name, floor in floors.items()},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("memories", 1000), ("messages", 9000), ("rounds", 21)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    if os.name != "posix":
        sys.exit("This needs Linux or macOS, where HOME decides which store is the default.")
    compileall.compile_dir(Path(wellkept.__file__).parent, quiet=2)  # as an installer does
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.home or Path(scratch)).absolute()
        os.environ.clear()
        os.environ.update(HOME=str(home), HF_HUB_CACHE=constants.HF_HUB_CACHE)
        store, project = resolve(None), home / "project"
        (project / ".git").mkdir(parents=True, exist_ok=True)
        if not store.exists():
            fill(store, project, options.memories, options.messages)
        sizes = {"memories": options.memories, "messages": options.messages, "cores": os.cpu_count()}
        print(json.dumps(sizes | measure(store, project, options.rounds), indent=2))


if __name__ == "__main__":
    main()
