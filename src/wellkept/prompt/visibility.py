"""The one filter on history that goes to a prompt or a model. It reads the mark that a message was stored with.

A person who lists or searches their own history is not bound by it.
"""

from collections.abc import Iterable
from enum import Enum

from wellkept.core.kinds import Mark
from wellkept.core.records import Message
from wellkept.core.results import Hit
from wellkept.marks.thread import shares_a_matter


class Use(Enum):
    """Why a message would be shown, with the marks that allow it."""

    UNASKED = frozenset({Mark.ORDINARY})  # a recap, a handoff
    NEEDED = frozenset({Mark.ORDINARY, Mark.UNREADABLE})  # an answer to a question or an error; distilling
    ASKED_ABOUT = frozenset({Mark.ORDINARY, Mark.UNREADABLE, Mark.SENSITIVE})  # the request names its very matter


_REASONS = {
    Mark.UNREADABLE: "it could not be read, so it is not volunteered",
    Mark.SENSITIVE: "it is sensitive, and the request does not plainly call for it",
    Mark.UNREAD: "it has yet to be read",
    Mark.RETRACTED: "what it stated was rejected, taken back or erased",
    Mark.WITHHELD: "it was off the record",
}


def may_show(message: Message, use: Use) -> bool:
    return message.mark in use.value or (message.is_file_passage and use is not Use.UNASKED)


def why_not(message: Message) -> str:
    return _REASONS[message.mark]


def for_an_agent(hits: Iterable[Hit], query: str) -> list[Hit]:
    """The hits of a search that a model asked for, or that an application will put into a prompt."""
    return [
        hit
        for hit in hits
        if isinstance(message := hit.record, Message)
        if may_show(message, Use.NEEDED) or (may_show(message, Use.ASKED_ABOUT) and shares_a_matter(query, hit.text))
    ]
