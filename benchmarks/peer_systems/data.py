"""The conversations, their questions, and the large store made from them."""

import json
import random
import re
from datetime import datetime
from itertools import cycle, islice


def read(folder):
    """Each conversation's messages and questions, by name."""
    return {
        path.stem: ([_with_document(row) for row in _rows(path)], _rows(folder / "questions" / path.name))
        for path in sorted(folder.glob("conversations/*.jsonl"))
    }


def read_sessions(folder, questions):
    """Real coding sessions, as conversations. A question's evidence is any turn that has the words of its answer."""
    found, asked = {}, _rows(questions)
    for name in sorted({item["repository"] for item in asked}):
        messages = [
            {"text": turn["text"], "role": turn["role"], "at": session["at"], "session": session["session"]}
            | {"ref": f"{session['session']}:{number}", "document": f"{turn['role']}: {turn['text']}"}
            for session in _rows(folder / f"{name}.jsonl")
            for number, turn in enumerate(session["turns"])
        ]
        plain = {message["ref"]: _plain(message["text"]) for message in messages}
        own = [item for item in asked if item["repository"] == name]
        evidence = [[ref for ref, text in plain.items() if _plain(item["answer"]) in text] for item in own]
        found[name] = (
            messages,
            [item | {"evidence": refs, "any": True} for item, refs in zip(own, evidence, strict=True)],
        )
    return found


def large_store(conversations, size):
    """Every message, and then messages spliced from two, since a system may treat copies differently."""
    originals = [(name, message) for name, (messages, _) in conversations.items() for message in messages]
    chance, records = random.Random(0), []
    for number, (name, message) in enumerate(islice(cycle(originals), size)):
        lap, text = number // len(originals), message["text"]
        if lap:
            first, second = text.split(), chance.choice(originals)[1]["text"].split()
            text = " ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :])
        changes = {"text": text, "ref": f"r{number}", "session": f"{name}-{message['session']}-{lap}"}
        records.append(_with_document(message | changes))
    return records


def dated(message):
    """With the day in its document too, which helps a search by words and hinders one by meaning."""
    at = datetime.fromisoformat(message["at"])
    return message | {"document": f"{at.day} {at:%B %Y}, {message['document']}"}


def _with_document(message):
    """wellkept takes the speaker as a field. The others rank by text alone, so theirs names the speaker."""
    return message | {"document": f"{message['speaker']}: {message['text']}"}


def _plain(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def _rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
