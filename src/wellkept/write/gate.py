"""The admission policy: what a statement's stance, source and safety earn it."""

from typing import NamedTuple

from wellkept.core import limits
from wellkept.core.kinds import TEMPORARY, Decision, MemoryScope, Sensitivity, Source
from wellkept.core.records import Memory
from wellkept.models.protocol import Stance, Threat
from wellkept.secrets.scrubber import is_only_secret

UNVOUCHED = {
    Source.TOOL: "It came from a tool, so a person must confirm it.",
    Source.INFERENCE: "It was inferred, not stated, so a person must confirm it.",
}
UNSAFE, CONFIDED = "unsafe", "confided"


class Verdict(NamedTuple):
    decision: Decision
    code: str  # for the audit log
    reason: str  # for a person


NOTHING_LEFT = Verdict(
    Decision.REJECT, "nothing-left", "Nothing is left once private text and injected memory are removed."
)
ONLY_SECRET = Verdict(Decision.REJECT, "only-secret", "It is nothing but a secret, and secrets are never stored.")
READ_ONLY = Verdict(Decision.REJECT, "read-only", "It belongs to a project that you may only read.")
UNCLEAR = Verdict(
    Decision.REJECT, "unclear", "It is not clear what or whom that refers to, so it was not kept. Say it in full."
)
RETRACTION = Verdict(Decision.REJECT, "retracted", "It takes back what was said before.")
ENDING = Verdict(Decision.REJECT, "ending", "It may end a task or a deadline.")
OVER_LIMIT = Verdict(Decision.REJECT, "over-limit", limits.OVER_STATEMENTS)


def gate(memory: Memory, stance: Stance, threat: Threat | None, *, was_asked: bool, confirm_sensitive: bool) -> Verdict:
    """Decide on a memory that has yet to be stored. The first rule that applies decides.

    `was_asked` says that a caller asked outright to have it kept, so that it is not dropped lightly.
    """
    if memory.scope is MemoryScope.TENANT:  # nobody reviews the tenant's facts, so none can wait
        if threat:
            return Verdict(Decision.REJECT, UNSAFE, threat.reason)
        return Verdict(Decision.ACCEPT, "tenant-fact", "It is one of the tenant's facts.")
    if stance is Stance.RETRACTED:
        return RETRACTION
    if stance is Stance.FINISHED:
        return NOTHING_LEFT if threat else ENDING
    if stance is Stance.UNCLEAR and not was_asked:
        return UNCLEAR
    if is_only_secret(memory.text):
        return ONLY_SECRET
    if threat:
        return Verdict(Decision.CONFIRM, UNSAFE, f"Held as possible prompt injection. {threat.reason}")
    if memory.source in UNVOUCHED:
        return Verdict(Decision.CONFIRM, "unvouched", UNVOUCHED[memory.source])
    if stance is Stance.GUESSED:
        return Verdict(Decision.REJECT, "guess", "It is a guess about the user, with nothing to support it.")
    if stance is Stance.UNCLEAR:
        return Verdict(Decision.CONFIRM, UNCLEAR.code, "It does not say whom it is about, so it waits for correction.")
    if stance is Stance.CONFIDED:
        return Verdict(Decision.CONFIRM, CONFIDED, "It follows something off the record, so it waits for confirmation.")
    if stance is Stance.HEDGED:
        return Verdict(Decision.CONFIRM, "hedged", "It was said with doubt, so it waits for confirmation.")
    if memory.sensitivity is Sensitivity.SENSITIVE and confirm_sensitive:
        return Verdict(Decision.CONFIRM, "sensitive", "It is sensitive, and this store asks before keeping that.")
    if memory.type in TEMPORARY:
        return Verdict(Decision.TEMPORARY, "passing", "It concerns the work at hand, so it is kept only for that.")
    return Verdict(Decision.ACCEPT, "stated", "It was stated plainly, and is likely to matter again.")
