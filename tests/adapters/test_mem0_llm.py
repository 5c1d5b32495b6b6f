"""mem0's `llm` setting, and a store's own language model."""

import json

import pytest
from mock_endpoint import Endpoint

from wellkept.compat.mem0 import Memory

SAID, LEARNED = "Übrigens, ich trinke immer nur Tee mit Milch.", "Ich trinke immer nur Tee mit Milch."


def proposing(text, quote):
    return json.dumps({"memories": [{"text": text, "quotes": [quote], "everywhere": True}]})


def test_the_setting_is_honoured(folder):
    with Endpoint(lambda request: {"choices": [{"message": {"content": proposing(LEARNED, SAID)}}]}) as model:
        llm = {"provider": "openai", "config": {"model": "small", "api_key": "dummy", "openai_base_url": model.url}}
        with Memory.from_config({"store": folder.location, "llm": llm}) as memory:
            (added,) = memory.add(SAID, user_id="ana", metadata={"channel": "chat"})["results"]
            (found,) = memory.get_all(user_id="ana")["results"]
    assert (added["event"], added["memory"], found["id"]) == ("ADD", LEARNED, added["id"])
    assert found["metadata"] == {"channel": "chat"}
    assert [request["model"] for request in model.requests] == ["small"]
    assert model.headers["Authorization"] == "Bearer dummy"


def test_a_better_wording_of_the_readers_memory_is_one_addition(folder):
    better = "I live in Lisbon, near the river."
    memory = Memory(store=folder.open(llm=lambda messages: proposing(better, "I live in Lisbon")))
    results = memory.add("I live in Lisbon. My flat is near the river.", user_id="ana", agent_id="a")["results"]
    assert [result["event"] for result in results if "Lisbon" in result["memory"]] == ["ADD"]
    assert better in [found["memory"] for found in memory.get_all(user_id="ana", agent_id="a")["results"]]


def test_a_failing_model_loses_nothing(folder, monkeypatch, caplog):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    memory = Memory({"llm": {"provider": "openai"}}, store=folder.open())
    assert memory.add("I live in Lisbon.", user_id="ana")["results"][0]["event"] == "ADD"
    assert "OPENAI_API_KEY" in caplog.text


def test_another_provider_is_refused_by_name(folder):
    with pytest.raises(ValueError, match="aws_bedrock"):
        Memory.from_config({"store": folder.location, "llm": {"provider": "aws_bedrock"}})


def test_custom_instructions_and_categories_guide_the_model(folder):
    asked = []

    def model(messages):
        asked.append(messages[0]["content"])
        proposal = {"text": LEARNED, "quotes": [SAID], "categories": ["drinks", "made up"]}
        return json.dumps({"memories": [proposal]})

    config = {"llm": model, "custom_instructions": "Only tastes.", "custom_categories": [{"drinks": "What they drink"}]}
    mem = folder.open(user="ana")
    memory = Memory(config, store=mem)
    assert "unread" not in memory.add(SAID, user_id="ana")
    assert "Only tastes." in asked[0] and "What they drink" in asked[0]
    assert memory.get_all(user_id="ana")["results"][0]["categories"] == ["drinks"] == list(mem.profile())


def test_without_a_model_it_says_why_nothing_was_learned(folder, caplog):
    reply = Memory({"custom_instructions": "Only tastes."}, store=folder.open()).add(SAID, user_id="ana")
    assert reply["results"] == [] and "only English" in reply["unread"] and "need a language model" in caplog.text
