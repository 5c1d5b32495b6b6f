"""Replay real coding sessions, distil each one as it ends, and have the result judged blind.

    python benchmarks/distilling.py replay SESSIONS WORK [REPOSITORY ...] [--first N]
    python benchmarks/distilling.py answer WORK/REPOSITORY MODEL
    python benchmarks/distilling.py score WORK

SESSIONS holds a file a repository, and a line a session: `session`, `at`, and `turns` with `role`, `text`, `labels`.

`replay` writes each request to WORK/REPOSITORY/NUMBER.request.txt and waits for NUMBER.answer.txt, so any model can
answer; an answer that is there already is used again. At the end it writes WORK/REPOSITORY/to-judge.txt, which
says what a judge is to put into verdicts.json beside it. The judge is not told which statements were kept and which
refused. `score` adds those up. `answer` has a Hugging Face chat model answer; run it beside `replay`, in an
environment that has transformers.
"""

import argparse
import json
import random
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import wellkept
from wellkept.core.ids import digest
from wellkept.distill.request import tokens_in

JUDGING = """\
Below are a developer's sessions with a coding agent, in order, then STATEMENTS that were drawn from them, then POINTS.
Write verdicts.json beside this file: {"statements": {"S1": VERDICT, ...}, "points": {"P1": ["S4", ...], ...}}.

A statement's verdict is one of:
- "good": it is true to the sessions and stands alone, and a colleague might well want it in a new session, weeks later
  and on another task: a rule, a taste, a settled choice, a lasting fact, a lesson, or something put off for later.
  Where reasonable people would differ, it is good.
- "junk": a detail of one task, a status, a request, a fragment, or general knowledge.
- "wrong": the sessions do not support it, or say otherwise.
- "outdated": a later session has made it untrue.
For each point, list every statement that states its substance; the list may be empty.
"""


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def through_files(folder):
    """Ids differ from run to run, so the files call each note by a digest of its text."""

    def ask(messages):
        text = "\n\n".join(message["content"] for message in messages)
        names = {note["id"]: f"n{digest(note['text'])[:5]}" for note in json.loads(messages[-1]["content"])["notes"]}
        for id, name in names.items():
            text = text.replace(id, name)
        ask.count += 1
        request, answer = (folder / f"{ask.count:03}.{kind}.txt" for kind in ("request", "answer"))
        request.write_text(text, encoding="utf-8")
        while not (answer.exists() and answer.stat().st_size):
            time.sleep(0.1)
        ids = {name: id for id, name in names.items()}
        return re.sub(r"\bn[0-9a-f]{5}\b", lambda name: ids.get(name[0], name[0]), answer.read_text(encoding="utf-8"))

    ask.count = 0
    return ask


def answer_with(model, folder):
    from transformers import pipeline

    chat = pipeline("text-generation", model, dtype="float32")
    while not (folder / "outcome.json").exists():
        time.sleep(1)
        for request in sorted(folder.glob("*.request.txt")):
            if not (answer := request.with_name(request.name.replace("request", "answer"))).exists():
                system, _, user = request.read_text(encoding="utf-8").rpartition("\n\n")
                messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
                turns = chat(messages, max_new_tokens=200, do_sample=False)[0]["generated_text"]
                answer.write_text(turns[-1]["content"] or " ", encoding="utf-8")


