"""A judge that follows the script below, for tests of what happens after a judgement. Retraining cannot move it."""

import re
from datetime import datetime

from wellkept.core.kinds import Kind, Mark, MemoryType
from wellkept.models.encoder.judge import EncoderJudge
from wellkept.models.protocol import COMPATIBLE, SAME, Candidate, Comparison, Reading, Relation, Stance, SubjectMention

# A user's sentence is a statement, unless it is a question or one of these.
SMALL_TALK = ("Hello.", "See the attachment.", "An old remark about zebras.")
HEDGE = "I think |I guess |probably "
CHANGE = r"\b(now|moved)\b"
SENSITIVE = "allergic|diabetes"
PREFERENCE = "I (prefer|like) "
KINDS = {Kind.RULE: "must|Always|Never", Kind.DECISION: "decided", Kind.DEADLINE: r"\d{4}-\d\d-\d\d"}
PEOPLE = ("Kim",)
# Two statements that match the same line cannot both hold. The later replaces the earlier if it announces a change.
ONE_VALUE = (
    "I live in|I moved to",
    "My name is",
    "Client A (requires|now accepts)",
    "Commit messages are",
    "Invoices are due",
    "Kim (now )?works from",
    "API listens on",
    "default branch is",
    r"logo is \d+ pixels",
    "staging host is",
    "upload limit is",
)


class ScriptedJudge:
    screen = EncoderJudge().screen

    def read(self, utterances):
        return [_reading(utterance) for utterance in utterances]

    def appraise(self, utterances):
        return [_candidate(utterance.text, utterance) for utterance in utterances]

    def relate(self, pairs):
        return [_comparison(pair.earlier, pair.later) for pair in pairs]


def _reading(utterance):
    sentences = re.split(r"(?<=[.?!]) +", utterance.text.strip())
    found = [_candidate(one, utterance) for one in sentences if one and one not in SMALL_TALK and one[-1] != "?"]
    return Reading(found, Mark.SENSITIVE if any(candidate.sensitive for candidate in found) else Mark.ORDINARY)


def _candidate(text, utterance):
    kind = next((kind for kind, cue in KINDS.items() if re.search(cue, text)), Kind.FACT)
    day, is_hedged = re.search(KINDS[Kind.DEADLINE], text), re.search(HEDGE, text)
    fact_type = MemoryType.PREFERENCE if re.match(PREFERENCE, text) else MemoryType.SEMANTIC
    return Candidate(
        text=text,
        evidence=text,
        stance=Stance.HEDGED if is_hedged else Stance.ASSERTED,
        type=fact_type if kind is Kind.FACT else MemoryType.PROJECT,
        kind=kind,
        confidence=0.5 if is_hedged else 0.98,
        importance=0.55,
        sensitive=bool(re.search(SENSITIVE, text)),
        personal=bool(re.match(r"(I|My)\b", text)) and not is_hedged,
        deadline=day and datetime.fromisoformat(f"{day[0]}T23:59:59").replace(tzinfo=utterance.at.tzinfo),
        announces_change=bool(re.search(CHANGE, text)),
        subjects=tuple(SubjectMention("who", name) for name in PEOPLE if name in text),
    )


def _comparison(earlier, later):
    if _claim(earlier) == _claim(later):
        return SAME
    if not any(re.search(line, earlier) and re.search(line, later) for line in ONE_VALUE):
        return COMPATIBLE
    if re.search(CHANGE, later):
        return Comparison(Relation.REPLACES, "It says what has changed.")
    return Comparison(Relation.CLASHES, "The two cannot both hold.")


def _claim(text):
    return re.sub(f"{HEDGE}|now ", "", text).lower().rstrip(".")
