"""Whether a file is JSON, and whether one value or a value a line. The parsers decide, from the file's start."""

import io
import json
from contextlib import suppress
from itertools import islice

import ijson

START = 65536  # characters


def first_tokens(start: str) -> tuple[str, ...]:
    """The parser's first two events, such as `start_array` and `start_map`; fewer if it stops before them."""
    events = []
    with suppress(ijson.JSONError, UnicodeError):
        # A byte at a time, or a fault further on would hide them.
        for event, _ in islice(ijson.basic_parse(io.BytesIO(start.encode(errors="replace")), buf_size=1), 2):
            events.append(event)
    return tuple(events)


def is_json_lines(start: str, suffix: str) -> bool:
    """Whether the first value ends on its line. Files are often misnamed, so the name counts only if it is broken."""
    try:
        end = json.JSONDecoder(strict=False).raw_decode(start)[1]
    except (ValueError, RecursionError) as error:
        # A line that is cut off shows as a fault on the next, so only a later one proves a value of many lines.
        return getattr(error, "lineno", 1) <= 2 and suffix != ".json"
    return "\n" not in start[:end]
