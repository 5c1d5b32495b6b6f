"""Asking a language model, and finding the JSON in what it writes."""

import json
from collections.abc import Iterator
from typing import Any

from wellkept.core.errors import Unavailable
from wellkept.core.options import LanguageModel

LONGEST_ANSWER = 100_000  # characters
MAX_ATTEMPTS = 200  # to read an object, so that a flood of braces is given up quickly


def ask(model: LanguageModel, messages: list[dict[str, str]]) -> str:
    """What a caller's function raises comes out as `Unavailable`, less its message, which may hold a key."""
    try:
        answer = model(messages)
    except Unavailable:
        raise
    except Exception as error:
        raise Unavailable(f"The language model's function raised {type(error).__name__}.") from error
    if not isinstance(answer, str):
        raise Unavailable(f"The language model's function returned {type(answer).__name__}, not text.")
    return answer[-LONGEST_ANSWER:]


def object_in(answer: str, key: str) -> dict[str, Any]:
    """The first object with that key. Small models wrap theirs in prose, and some think aloud first, with drafts."""
    thought_ends = answer.rfind("</think>")  # some chat templates hold the opening tag
    if thought_ends < 0 and answer.lstrip().startswith("<think>"):
        return {}
    return next((found for found, end in _objects(answer) if end > thought_ends and key in found), {})


def _objects(text: str) -> Iterator[tuple[dict[str, Any], int]]:
    """Each outermost JSON object in the text, and where it ends."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for _ in range(MAX_ATTEMPTS):
        if (start := text.find("{", end)) < 0:
            return
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            yield found, end
