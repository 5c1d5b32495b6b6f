"""One system in a process of its own. Answers each line of JSON on stdin with a line on stdout."""

import importlib
import json
import os
import resource
import sys
import time
from pathlib import Path

LIMIT = 10


class Session:
    def open(self, adapter, folder, options):
        module, name = adapter.split(".")
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.store = getattr(importlib.import_module(f"peer_systems.{module}"), name)(Path(folder), **options)

    def fill(self, messages):
        """Store messages by the quickest way that leaves the same store."""
        self.store.fill(messages)

    def ingest(self, messages):
        """The seconds until the messages are stored and a search has seen them."""
        start = time.perf_counter()
        self.store.add(messages)
        self.store.search("What happened?", LIMIT)
        return time.perf_counter() - start

    def search(self, queries):
        answers = []
        for query in queries:
            start, cpu = time.perf_counter(), time.process_time()
            refs = self.store.search(query, LIMIT)
            answers.append({"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu, "refs": refs})
        return answers

    def peak_bytes(self):
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def serve():
    # Whatever a library prints must not pass for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    session = Session()
    for line in sys.stdin:
        method, arguments = json.loads(line)
        print(json.dumps(getattr(session, method)(*arguments)), file=replies, flush=True)


if __name__ == "__main__":
    serve()
