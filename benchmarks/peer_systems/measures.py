"""The measurements. In the timed ones the systems take turns, so that a busy machine slows them all alike."""

import random
import time
from contextlib import ExitStack
from statistics import mean, median, quantiles

from peer_systems.data import dated

TURN = 10  # queries that one system answers before the next has its turn


def recall(workshop, system, conversations):
    """The share of a question's evidence among the first hits, averaged over the questions."""
    forms = (False, True) if system.try_dates else (False,)
    tries = [_recall(workshop, system, conversations, with_dates) for with_dates in forms]
    return max(tries, key=lambda result: result["recall_at_10"])


def _recall(workshop, system, conversations, with_dates):
    found = []
    for messages, questions in conversations.values():
        with workshop.scratch() as store, workshop.running(system, store) as call:
            call("fill", list(map(dated, messages)) if with_dates else messages)
            answers = call("search", [item["question"] for item in questions])
        found += [(item, answer["refs"]) for item, answer in zip(questions, answers, strict=True)]
    return {
        f"recall_at_{depth}": round(mean(_share(item, refs[:depth]) for item, refs in found), 3) for depth in (5, 10)
    } | {"dates_in_text": with_dates}


def _share(item, refs):
    hits = len(set(item["evidence"]).intersection(refs))
    return min(hits, 1) if item.get("any") else hits / len(set(item["evidence"]))


def latency(workshop, stores, queries):
    """Each query is new to the process, and is embedded while the clock runs."""
    warm_up, timed = queries[:TURN], queries[TURN:]
    waits, cpu = ({system.name: [] for system, _ in stores} for _ in range(2))
    with ExitStack() as stack:
        calls = [(system.name, stack.enter_context(workshop.running(system, store))) for system, store in stores]
        for _, call in calls:
            call("search", warm_up)
        for start in range(0, len(timed), TURN):
            for name, call in random.Random(start).sample(calls, len(calls)):
                for answer in call("search", timed[start : start + TURN]):
                    waits[name].append(1000 * answer["seconds"])
                    cpu[name].append(1000 * answer["cpu"])
        return {
            name: {
                "median_ms": round(median(waits[name]), 2),
                "cpu_ms": round(median(cpu[name]), 2),
                "p95_ms": round(quantiles(waits[name], n=20)[-1], 2),
                "peak_mb": round(call("peak_bytes") / 1e6),
            }
            for name, call in calls
        }


def cold_start(workshop, stores, queries):
    """From starting the process to its first result, with the files in the operating system's cache."""
    waits = {system.name: [] for system, _ in stores}
    for query in queries:
        for system, store in stores:
            start = time.perf_counter()
            with workshop.running(system, store) as call:
                call("search", [query])
                waits[system.name].append(time.perf_counter() - start)
    return {name: {"cold_start_s": round(median(seconds), 2)} for name, seconds in waits.items()}


def ingest(workshop, systems, messages, warm_up, rounds):
    """Into an empty store, with real embedding, by a process that has loaded its code and models."""
    rates = {system.name: [] for system in systems}
    for _ in range(rounds):
        for system in systems:
            with workshop.scratch() as folder, workshop.running(system, f"{folder}/warm") as call:
                call("ingest", warm_up)
                call("open", system.adapter, f"{folder}/timed", system.options)
                rates[system.name].append(len(messages) / call("ingest", messages))
    return {name: {"messages_per_s": round(median(samples))} for name, samples in rates.items()}
