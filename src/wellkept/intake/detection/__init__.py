"""Find the statements in a user's words that might deserve to last.

`message` keeps the user's own sentences, `grammar` reads each clause, `judging` weighs it with the
classifier and the rules of `stance`, and `candidates` words and describes what is left.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from wellkept.core.statements import Candidate, Utterance
from wellkept.intake.detection.explicit import appraise

if TYPE_CHECKING:
    from wellkept.language.vectors import Embed

__all__ = ["appraise", "detect"]


def detect(utterances: Sequence[Utterance], embed: Embed | None = None) -> list[list[Candidate]]:
    """The lasting, hedged, guessed or passing statements in each message; usually none."""
    from wellkept.intake.detection.spotting import candidates_in

    return [candidates_in(utterance) for utterance in utterances]
