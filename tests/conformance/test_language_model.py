"""The optional language model, as a stand-in on loopback."""

import json
import time

import pytest
from mock_endpoint import Endpoint


@pytest.fixture
def advised(folder, configured):
    """Opens a store whose model answers with `answer`: an object, or what `Endpoint` takes."""
    endpoints = []

    def open_store(answer):
        def reply(request):
            given = answer() if callable(answer) else answer
            content = f"```json\n{json.dumps(given)}\n```" if isinstance(given, dict) else given
            return {"choices": [{"message": {"content": content}}]} if isinstance(content, str) else content

        endpoints.append(Endpoint(reply).__enter__())
        mem = folder.open(config=configured(f"[llm]\nurl = '{endpoints[-1].url}'\nmodel = 'mock'\ntimeout = 1"))
        return mem, endpoints[-1].requests

    yield open_store
    for endpoint in endpoints:
        endpoint.__exit__()


@pytest.mark.parametrize("failure", [429, b"<html>", "Sorry, {no", lambda: time.sleep(1.5)])
def test_a_failure_falls_back_with_nothing_lost(advised, failure):
    mem, _ = advised(failure)
    assert mem.observe("I prefer dark mode.").outcomes[0].decision == "accept"
    assert mem.remember("I prefer light mode.").change == "conflicted"
    assert len(mem.history()) == 1


@pytest.mark.parametrize(("source", "change"), [("user", "superseded"), ("agent", "conflicted")])
def test_it_judges_unclear_updates_within_the_rules_of_trust(advised, source, change):
    mem, _ = advised({"relation": "replaces"})
    mem.remember("Die Rechnung ist in 30 Tagen fällig.")
    assert mem.remember("Die Rechnung ist ab sofort in 45 Tagen fällig.", source=source).change == change


@pytest.mark.parametrize(
    ("wording", "merged"),
    [
        ("Kim, who works from Oslo, leads 12 designers.",) * 2,
        ("Kim leads 13 designers from Oslo.", "Kim leads 12 designers; works from Oslo."),
    ],
)
def test_it_words_a_merge_if_no_fact_is_changed(advised, wording, merged):
    mem, _ = advised({"text": wording})
    mem.remember_many(["Kim leads 12 designers.", "Kim works from Oslo."])
    assert mem.consolidate().merges[0].text == merged


def test_a_server_distils_the_sessions_that_have_gone_quiet(folder, clock):
    from wellkept.distill.schedule import distill_idle_sessions

    rule = "Die Rechnungen gehen immer als PDF an die Buchhaltung."

    def model(messages):
        return json.dumps({"memories": [{"text": rule, "quotes": [rule]}]})

    store = folder.open(clock=clock, llm=model)
    ana = store.scoped(tenant="acme", user="ana", project="books", session="one")
    ana.observe(f"Bitte merk dir das: {rule}")
    for minutes, learned in ((1, []), (10, [rule])):
        clock.advance(minutes=minutes)
        distill_idle_sessions(store._engine, model, lambda: False)
        assert [memory.text for memory in ana.list()] == learned


def test_it_is_not_asked_about_sensitive_memories(advised):
    mem, requests = advised({"relation": "replaces"})
    for text in ("Die Rechnung ist in 30 Tagen fällig.", "Die Rechnung ist ab sofort in 45 Tagen fällig."):
        mem.remember(text, sensitive=True)
    assert requests == []
