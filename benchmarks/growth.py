"""How calls grow with the store: each at one and ten times a size. Prints a Markdown table.

    python benchmarks/growth.py [--postgres] [CASE ...]

Each time is the least of a few rounds. CPU time (a command's is its whole process's) suffers least on a busy machine.
Time on the clock is what a caller waits, and includes the disk and PostgreSQL's own work.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from generated import Filler, peak_mb

import wellkept
from wellkept.compat.langgraph import WellkeptStore
from wellkept.compat.mem0 import Memory
from wellkept.core import limits

ROUNDS = 3


class Taken(NamedTuple):
    cpu: float
    clock: float


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(call, rounds=ROUNDS):
    taken = []
    for _ in range(rounds):
        began = Taken(cpu_seconds(), time.perf_counter())
        call()
        taken.append(Taken(cpu_seconds() - began.cpu, time.perf_counter() - began.clock))
    return least(taken)


def least(taken):
    return Taken(*map(min, zip(*taken, strict=True)))


def projects(mem, location, size):
    filler = Filler(mem, 2 * size)
    for number in range(size):
        project = mem.scoped(project=f"client-{number}")
        filler.fill(project, messages=1, memories=1)
        project.sync_markdown()  # as a session's hooks do
    mem.scoped(project="client-7").remember("The upload limit is 10 MB.", scope="project")
    assert "10 MB" in mem.context("What is the upload limit of client-7?")
    yield "`context` with no project", seconds(lambda: mem.context("What is the upload limit of client-7?"))
    inside = mem.scoped(project="client-7")
    yield "`remember` of a personal fact", seconds(lambda: inside.remember("I prefer short answers."))
    mem.sync_markdown()
    rounds = (forgetting(mem, mem.remember("I live in Porto.").memory.id, 1) for _ in range(ROUNDS))
    yield "`forget` of one memory", least(rounds)


def versions(mem, location, size):
    memory = mem.observe("The upload limit is 1000 MB.").outcomes[0].memory
    for number in range(1, size):
        memory = mem.correct(memory.id, f"The upload limit is {1000 + number} MB.").memory
    mem.observe_many({"text": f"Is the upload limit why job {n} failed?", "role": "assistant"} for n in range(size))
    yield "`forget` of one memory", forgetting(mem, memory.id, size)


def forgetting(mem, id, expected):
    def forget():
        receipt = mem.forget(id)
        assert receipt.verified and receipt.counts["memories"] == expected

    return seconds(forget, rounds=1)


def runs(mem, location, size):
    memory, who = Memory(store=mem), {"user_id": "ana"}
    for number in range(size):
        memory.add(f"Job {number} uses port {8000 + number}.", **who, agent_id="ops", run_id=f"r{number}", infer=False)
    assert len(memory.get_all(**who)["results"]) == size and memory.search("job port", **who)["results"]
    yield "mem0 `get_all`", seconds(lambda: memory.get_all(**who))
    yield "mem0 `search`", seconds(lambda: memory.search("Which port does job 7 use?", **who))
    yield "mem0 `search` by agent", seconds(lambda: memory.search("Which port does job 7 use?", agent_id="ops"))


def items(mem, location, size):
    store = WellkeptStore(mem)

    def put_all():
        for number in range(size):
            store.put(("notes",), f"key-{number}", {"text": f"Note {number}."})

    yield "LangGraph `put`, all of them", seconds(put_all, rounds=1)
    yield "LangGraph `put`, one more", seconds(lambda: store.put(("notes",), "last", {"text": "One more."}))
    yield "LangGraph `get`", seconds(lambda: store.get(("notes",), "key-7"))


def waiting_vectors(mem, location, size):
    Filler(mem, size, embedded=False).fill(mem, size)
    mem.observe("The kiln is in the shed.", role="assistant")
    command = [sys.executable, "-m", "wellkept", "search", "Where is the kiln?", "--store", str(location)]
    # The first round leaves bytecode, as an installer does.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def search():
        assert b"shed" in subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    yield "`wellkept search`, a whole process", seconds(search)


def long_messages(mem, location, size):
    """Of about 1,000 characters, or four passages."""
    Filler(mem, 1000, sentences=8).fill(mem, size)
    query = f"Why was {mem.history(limit=1)[0].text[:40]} left out of the release?"
    yield "`search`, the first, which loads the index", seconds(lambda: mem.search(query), rounds=1)
    yield "`search`", seconds(lambda: mem.search(query))
    yield "`context` with history", seconds(lambda: mem.context(query, history=True))
    yield "`sessions(limit=20)`", seconds(lambda: mem.sessions(limit=20))
    print(f"{size:,} long messages: {peak_mb()} MB at the peak", file=sys.stderr)


def statements(mem, location, size):
    prompt = " ".join(f"The port is {number}." for number in range(size))[: limits.TEXT_BYTES]
    yield "`observe` of one message", seconds(lambda: mem.observe(prompt), rounds=1)
    assert len(mem.list(status=None)) <= limits.STATEMENTS_A_MESSAGE


CASES = {projects: 52, versions: 50, runs: 30, items: 100, waiting_vectors: 2000, long_messages: 10_000, statements: 92}


def measure(case, size, new_store):
    location = new_store()
    with wellkept.open(location) as mem:
        warm = mem.scoped(tenant="warm-up")  # so that no time is that of loading a model or a module
        warm.forget(warm.observe("I live in Porto.").outcomes[0].memory.id)
        return dict(case(mem, location, size))


def figures(small, large):
    return (
        f"{1000 * small.cpu:,.0f} | {1000 * large.cpu:,.0f} | {large.cpu / small.cpu:.1f} | {1000 * large.clock:,.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(case.__name__ for case in CASES))
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        new_store = partial(tempfile.mkdtemp, dir=scratch)
        if options.postgres:
            from servers import Postgres

            server = Postgres()
            stack.callback(server.remove)
            new_store = server.new_database
        print("| call | sizes | CPU, smaller (ms) | CPU, larger (ms) | ratio | clock, larger (ms) |")
        print("| --- | --- | ---: | ---: | ---: | ---: |")
        for case, size in CASES.items():
            if case.__name__ in (options.cases or [case.__name__]):
                small, large = measure(case, size, new_store), measure(case, 10 * size, new_store)
                sizes = f"{size:,} and {10 * size:,} {case.__name__.replace('_', ' ')}"
                for call in small:
                    print(f"| {call} | {sizes} | {figures(small[call], large[call])} |", flush=True)


if __name__ == "__main__":
    main()
