"""Loading a model's parts side by side. Most of that work happens outside Python's lock.

This imports no NumPy, so a tokenizer can be compiled during that import, which takes as long.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

Loaded = TypeVar("Loaded")


def load_in_background(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """Load beside the caller's own work. If that fails, waiting for it loads again, so the caller sees the error."""
    loaded = []

    def attempt() -> None:
        with suppress(Exception):
            loaded.append(load())

    def wait() -> Loaded:
        if thread.is_alive():
            thread.join()
        return loaded.pop() if loaded else load()

    thread = threading.Thread(target=attempt)
    with suppress(RuntimeError):  # no thread can start while Python shuts down
        thread.start()
    return wait


def embedders_tokenizer(file: Path, most_tokens: int) -> CompiledTokenizer:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=most_tokens)
    return tokenizer.compile()


@cache
def judges_tokenizer(folder: Path) -> CompiledTokenizer:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
