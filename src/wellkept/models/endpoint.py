"""Talking to an OpenAI-compatible endpoint. It is sent only scrubbed text."""

import http.client
import json
import os
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import Future
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from wellkept.core.errors import Unavailable

LARGEST_REPLY = 64 * 1024 * 1024
PAUSE = 30.0  # seconds without asking after a time-out, so that an outage costs one and not one a message
LONGEST_PAUSE = 3600.0
SHORT_WAIT = 5.0  # seconds of `Retry-After` that an ordinary call sits out
MAX_TRIES = 4


class Refused(Unavailable):
    """The endpoint answered with an error."""

    def __init__(self, status: int, retry_after: float | None) -> None:
        super().__init__(f"The endpoint answered {status}.")
        self.status = status
        self.retry_after = retry_after  # seconds


class Endpoint:
    """Errors name neither the URL, which may hold a key, nor the reply, which may echo one."""

    def __init__(self, url: str, key_variable: str, key: str = "") -> None:
        self._url = url
        self._key_variable = key_variable
        self._key = key  # in place of the variable's
        self._paused_until = 0.0

    @property
    def is_paused(self) -> bool:
        return time.monotonic() < self._paused_until

    def pause(self, seconds: float = PAUSE) -> None:
        self._paused_until = time.monotonic() + min(seconds, LONGEST_PAUSE)

    def post(self, body: object, *, timeout: float, longest_wait: float = SHORT_WAIT) -> Any:
        """The JSON reply. Nothing is sent before `Retry-After` has passed: the call waits for that, or fails."""
        for _ in range(MAX_TRIES):
            wait = max(self._paused_until - time.monotonic(), 0)
            if wait > longest_wait:
                break
            time.sleep(wait)
            longest_wait -= wait
            try:
                return self._post_within(body, timeout)
            except Refused as refusal:
                if refusal.retry_after is None:
                    raise
                self.pause(refusal.retry_after)
        raise Unavailable("The endpoint is busy, and is left alone for a while.")

    def _post_within(self, body: object, timeout: float) -> Any:
        """A socket's time-out covers neither the name's look-up nor a reply that trickles in, so a thread sends it."""
        reply: Future[Any] = Future()

        def send() -> None:
            try:
                reply.set_result(self._post(body, timeout))
            except BaseException as error:  # the waiting thread raises it
                reply.set_exception(error)

        threading.Thread(target=send, daemon=True).start()
        try:
            return reply.result(timeout)
        except TimeoutError:
            self.pause()
            raise Unavailable("The endpoint took too long.") from None

    def _post(self, body: object, timeout: float) -> Any:
        if not self._url.startswith(("http://", "https://")):
            raise Unavailable("The endpoint's url must begin with http:// or https://.")
        headers = {"Content-Type": "application/json"}
        if key := (self._key or os.environ.get(self._key_variable, "")).strip():
            headers["Authorization"] = f"Bearer {key}"
        try:
            request = urllib.request.Request(self._url, json.dumps(body).encode(), headers)
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=timeout + 1) as reply:
                return json.loads(reply.read(LARGEST_REPLY))
        except urllib.error.HTTPError as error:
            error.close()
            asks_to_wait = error.code == 429 or error.code > 500
            raise Refused(error.code, _seconds(error.headers["Retry-After"]) if asks_to_wait else None) from None
        except (OSError, http.client.HTTPException):
            raise Unavailable("The endpoint cannot be reached.") from None
        except (ValueError, RecursionError):
            raise Unavailable("The endpoint's answer is not JSON.") from None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the key to wherever it points."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


def _seconds(retry_after: str | None) -> float | None:
    """The header holds a number of seconds, or a date."""
    text = (retry_after or "").strip()
    try:
        if text.replace(".", "", 1).isdecimal():
            return float(text)
        return max(mktime_tz(date) - time.time(), 0) if (date := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None
