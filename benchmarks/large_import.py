"""A generated ChatGPT export of 200 MB: imported, interrupted, and imported again to the end."""

import json
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generated import peak_mb, report, sentence

TURNS = 20


def conversation(rng, number):
    mapping = {}
    for turn in range(TURNS):
        role, sentences = ("assistant", 20) if turn % 2 else ("user", 1)
        content = {"content_type": "text", "parts": [" ".join(sentence(rng) for _ in range(sentences))]}
        message = {"author": {"role": role}, "create_time": 1.7e9 + number * 100 + turn, "content": content}
        mapping[f"{number}-{turn}"] = {"parent": f"{number}-{turn - 1}", "message": message}
    return {"id": f"chat-{number}", "title": None, "current_node": f"{number}-{TURNS - 1}", "mapping": mapping}


with tempfile.TemporaryDirectory() as folder:
    export, rng, count = Path(folder, "conversations.json"), random.Random(0), 0
    with export.open("w", encoding="utf-8") as file:
        while file.tell() < 200e6:
            file.write(("," if count else "[") + json.dumps(conversation(rng, count)))
            count += 1
        file.write("]")
    command = [sys.executable, "-m", "wellkept", "import", export, "--store", Path(folder, "store"), "--json"]
    started = time.monotonic()
    with subprocess.Popen(command, cwd=folder) as first:
        time.sleep(45)
        first.send_signal(signal.SIGINT)
    resumed = json.loads(subprocess.run(command, capture_output=True, check=True, cwd=folder).stdout)
    report(
        messages=count * TURNS,
        before_the_interruption=resumed["known"],
        after_it=resumed["messages"],
        seconds=round(time.monotonic() - started),
        peak_mb=peak_mb(resource.RUSAGE_CHILDREN),
    )
