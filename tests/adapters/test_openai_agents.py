import asyncio
import json
from base64 import b64encode
from random import Random

import made_up
import pytest
from agents import Agent, OpenAIResponsesCompactionSession, Runner, Session, SessionSettings
from agents.testing import ScriptedModel, assistant_message, function_call
from dulwich.repo import Repo
from mock_endpoint import Endpoint
from openai import AsyncOpenAI

from wellkept.compat.openai_agents import WellkeptSession, memory_tools

random = Random(1)
ITEMS = [
    {"role": "user", "content": " Hello\n"},
    {"role": "user", "content": " Hello\n"},
    {"role": "user", "content": [{"type": "input_text", "text": "Look."}]},
    {"type": "reasoning", "id": "rs_1", "summary": []},
    {"type": "function_call", "call_id": "call_1", "name": "read", "arguments": '{"path": "a"}'},
    {"type": "function_call_output", "call_id": "call_1", "output": "a long line\n" * 3000},
    {"role": "assistant", "content": ""},
]


def test_items_come_back_as_they_were_added(mem, store):
    async def tour():
        session, other = WellkeptSession("one", mem), WellkeptSession("two", mem)
        assert isinstance(session, Session)
        await session.add_items(ITEMS)
        await other.add_items(ITEMS[:1])
        assert [await session.get_items(limit) for limit in (None, 0, 2, 99)] == [ITEMS, [], ITEMS[-2:], ITEMS]
        assert await WellkeptSession("one", mem, SessionSettings(limit=1)).get_items() == ITEMS[-1:]
        assert await session.pop_item() == ITEMS[-1]
        assert await session.get_items() == ITEMS[:-1]
        assert store.holds("a long line")
        await session.clear_session()
        assert (await session.get_items(), await session.pop_item(), await other.get_items()) == ([], None, ITEMS[:1])

    asyncio.run(tour())
    assert not store.holds("a long line")


def test_the_runner_remembers_recalls_and_leaves_no_copy_after_erasure(mem, store):
    model = ScriptedModel(
        [
            [function_call("remember", {"text": "Client A requires PDF reports."}, call_id="call_1")],
            [assistant_message("Kept.")],
            [function_call("recall", {"query": "Client A's reports"}, call_id="call_2")],
            [function_call("search_history", {"query": "email"}, call_id="call_3")],
            [assistant_message("Done.")],
        ]
    )
    agent, session = Agent(name="A", model=model, tools=memory_tools(mem)), WellkeptSession("one", mem)
    asyncio.run(Runner.run(agent, "Could you read that email?", session=session))
    asyncio.run(Runner.run(agent, "What do they want?", session=session))
    seen = model.last_call.input
    recalled, searched = (item["output"] for item in seen if item.get("call_id", "") > "call_1" and "output" in item)
    assert seen[0]["content"] == "Could you read that email?"
    assert recalled.startswith("<memory-context>") and "PDF reports" in recalled
    assert searched.startswith("<memory-context>") and "that email" in searched
    (memory,) = mem.list()
    assert memory.source == "agent"

    mem.forget(memory.id)
    assert not store.holds("PDF reports")
    assert "call_1" not in [item.get("call_id") for item in asyncio.run(session.get_items())]


def noise(length, alphabet=made_up.ALNUM + "-_"):
    return made_up.draw(random, alphabet, length)


def round_trip(session, items):
    asyncio.run(session.add_items(items))
    return asyncio.run(session.get_items())


def opaque_items():
    call, long_call = f"call_{noise(24, made_up.ALNUM)}", f"call_1__thought__{noise(5000)}"
    thinking = [{"type": "thinking", "thinking": "Hm.", "signature": noise(300)}]
    thinking += [{"type": "redacted_thinking", "data": noise(300)}]
    picture = {"type": "input_image", "image_url": f"data:image/png;base64,{noise(40_000, made_up.ALNUM)}"}
    return [
        {"role": "user", "content": [{"type": "input_text", "text": "What is this?"}, picture]},
        {
            "type": "reasoning",
            "id": f"rs_{noise(48, '0123456789abcdef')}",
            "summary": [],
            "encrypted_content": noise(900),
        },
        {"type": "reasoning", "id": "rs_2", "summary": [], "provider_data": {"thinking_blocks": thinking}},
        {"type": "function_call", "call_id": call, "name": "look", "arguments": '{ "n" :1 }'}
        | {"provider_data": {"thought_signature": noise(200), "response_id": f"chatcmpl-{noise(29, made_up.ALNUM)}"}},
        {"type": "function_call_output", "call_id": call, "output": "A kayak."},
        {"type": "function_call", "call_id": long_call, "name": "look", "arguments": ""},
        {"type": "compaction", "id": "cmp_1", "encrypted_content": noise(100_000)},
    ]


