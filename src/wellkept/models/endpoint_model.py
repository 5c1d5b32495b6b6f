"""Vectors from an OpenAI-compatible endpoint."""

import time
from collections.abc import Sequence

import numpy as np

from wellkept.core.config import EmbedderSettings
from wellkept.core.errors import Unavailable
from wellkept.models.endpoint import SHORT_WAIT, Endpoint, Refused
from wellkept.models.vectors import Floats

BATCH = 64
TIMEOUT = 60.0
HURRIED_SECONDS = 0.3  # for all of a hook's requests together
BETWEEN_HOOKS = 1.0  # seconds without a request, after which the next is another hook's
LONG_WAIT = 120.0  # seconds of `Retry-After` that a patient call sits out
LONGEST_TEXT = 6000  # characters; within the context of common embedding models
_MAY_BLAME_THE_INPUT = (400, 413, 422, 500)  # llama.cpp answers 500 to a text over its batch size

Vector = list[float]


class EndpointModel:
    def __init__(self, settings: EmbedderSettings, *, hurried: bool) -> None:
        self._model = settings.model
        self._endpoint = Endpoint(f"{settings.url.rstrip('/')}/embeddings", settings.api_key_env)
        self._hurried = hurried
        self._seconds_spent = self._last_ended = 0.0

    def __call__(self, texts: Sequence[str], *, patient: bool = False) -> Floats:
        inputs = [text[:LONGEST_TEXT] or " " for text in texts]
        wait = 0 if self._hurried else LONG_WAIT if patient else SHORT_WAIT
        try:
            rows = [row for at in range(0, len(inputs), BATCH) for row in self._batch(inputs[at : at + BATCH], wait)]
            vectors = np.array(rows, dtype=np.float32).reshape(len(texts), -1)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise Unavailable("The endpoint's answer does not hold one embedding a text.") from None
        unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return unit

    def _batch(self, texts: Sequence[str], wait: float) -> list[Vector]:
        """A server refuses a whole batch for one text, and does not say which."""
        try:
            return self._ask(texts, wait)
        except Refused as refusal:
            if refusal.status not in _MAY_BLAME_THE_INPUT:
                raise
        self._ask(["test"], wait)  # if this fails too, no text was to blame
        return [self._as_much_as_fits(text, wait) for text in texts]

    def _as_much_as_fits(self, text: str, wait: float) -> Vector:
        while True:
            try:
                return self._ask([text], wait)[0]
            except Refused as refusal:
                if refusal.status not in _MAY_BLAME_THE_INPUT or len(text) == 1:
                    raise
                text = text[: len(text) * 2 // 3]

    def _ask(self, texts: Sequence[str], wait: float) -> list[Vector]:
        if time.monotonic() - self._last_ended > BETWEEN_HOOKS:
            self._seconds_spent = 0.0
        timeout = HURRIED_SECONDS - self._seconds_spent if self._hurried else TIMEOUT
        if timeout <= 0:
            raise Unavailable("The endpoint took too long.")
        started = time.monotonic()
        try:
            reply = self._endpoint.post({"model": self._model, "input": texts}, timeout=timeout, longest_wait=wait)
        finally:
            self._last_ended = time.monotonic()
            self._seconds_spent += self._last_ended - started
        items = sorted(reply["data"], key=lambda item: item.get("index") or 0)  # Gemini leaves out an index of 0
        return [item["embedding"] for item, _ in zip(items, texts, strict=True)]
