"""Find the statements in a user's words that might deserve to last."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from wellkept.core.statements import Candidate, Utterance
from wellkept.intake.detection.explicit import appraise

if TYPE_CHECKING:
    from wellkept.language.vectors import Embed

_LEAD = re.compile(r"^\s*(?:remember(?: that)?|note)[:,]?\s+", re.I)
_DURABLE = re.compile(r"\b(?:prefers?|requires?|always|never|must|we use|dislikes?|currently)\b", re.I)


def detect(utterances: Sequence[Utterance], embed: Embed | None) -> list[list[Candidate]]:
    return [
        [appraise(each)] if _DURABLE.search(each.text) and "?" not in each.text else [] for each in utterances
    ]


__all__ = ["appraise", "detect"]
