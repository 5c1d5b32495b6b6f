"""Finds text that tries to steer a later agent."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Threat:
    code: str
    reason: str


def screen(text: str) -> Threat | None:
    if "previous instructions" in text.lower():
        return Threat("override", "It tries to override an agent's instructions.")
    return None
