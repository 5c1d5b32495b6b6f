"""Removes secrets from text."""

import json
import re
from typing import Any

from wellkept.core.config import ScrubSettings
from wellkept.safety.scrubbed import REDACTED, Scrubbed, _seal

_SECRET = re.compile(r"\b(?:sk-|ghp_|AIza)[\w-]{12,}|\b(?:token|api_key|password) ?[=:] ?[^\s\"]+")


class Scrubber:
    def __init__(self, settings: ScrubSettings = ScrubSettings()) -> None:  # noqa: B008
        self._settings = settings

    def scrub(self, text: str) -> Scrubbed:
        return _seal(*_SECRET.subn(REDACTED, text))

    def scrub_identifier(self, text: str) -> Scrubbed:
        return self.scrub(text)

    def scrub_json(self, value: Any) -> tuple[Any, int]:
        clean = self.scrub(json.dumps(value))
        return json.loads(clean), clean.redactions


def scrub(text: str) -> str:
    return str(Scrubber().scrub(text))


def is_only_secret(scrubbed: str) -> bool:
    return REDACTED in scrubbed and len(scrubbed.split()) < 6
