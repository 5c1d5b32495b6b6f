"""Hermes's turn is in its own test, which needs another environment."""

import asyncio

import made_up
from agents import Agent, Runner
from agents.testing import ScriptedModel, assistant_message, function_call

from wellkept.compat.langgraph import WellkeptStore
from wellkept.compat.mem0 import Memory
from wellkept.compat.openai_agents import WellkeptSession, memory_tools


def test_no_adapter_stores_a_secret(mem, store):
    secret = made_up.token()
    memory = Memory(store=mem)
    memory.add(f"I always deploy with {secret}.", user_id="ana", agent_id="bot", metadata={"note": secret})
    (added,) = memory.add(f"The kettle in the office kitchen is blue, ask {secret}", user_id="ana", infer=False)[
        "results"
    ]
    memory.update(added["id"], f"The toaster in the hall is red, ask {secret}", metadata={secret: 1})

    items = WellkeptStore(mem)
    items.put(("notes",), secret, {"deep": [{secret: f"the blender uses {secret}"}]})

    call = function_call("remember", {"text": f"The mixer uses {secret}."}, call_id="call_1")
    model = ScriptedModel([[call], [assistant_message("word " * 5000 + secret)]])
    agent = Agent(name="A", model=model, tools=memory_tools(mem))
    asyncio.run(Runner.run(agent, f"Try the juicer with {secret}", session=WellkeptSession("one", mem)))

    assert items.get(("notes",), secret).value == {"deep": [{"[REDACTED]": "the blender uses [REDACTED]"}]}
    assert all(map(store.holds, ["deploy", "toaster", "blender", "mixer", "juicer"]))
    assert not store.holds(secret[4:])
