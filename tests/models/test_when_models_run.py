"""Which calls may load a model, and what is left for later."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

import wellkept
from wellkept.core.options import RunOptions
from wellkept.models.embedder import Embedder
from wellkept.models.encoder import models
from wellkept.open import connect

FORMAT_1 = Path(__file__).parents[1] / "promises/format-1.zip"


@pytest.fixture
def without_models(monkeypatch):
    return lambda: monkeypatch.setattr(models, "model", lambda *_: pytest.fail("a model was loaded"))


def test_the_session_start_context_and_an_erasure_need_no_model(folder, without_models):
    mem = folder.open(project="app")
    mem.remember("Use tabs for indentation.", scope="personal")
    spaces = mem.remember("Use spaces for indentation.", scope="project").memory
    without_models()
    with connect(folder.location, run_options=RunOptions(can_wait=False, defers=True)) as hook:
        assert "tabs" not in hook.scoped(project="app").context() and "tabs" in hook.context()
    assert mem.forget(spaces.id).verified and mem.forget(about="tabs").verified


def test_judging_needs_no_embedder(folder, configured):
    mem = folder.open(config=configured('[embedder]\nmodel = "none"\n'))
    mem.observe("we use jest for unit tests")
    assert mem.observe("we moved the unit tests to vitest").outcomes[0].change == "superseded"


def test_an_ingest_makes_the_history_searchable_first_and_resumes_its_learning(store, tmp_path, monkeypatch):
    monkeypatch.setattr("wellkept.write.bulk.LEARNED_AT_ONCE", 2)
    said = ["I live in Ghent.", "Hello.", "I play the oboe.", "I'm allergic to sesame.", "I have two cats."]
    (tmp_path / "chat.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in said))
    mem = store.open()

    def interrupt(done, total):
        if total == len(said):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mem.ingest(tmp_path / "chat.jsonl", progress=interrupt)
    assert "cats" in mem.search("cats")[0].text and len(mem.list()) == 1
    mem.forget(about="oboe")
    seen = []
    report = store.open().ingest(tmp_path / "chat.jsonl", progress=lambda *counts: seen.append(counts))
    assert (report.messages, report.accepted, seen[-1]) == (0, 2, (2, 2))
    assert [memory.text for memory in mem.list()] == [said[0], *said[3:]]


def test_format_1s_memories_gain_their_links_once_but_not_in_a_hook(tmp_path, without_models):
    shutil.unpack_archive(FORMAT_1, tmp_path)
    now = datetime.fromisoformat(json.loads((tmp_path / "now.json").read_text()))
    with connect(tmp_path / "store", clock=lambda: now, run_options=RunOptions(can_wait=False, defers=True)) as hook:
        assert {memory.links for memory in hook.scoped(user="ana", project="site").list()} == {None}
    wellkept.open(tmp_path / "store", clock=lambda: now).close()
    without_models()
    with wellkept.open(tmp_path / "store", user="ana", project="site", clock=lambda: now) as mem:
        assert "Kim" in {link.name for memory in mem.list() for link in memory.links}


def as_the_first_release_left_it(mem):
    with mem._engine.store.backend.writing("default", ()) as connection:
        connection.rows("UPDATE memories SET links = NULL")
        connection.rows("DELETE FROM overrides")


def test_an_erasure_follows_aliases_in_an_upgraded_store(store):
    mem = store.open()
    mem.remember_many(["My sister Maya lives in Leeds.", "My sister is a nurse.", "The logo is teal."])
    as_the_first_release_left_it(mem)
    mem = store.open()
    assert "My sister is a nurse." in mem.forget(about="Maya", dry_run=True).preview
    assert mem.forget(about="Maya").verified
    assert [memory.text for memory in mem.list()] == ["The logo is teal."]


def test_a_rebuild_judges_what_an_upgraded_project_hides(folder, without_models):
    mem = folder.open(project="app")
    mem.remember("Use tabs for indentation.", scope="personal")
    mem.remember("Use spaces for indentation.", scope="project")
    as_the_first_release_left_it(mem)
    mem.scoped(project=None).rebuild()
    without_models()
    with connect(folder.location, run_options=RunOptions(can_wait=False, defers=True)) as hook:
        assert "tabs" not in hook.scoped(project="app").context()


def test_a_prompt_embeds_no_tool_output_and_a_search_does(folder, monkeypatch):
    embedded, vectors = [], Embedder.vectors
    monkeypatch.setattr(
        Embedder, "vectors", lambda self, texts, **how: embedded.extend(texts) or vectors(self, texts, **how)
    )
    said, printed = "The flaky test was caused by a stale cache.", "3 tests failed in test_cache.py"
    with connect(folder.location, run_options=RunOptions(can_wait=False, defers=True)) as hook:
        hook.scoped(session="earlier").observe(said, role="assistant")
        hook.scoped(session="earlier").observe(printed, role="tool")
        assert said in hook.scoped(session="now").context("What did you say caused the flaky test?", history=True)
        assert said in embedded and printed not in embedded
        hook.search("failures")
        assert printed in embedded