def replay(path, folder, first):
    folder.mkdir(parents=True, exist_ok=True)
    sessions, now, results, lost, sent = rows(path)[:first], [None], [], [], []
    answer = through_files(folder)

    def ask(messages):
        sent.extend(tokens_in(message["content"]) for message in messages)
        return answer(messages)

    # The model is given to `distill` alone, so that it is asked nothing else.
    with tempfile.TemporaryDirectory() as store, wellkept.open(store, project="repo", clock=lambda: now[0]) as mem:
        for session in sessions:
            now[0] = max(filter(None, [now[0], datetime.fromisoformat(session["at"])]))
            for turn in session["turns"]:
                now[0] += timedelta(seconds=1)
                mem.scoped(session=session["session"]).observe(turn["text"], role=turn["role"], split=True)
            before = {memory.id: memory.text for memory in mem.list() if memory.source == "user"}
            with wellkept.open(store, project="repo", clock=lambda: now[0], llm=ask) as distilling:
                results += distilling.distill(session["session"])
            standing = {memory.id for memory in mem.list()}
            lost += [text for id, text in before.items() if id not in standing]
        kept = [memory for memory in mem.list() if memory.type not in ("working", "session")]
    refused = [text for result in results for text in result.refused]
    statements = [("kept", memory.text) for memory in kept] + [
        ("refused", text.rpartition(" (")[0]) for text in refused
    ]
    random.Random(0).shuffle(statements)
    labels = (label for session in sessions for turn in session["turns"] for label in turn.get("labels", ()))
    points = list({label["quote"]: label["say"] for label in labels if label["grade"] == "must"}.values())
    outcome = {
        "sessions": len(sessions),
        "requests": len(results),
        "failed": sum(bool(result.error) for result in results),
        "sent": sum(sent),
        "tokens": sum(result.tokens for result in results),
        "summaries": [result.summary for result in results if result.summary],
        "proposals": sum(len(result.outcomes) + len(result.refused) for result in results),
        "statements": {f"S{number}": statement for number, statement in enumerate(statements, 1)},
        "points": len(points),
        "refused": refused,
        "taken out of use": lost,
        "kept": [
            {"text": one.text, "source": one.source, "by": one.learned_by, "quotes": one.evidence} for one in kept
        ],
    }
    (folder / "outcome.json").write_text(json.dumps(outcome, indent=1, ensure_ascii=False), encoding="utf-8")
    lines = [JUDGING]
    for session in sessions:
        lines += [
            f"\n# SESSION {session['session']}",
            *(f"{turn['role']}: {turn['text']}" for turn in session["turns"]),
        ]
    lines += ["\n# STATEMENTS", *(f"S{number}: {text}" for number, (_, text) in enumerate(statements, 1))]
    lines += ["\n# POINTS", *(f"P{number}: {point}" for number, point in enumerate(points, 1))]
    (folder / "to-judge.txt").write_text("\n".join(lines), encoding="utf-8")


def score(work):
    names = ("sessions", "sent", "tokens", "points", "held", "kept", "bad", "proposals", "refused", "good")
    totals = dict.fromkeys(names, 0)
    for path in sorted(work.glob("*/verdicts.json")):
        verdicts, outcome = (json.loads(each.read_text("utf-8")) for each in (path, path.with_name("outcome.json")))
        kept = {id for id, (state, _) in outcome["statements"].items() if state == "kept"}
        good = {id for id, verdict in verdicts["statements"].items() if verdict == "good"}
        counts = outcome | {
            "held": sum(not kept.isdisjoint(ids) for ids in verdicts["points"].values()),
            "kept": len(kept),
            "bad": len(kept - good),
            "refused": len(outcome["refused"]),
            "good": len(good - kept),
        }
        totals = {name: total + counts[name] for name, total in totals.items()}
    passed = totals["proposals"] - totals["refused"]
    sent, spent = (totals[name] / totals["sessions"] for name in ("sent", "tokens"))
    print(f"{totals['sessions']} sessions: {sent:,.0f} tokens sent for each, and {spent:,.0f} with the answer")
    for name, part, whole in (
        ("must points that a current memory states", totals["held"], totals["points"]),
        ("memories that are junk, wrong or out of date", totals["bad"], totals["kept"]),
        ("good proposals that the checks refused", totals["good"], totals["good"] + passed),
    ):
        print(f"{name}: {part} of {whole}, {part / max(whole, 1):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    replaying = commands.add_parser("replay")
    for name in ("sessions", "work"):
        replaying.add_argument(name, type=Path)
    replaying.add_argument("repositories", nargs="*")
    replaying.add_argument("--first", type=int, default=20, help="sessions of each repository")
    answering = commands.add_parser("answer")
    answering.add_argument("folder", type=Path)
    answering.add_argument("model")
    commands.add_parser("score").add_argument("work", type=Path)
    given = parser.parse_args()
    if given.command == "score":
        return score(given.work)
    if given.command == "answer":
        return answer_with(given.model, given.folder)
    paths = [
        path for path in sorted(given.sessions.glob("*.jsonl")) if path.stem in (given.repositories or [path.stem])
    ]
    with ThreadPoolExecutor(len(paths)) as pool:
        return list(pool.map(lambda path: replay(path, given.work / path.stem, given.first), paths))


if __name__ == "__main__":
    main()
