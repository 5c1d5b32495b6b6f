"""Writes `format-N.zip`: a store with every kind of record, and its export. Run it once for each new format."""

import json
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import wellkept
from wellkept.core.kinds import Access
from wellkept.governance import tokens
from wellkept.governance.access import Action
from wellkept.intake.facts import add_fact
from wellkept.storage.migrations import VERSION

now = datetime(2029, 1, 1, tzinfo=UTC)
with tempfile.TemporaryDirectory() as scratch:
    with wellkept.open(Path(scratch, "store"), user="ana", project="site", session="s", clock=lambda: now) as mem:
        mem.remember("The old wiki runs on MediaWiki.", expires="2029-12-20")
        now += timedelta(days=365)
        mem.observe_many({"text": text, "ref": "r"} for text in ("I live in Lisbon.", "I moved to Berlin.", "Hi, Zed."))
        mem.remember_many(["The default branch is main.", "The default branch is develop.", "I'm allergic to sesame."])
        mem.remember_many(["Kim leads the design team.", "Kim works from Oslo.", "I think the client likes teal."])
        mem.reject(mem.remember("The logo is round.").memory.id)
        mem.remember("Never push directly to main.", pinned=True, metadata={"é": [1, None]})
        for type in ("working", "session", "task", "episodic"):
            mem.remember(f"This one is of the type {type}.", type=type)
        mem.save_skill("release", "How to release.", "Tag it, then push the tag.")
        mem.update_file(mem.upload_file("chat", "a.md", b"The kiln is in the shed.").id, b"The kiln is in the barn.")
        mem.upload_file("chat", "a.bin", b"\0\xff")
        mem.share_project("site", "ben")
        mem.scoped(tenant="other", project="done").remember("The launch went well.")
        mem.scoped(tenant="other").complete_project("done")
        add_fact(mem._engine, mem._may(Action.CREATE), "The office is in Porto.")
        tokens.create(mem._engine, mem._may(Action.ADMINISTER), Access.READER, days=1)
        mem.consolidate()
        mem.forget(about="Zed")
        mem.sweep()
        mem.export(Path(scratch, "export.jsonl"), everything=True)
    Path(scratch, "now.json").write_text(json.dumps(now.isoformat()))
    shutil.make_archive(str(Path(__file__).with_name(f"format-{VERSION}")), "zip", scratch)
