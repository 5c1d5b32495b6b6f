"""Opaque identifiers."""

import hashlib
import hmac
import os
import threading
import time
from datetime import datetime

from wellkept.core.forking import after_fork
from wellkept.core.time import from_micros

_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
_lock = threading.Lock()
_last_tick = 0


def new_id(prefix: str) -> str:
    """An id that sorts after every one made before it in this process."""
    global _last_tick
    with _lock:
        tick = _last_tick = max(_last_tick + 1, time.time_ns() // 1000)
    return from_number(prefix, tick << 23 | int.from_bytes(os.urandom(3)) >> 1)


def from_number(prefix: str, number: int) -> str:
    return prefix + "".join(_DIGITS[number >> shift & 31] for shift in range(70, -1, -5))


def as_number(id: str) -> int:
    """The 75 bits that follow an id's prefix."""
    return sum(max(_DIGITS.find(digit), 0) << 5 * position for position, digit in enumerate(reversed(id[1:16])))


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


after_fork(_renew_lock)


def made_at(id: str) -> datetime:
    """The system's time when `new_id` made it."""
    return from_micros(as_number(id) >> 23)


def digest(*parts: str) -> str:
    """A stable id for a tuple of names, which does not spell them."""
    return hashlib.sha256(ascii(tuple(map(str, parts))).encode()).hexdigest()[:24]


def keyed_digest(key: str, *parts: str) -> str:
    """Like `digest`, but a guess at the parts cannot be checked without the key."""
    return hmac.digest(key.encode(), ascii(tuple(map(str, parts))).encode(), "sha256").hex()[:32]
