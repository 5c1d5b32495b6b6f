"""Reading the model's answer. Nothing in it is believed yet."""

from collections.abc import Collection
from typing import Any, NamedTuple

from wellkept.core.errors import Unavailable
from wellkept.models.llm.answers import object_in

MAX_PROPOSALS, MAX_QUOTES = 20, 6


class Proposal(NamedTuple):
    text: str
    kind: str
    quotes: tuple[str, ...]
    replaces: str | None
    everywhere: bool
    sensitive: bool
    categories: tuple[str, ...]


class Answer(NamedTuple):
    proposals: list[Proposal]
    drop: list[str]
    summary: str


def read_answer(text: str, categories: Collection[str] = ()) -> Answer:
    """A field of the wrong type counts as missing. Without a list of memories it is no answer."""
    found = object_in(text, "memories")
    if not isinstance(listed := found.get("memories"), list):
        raise Unavailable("The language model's answer is not the JSON that it was asked for.")
    items = (item if isinstance(item, dict) else {"text": item} for item in listed[:MAX_PROPOSALS])
    proposals = [_proposal(item, categories) for item in items]
    return Answer(proposals, _texts(found.get("drop")), _line(found.get("summary")))


def _proposal(item: dict[str, Any], categories: Collection[str]) -> Proposal:
    return Proposal(
        _line(item.get("text")),
        _line(item.get("kind")).lower(),
        tuple(_texts(item.get("quotes"))[:MAX_QUOTES]),
        _line(item.get("replaces")) or None,
        item.get("everywhere") is True,
        item.get("sensitive") is True,
        tuple(name for name in categories if name in _texts(item.get("categories"))),
    )


def _texts(value: object) -> list[str]:
    return list(filter(None, map(_line, value if isinstance(value, list) else [value])))


def _line(value: object) -> str:
    return " ".join(value.split()) if isinstance(value, str) else ""
