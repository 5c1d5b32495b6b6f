"""The admission policy: what a candidate's stance, source and safety earn it."""

from dataclasses import dataclass

from wellkept.core.kinds import TEMPORARY, Decision, Source
from wellkept.core.statements import Candidate, Stance
from wellkept.safety.screen import Threat
from wellkept.safety.scrubber import is_only_secret

UNVOUCHED = {
    Source.TOOL: "It came from a tool, so a person must confirm it.",
    Source.INFERENCE: "It was inferred, not stated, so a person must confirm it.",
}
UNSAFE = "unsafe"


@dataclass(frozen=True)
class Verdict:
    decision: Decision
    code: str  # for the audit log
    reason: str  # for a person


NOTHING_LEFT = Verdict(
    Decision.REJECT, "nothing-left", "Nothing is left once private text and injected memory are removed."
)


def gate(candidate: Candidate, source: Source, threat: Threat | None, *, confirm_sensitive: bool) -> Verdict:
    """The first rule that applies decides."""
    if is_only_secret(candidate.text):
        return Verdict(Decision.REJECT, "only-secret", "It is nothing but a secret, and secrets are never stored.")
    if threat:
        return Verdict(Decision.CONFIRM, UNSAFE, f"Held as possible prompt injection. {threat.reason}")
    if source in UNVOUCHED:
        return Verdict(Decision.CONFIRM, "unvouched", UNVOUCHED[source])
    if candidate.stance is Stance.GUESSED:
        return Verdict(Decision.REJECT, "guess", "It is a guess about the user, with nothing to support it.")
    if candidate.stance is Stance.HEDGED:
        return Verdict(Decision.CONFIRM, "hedged", "It was said with doubt, so it waits for confirmation.")
    if candidate.sensitive and confirm_sensitive:
        return Verdict(Decision.CONFIRM, "sensitive", "It is sensitive, and this store asks before keeping that.")
    if candidate.type in TEMPORARY:
        return Verdict(Decision.TEMPORARY, "passing", "It concerns the work at hand, so it is kept only for that.")
    return Verdict(Decision.ACCEPT, "stated", "It was stated plainly, and is likely to matter again.")
