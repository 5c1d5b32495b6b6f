"""wellkept beside mem0, MemPalace, plain BM25 and plain vectors, all with one embedding model.

    python benchmarks/peers.py DATA_FOLDER [--sessions FOLDER QUESTIONS]

The folder holds conversations/NAME.jsonl (text, speaker, at, ref, session) and questions/NAME.jsonl (question,
evidence). Real coding sessions are a file a repository, with rows of {session, at, turns: [{role, text}]}, and their
questions are rows of {repository, question, answer}.
Prints a Markdown table and JSON, and draws the chart. Needs uv, on Linux or macOS.

The other systems' recall and large stores are kept in the work folder until their packages, their settings or the data
change. wellkept's, and all timings, are made anew in each run. A system that cannot be installed is left out, and the
table and the chart say so.
"""

import argparse
import hashlib
import json
import os
import platform
import random
import shutil
import sys
from pathlib import Path

from peer_systems import data, measures, report
from peer_systems.catalogue import BARE_EMBEDDER, OTHERS, WELLKEPT
from peer_systems.workshop import BENCHMARKS, MODEL, WEIGHTS, Workshop


def main():
    options = read_options()
    conversations = data.read(options.data)
    if not conversations:
        sys.exit(f"{options.data} holds no conversations/*.jsonl.")
    workshop = Workshop(options.work)
    chosen = [system for system in OTHERS if not options.only or system.name in options.only]
    failed = workshop.install({system.environment for system in chosen}, options.spacy_model)
    others = [system for system in chosen if system.environment not in failed]
    left_out = {"not_installed": [system.name for system in chosen if system not in others]}
    for note in report.omissions(left_out):
        progress(note)
    results = compare(workshop, others, conversations, options) | left_out
    print(report.table(results), json.dumps(results, indent=1), sep="\n\n")
    options.chart.write_text(report.chart(results), encoding="utf-8")


def read_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sessions", type=Path, nargs=2, metavar=("FOLDER", "QUESTIONS"), help="real coding sessions")
    parser.add_argument(
        "--only", nargs="+", metavar="SYSTEM", help="compare with these alone, by their names in the table"
    )
    parser.add_argument("--work", type=Path, default=BENCHMARKS / ".peers", help="for environments and stores")
    parser.add_argument("--chart", type=Path, default=BENCHMARKS.parent / "docs" / "comparison.svg")
    parser.add_argument("--records", type=int, default=10_000, help="in the store that searches are timed on")
    parser.add_argument("--queries", type=int, default=100, help="timed searches for each system")
    parser.add_argument("--rounds", type=int, default=3, help="of ingest and of cold start")
    parser.add_argument("--spacy-model", type=Path, help="a folder with en_core_web_sm, in place of its download")
    return parser.parse_args()


def compare(workshop, others, conversations, options):
    records = data.large_store(conversations, options.records)
    sessions = data.read_sessions(*options.sessions) if options.sessions else {}
    figures, stores = {}, []
    for system in (WELLKEPT, *others):
        progress(f"preparing {system.name}")
        figures[system.name], store = prepare(workshop, system, conversations, sessions, records)
        stores.append((system, store))
    stores.insert(0, (BARE_EMBEDDER, workshop.folder))  # next to wellkept, whose rate is compared with it
    figures[BARE_EMBEDDER.name] = {"features": BARE_EMBEDDER.features}

    questions = sorted({item["question"] for _, asked in conversations.values() for item in asked})
    random.Random(0).shuffle(questions)
    messages, _ = next(iter(conversations.values()))
    loads = {}
    for measure, arguments in (
        (measures.latency, (stores, questions[: measures.TURN + options.queries])),
        (measures.cold_start, (stores, questions[: options.rounds])),
        (measures.ingest, ([system for system, _ in stores], messages, records[-20:], options.rounds)),
    ):
        progress(f"timing {measure.__name__}")
        for name, measured in measure(workshop, *arguments).items():
            figures[name] |= measured
            progress(f"  {name}: {measured}")
        loads[measure.__name__] = round(os.getloadavg()[0], 2)
    return {
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "python": platform.python_version(),
        "load_average_after": loads,
        "model": f"{MODEL} {WEIGHTS}",
        "conversations": list(conversations),
        "questions": sum(len(asked) for _, asked in conversations.values()),
        "records": len(records),
        "ingested": len(messages),
        "systems": figures,
    }


def prepare(workshop, system, conversations, sessions, records):
    """The figures that need no clock, and the folder of the system's large store."""
    inputs = [system.adapter, system.options, workshop.versions(system.environment), conversations, sessions, records]
    folder = workshop.folder / "stores" / hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]
    kept = folder / "recall.json"
    if system is WELLKEPT or not kept.exists():
        shutil.rmtree(folder, ignore_errors=True)
        with workshop.running(system, folder / "store") as call:
            call("fill", records)
        found = measures.recall(workshop, system, conversations)
        if sessions:
            found["sessions_at_10"] = measures.recall(workshop, system, sessions)["recall_at_10"]
        kept.write_text(json.dumps(found))
    return {
        "version": workshop.version(system.environment),
        "features": system.features,
        "install_mb": round(workshop.installed_bytes(system.environment) / 1e6),
        **json.loads(kept.read_text()),
    }, folder / "store"


def progress(step):
    print(step, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
