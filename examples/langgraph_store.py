"""A graph that keeps notes between runs. It needs the langgraph extra. The store is a throw-away folder."""

from tempfile import TemporaryDirectory
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore

import wellkept
from wellkept.compat.langgraph import WellkeptStore


class State(TypedDict):
    message: str
    note: str


def answer(state: State, *, store: BaseStore):
    found = store.search(("notes", "ana"), query=state["message"], limit=1)
    if not state["message"].endswith("?"):
        store.put(("notes", "ana"), state["message"], {"text": state["message"]})
    return {"note": found[0].value["text"] if found else ""}


with TemporaryDirectory() as folder, wellkept.open(folder) as mem:
    graph = StateGraph(State).add_node(answer).add_edge(START, "answer").compile(store=WellkeptStore(mem))
    graph.invoke({"message": "My bicycle is green."})
    graph.invoke({"message": "I live in Porto."})
    print(graph.invoke({"message": "Where do I live?"})["note"])
