"""An agent that recalls an earlier session. It needs the openai-agents extra. The store is a throw-away folder.

The model is scripted, so no key is needed. Leave out `model=` to use a real one.
"""

from tempfile import TemporaryDirectory

from agents import Agent, Runner, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

import wellkept
from wellkept.compat.openai_agents import WellkeptSession, memory_tools

set_tracing_disabled(True)
model = ScriptedModel(
    [
        [assistant_message("Noted.")],
        [function_call("recall", {"query": "Where do I live?"}, call_id="call_1")],
        [assistant_message("I looked it up.")],
    ]
)

with TemporaryDirectory() as folder, wellkept.open(folder) as mem:
    agent = Agent(name="Assistant", model=model, tools=memory_tools(mem))
    Runner.run_sync(agent, "I live in Porto.", session=WellkeptSession("monday", mem))
    result = Runner.run_sync(agent, "Where do I live?", session=WellkeptSession("tuesday", mem))
    print(result.new_items[1].output)  # what the tool showed the model