def test_opaque_fields_come_back_whole_stay_out_of_search_and_are_erased(mem):
    session, items = WellkeptSession("one", mem), opaque_items()
    assert round_trip(session, items) == items
    searched = "".join(message.text for message in mem.history())
    assert len(searched) < 200 and "kayak" in searched
    files = len(mem.files())
    assert asyncio.run(session.pop_item()) == items[-1] and len(mem.files()) == files - 1
    assert mem.forget(session="one").verified and mem.files() == []


def test_short_opaque_fields_are_never_taken_for_text(local):
    items = [{"type": "reasoning", "summary": [], "encrypted_content": noise(length)} for length in range(1, 60, 2)]
    assert round_trip(WellkeptSession("one", local), items) == items
    assert not any(file.is_text for file in local.files())


def test_opaque_fields_expire_with_their_items(local, folder, clock):
    round_trip(WellkeptSession("one", local), opaque_items())
    (repository,) = (folder.location / "git").iterdir()
    clock.advance(days=100)
    local.sweep()
    assert local.files() == [] and not (repository.exists() and list(Repo(str(repository)).object_store))


def test_a_secret_is_not_kept_under_an_opaque_name(local, folder):
    secret = made_up.token()
    call = {"type": "function_call", "call_id": secret, "name": "f", "arguments": json.dumps({"signature": secret})}
    (stored,) = round_trip(WellkeptSession("one", local), [call])
    assert secret not in str(stored) and not folder.holds(secret[4:])


@pytest.mark.parametrize("padding", [0, 20_000])
def test_arguments_are_scrubbed_as_json(folder, configured, padding):
    session = WellkeptSession("one", folder.open(config=configured("[scrub]\nextra_patterns = ['BADGE.*']\n")))
    secret = made_up.token()
    given = {"note": "BADGE 7", "password": 48213377, "run": f'curl -H "Authorization: Bearer {secret}"\nls'}
    calls = [
        {"type": "function_call", "call_id": "call_1", "name": "f", "arguments": arguments}
        for arguments in (json.dumps(given | {"last": "a " * padding}), f'{{"broken": "{secret}')
    ]
    whole, broken = (call["arguments"] for call in round_trip(session, calls))
    scrubbed = json.loads(whole)
    assert scrubbed["note"] == scrubbed["password"] == "[REDACTED]" and scrubbed["last"] == "a " * padding
    assert scrubbed["run"].endswith("\nls") and broken.startswith('{"broken"') and not folder.holds(secret[4:])


@pytest.mark.parametrize("parts", [1, 2])
def test_clearing_keeps_what_was_learned_and_nothing_else(mem, store, parts):
    content = [{"type": "input_text", "text": "Good morning, quokka! I am allergic to walnuts."}]
    content += [{"type": "input_text", "text": "Thanks!"}] * (parts - 1)
    session = WellkeptSession("one", mem)
    round_trip(session, [{"role": "user", "content": content}, *opaque_items()])
    asyncio.run(session.clear_session())
    assert "walnuts" in mem.context("What am I allergic to?")
    assert not mem.history() and not mem.files() and not store.holds("quokka")


def test_a_compacted_conversation_goes_on(mem):
    summary = {"type": "compaction", "id": f"cmp_{noise(48, '0123456789abcdef')}", "encrypted_content": noise(30_000)}
    said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "I live in Lisbon."}]}
    model = ScriptedModel([[assistant_message(text)] for text in ("Try the trams.", "Good luck.", "Yes.")])
    agent = Agent(name="A", model=model)

    async def talk(url):
        session = OpenAIResponsesCompactionSession(
            "one",
            WellkeptSession("one", mem),
            client=AsyncOpenAI(base_url=url, api_key="none"),
            compaction_mode="input",
            should_trigger_compaction=lambda context: len(context["compaction_candidate_items"]) > 1,
        )
        await Runner.run(agent, "I live in Lisbon.", session=session)
        mem.correct(mem.list()[0].id, "I live in Porto.")
        await Runner.run(agent, "I am allergic to walnuts.", session=session)
        await Runner.run(agent, "Still there?", session=session)

    with Endpoint(lambda request: {"id": "resp_1", "output": [said, summary]}) as endpoint:
        asyncio.run(talk(endpoint.url))
    assert len(endpoint.requests) == 1 and model.last_call.input[:-1] == [said, summary]
    known = str([memory.text for memory in mem.list(status=["current", "conflicted"])])
    assert "Porto" in known and "walnuts" in known and "Lisbon" not in known
    assert "trams" in mem.search("trams")[0].text


def test_a_document_in_bare_base64_comes_back_whole(local):
    document = {"type": "input_file", "file_data": b64encode(b"%PDF-1.7\n" + random.randbytes(3000)).decode()}
    items = [{"type": "function_call_output", "call_id": "call_1", "output": [document]}]
    assert round_trip(WellkeptSession("one", local), items) == items
