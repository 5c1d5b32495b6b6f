"""Find the statements in a user's words that might deserve to last."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from wellkept.core.kinds import Kind, MemoryType
from wellkept.core.statements import Candidate, Stance, Utterance

if TYPE_CHECKING:
    from wellkept.language.vectors import Embed

_LEAD = re.compile(r"^\s*(?:remember(?: that)?|note)[:,]?\s+", re.I)
_DURABLE = re.compile(r"\b(?:prefers?|requires?|always|never|must|we use|dislikes?|currently)\b", re.I)
_STANCES = {
    Stance.GUESSED: re.compile(r"^the user (?:probably|seems)", re.I),
    Stance.HEDGED: re.compile(r"^(?:I think|maybe)\b", re.I),
    Stance.PASSING: re.compile(r"\bcurrently working\b", re.I),
}


def detect(utterances: Sequence[Utterance], embed: Embed | None) -> list[list[Candidate]]:
    return [[appraise(each)] if _DURABLE.search(each.text) and "?" not in each.text else [] for each in utterances]


def appraise(utterance: Utterance) -> Candidate:
    text = _LEAD.sub("", utterance.text).strip()
    stance = next((stance for stance, cue in _STANCES.items() if cue.search(text)), Stance.ASSERTED)
    type_ = MemoryType.WORKING if stance is Stance.PASSING else MemoryType.SEMANTIC
    return Candidate(text, utterance.text, stance, type_, Kind.FACT, 0.9, 0.5)
