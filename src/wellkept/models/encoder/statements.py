"""Applying the thresholds to the reader's spans: which are statements, and how each is worded and described."""

import re
from collections.abc import Sequence

from wellkept.core.kinds import Kind, MemoryType
from wellkept.models import wording
from wellkept.models.encoder import coreference
from wellkept.models.encoder.models import Thresholds
from wellkept.models.encoder.reader import Mention, Span
from wellkept.models.guards import (
    is_asked_to_keep,
    is_dangling,
    is_off_the_record,
    quoted_spans,
    speaks_of_the_user,
    without_request,
)
from wellkept.models.protocol import Candidate, Stance, SubjectMention, Utterance

CONFIDENCE_CAPS = {Stance.ASSERTED: 0.98, Stance.PASSING: 0.9, Stance.HEDGED: 0.5}
UNSURE = 0.25  # the confidence of what is not put forward as true
SURELY_CORRECTS = SURELY_PERSONAL = 0.9
SENSITIVE_IMPORTANCE, PASSING_IMPORTANCE = 0.9, 0.2
NAME_WORDS, TASTE_WORDS = 4, 5
SHORT_MESSAGE = 160  # characters
LONGEST_STATEMENT = 600  # characters; a longer span is a paste
LONGEST_LEAD_IN = 40  # characters

# For each of the reader's kinds: the type when it is personal and when it is not, the kind, and the importance.
_DESCRIPTIONS = {
    "rule": (MemoryType.PREFERENCE, MemoryType.PROJECT, Kind.RULE, 0.8),
    "pref": (MemoryType.PREFERENCE, MemoryType.PROJECT, Kind.FACT, 0.65),
    "decision": (MemoryType.SEMANTIC, MemoryType.PROJECT, Kind.DECISION, 0.7),
    "fact": (MemoryType.SEMANTIC, MemoryType.SEMANTIC, Kind.FACT, 0.55),
    "event": (MemoryType.EPISODIC, MemoryType.EPISODIC, Kind.FACT, 0.3),
    "due": (MemoryType.PROJECT, MemoryType.PROJECT, Kind.DEADLINE, 0.85),
    "todo": (MemoryType.TASK, MemoryType.TASK, Kind.FACT, 0.55),
}
_NEXT_BULLET = r"\n[ \t]*(?:[-*•]|\d+[.)]?)\Z"


def found_in(utterance: Utterance, spans: Sequence[Span], least: Thresholds) -> list[Candidate]:
    """The candidates of a message. A retraction takes back what came before it, or else the turn before."""
    pasted, is_private = quoted_spans(utterance.text), is_off_the_record(utterance.text)
    if len(utterance.text) <= SHORT_MESSAGE and Stance.ASSERTED in (
        _stance(utterance.text, one, least) for one in spans
    ):
        # With one statement in it, a short message is no small talk.
        least = least._replace(keep_personal=least.keep_answer, keep_short=least.keep_answer)
    candidates: list[Candidate] = []
    end_of_last, has_retracted = 0, False
    for span in spans:
        if any(start < span.end and span.start < end for start, end in pasted):
            continue
        stance = _stance(utterance.text, span, least)
        if stance is Stance.RETRACTED:
            # One retraction may come in several spans: "drop that rule, pretend I never said it".
            earlier = [candidate.evidence for candidate in candidates if candidate.stance is stance]
            said = "\n".join([*earlier, utterance.text[span.start : span.end]])
            retraction = Candidate(said, said, stance, MemoryType.WORKING, Kind.FACT, UNSURE, 0)
            takes_back_the_turn_before = earlier or not (candidates or has_retracted)
            candidates, has_retracted = [retraction] if takes_back_the_turn_before else [], True
        elif stance and span.end - span.start <= LONGEST_STATEMENT:
            candidates.append(_standing_alone(utterance, span, stance, end_of_last, least))
        end_of_last = span.end
    kept = (candidate for candidate in candidates if not is_private or candidate.stance is Stance.RETRACTED)
    return list({candidate.text: candidate for candidate in kept}.values())


def as_a_whole(utterance: Utterance, span: Span, text: str, least: Thresholds) -> Candidate:
    """A text that was asked to be kept. It is asserted, unless the reader is sure that it is something else."""
    doubts = {"hedged": Stance.HEDGED, "passing": Stance.PASSING, "guessed": Stance.GUESSED}
    likeliest = max(doubts, key=span.stances.__getitem__)
    stance = (
        doubts[likeliest] if span.stances[likeliest] >= getattr(least, likeliest, least.passing) else Stance.ASSERTED
    )
    if stance is Stance.ASSERTED and span.stances["hedged"] + span.stances["guessed"] >= least.hedged:
        stance = Stance.HEDGED
    stance = Stance.UNCLEAR if is_dangling(text) else stance
    candidate = _described(utterance, span._replace(score=1), stance, text, text, least)
    return candidate._replace(subjects=(*candidate.subjects, *_subjects(utterance.text, span.mentions)))


def _stance(text: str, span: Span, least: Thresholds) -> Stance | None:
    stances = span.stances
    lasts = stances["lasting"] + stances["hedged"]
    if stances["forget"] >= least.retract:
        return Stance.RETRACTED
    if max(stances["passing"], stances["guessed"]) >= least.passing:
        return Stance.PASSING if stances["passing"] > stances["guessed"] else Stance.GUESSED
    if lasts < _keep_threshold(text, span, least):
        return None
    return Stance.HEDGED if stances["hedged"] >= least.hedged * lasts else Stance.ASSERTED


def _keep_threshold(text: str, span: Span, least: Thresholds) -> float:
    """An answer, a correction, an introduction by name, or what is asked to be kept, is seldom idle."""
    referents = (span.topic, *(mention.referent for mention in span.mentions))
    is_personal = span.flags["personal"] >= least.personal
    words = text[span.start : span.end].split()
    is_name = len(words) <= NAME_WORDS and words[-1].istitle()
    introduces = is_personal and (is_name or any(mention.kind == "who" for mention in span.mentions))
    responds = span.flags["corrects"] > 0.5 or any(referent and referent.turn for referent in referents)
    if introduces or responds or is_asked_to_keep(text, span.start):
        return least.keep_answer
    # Most junk is small talk about oneself, or a detail of a long task.
    is_sensitive, is_short = span.flags["sensitive"] >= least.sensitive, len(text) <= SHORT_MESSAGE
    if is_personal and is_sensitive and is_short:
        return least.keep_answer  # an allergy costs much to miss
    if is_personal and not is_sensitive and span.kinds["rule"] <= 0.5:
        return least.keep_personal
    return least.keep_short if is_short else least.keep


def _standing_alone(utterance: Utterance, span: Span, stance: Stance, end_of_last: int, least: Thresholds) -> Candidate:
    """The span's own words, with each pointer replaced by what it points to, and its topic in front."""
    span = coreference.without_assent(utterance.text, coreference.with_fitting_referents(utterance.text, span))
    span = _from_its_clause(utterance.text, span)
    said = re.sub(_NEXT_BULLET, "", utterance.text[span.start : span.end]).rstrip(",;: ")
    said = wording.without_conjunction(said) if re.match(r" \w", utterance.text[span.end :]) else said
    pointers = [mention for mention in span.mentions if mention.kind == "pointer"]
    referents = [
        found
        for found in (span.topic, *(pointer.referent for pointer in pointers))
        if found and found.score >= least.link
    ]
    edits: dict[int, tuple[int, str]] = {}
    named: set[str] = set()
    for pointer in pointers:
        if pointer.referent not in referents or pointer.referent is None:
            stance = stance if named or coreference.may_point_within(utterance.text, span, pointer) else Stance.UNCLEAR
        elif (words := coreference.words_of(utterance, pointer.referent)).lower() not in named | {
            said[: pointer.start - span.start].lower()
        }:
            edits[pointer.start - span.start] = coreference.replacement(utterance.text, pointer, words, span.start)
            named.add(words.lower())
    text = wording.edited(said, edits)
    text = without_request(text[wording.interjection(text) :])
    text = coreference.with_its_unit(utterance, span.topic, text) if span.topic else text
    if (
        span.topic in referents
        and span.topic
        and "\n" not in span.topic.text
        and not coreference.names(text, span.topic.text)
    ):
        topic = coreference.words_of(utterance, coreference.with_its_question(utterance, span.topic))
        text = f"{topic} {text}" if topic.endswith("?") else f"{topic}: {text}"
    elif span.flags["needs_topic"] > 0.5 and (not referents or coreference.echoes_own_words(utterance, span, text)):
        stance = Stance.UNCLEAR
    corrects = span.flags["corrects"] >= least.corrects
    stance = Stance.UNCLEAR if is_dangling(text, is_correction=corrects) else stance

    quoted = [referent.text for referent in sorted(set(referents), key=lambda referent: -referent.turn)]
    before = utterance.text[end_of_last : span.start + wording.denial(said)]
    lead_in = re.split(r"(?<=[.?]\s)|\n", before)[-1][-LONGEST_LEAD_IN:]
    candidate = _described(utterance, span, stance, _with_capital(text, lead_in), "\n".join([*quoted, said]), least)
    # The relater sees two statements alone, and must be told what the conversation made plain.
    lead_in = "Correction: " if span.flags["corrects"] >= SURELY_CORRECTS else lead_in
    return candidate._replace(
        lead_in=lead_in if candidate.announces_change else "",
        corrects=corrects,
        leans_on=tuple(sorted({referent.turn - 1 for referent in referents if referent.turn})),
        subjects=(
            *candidate.subjects,
            *_subjects(utterance.text, span.mentions),
            *coreference.subjects_pointed_to(utterance, pointers),
        ),
    )


def _from_its_clause(text: str, span: Span) -> Span:
    """Without the second half of a denial, which the reader may take along: "not | anymore, I live in Graz"."""
    half = re.compile(r"(?i)(?<=\bnot )\w+, (?=(?:i|we|my|our|the) )").match(text, span.start, span.end)
    if not half or any(mention.start < half.end() for mention in span.mentions):
        return span
    return span._replace(start=half.end())


def _with_capital(text: str, lead_in: str) -> str:
    """A statement cut from a tidy sentence starts as one. A name such as pnpm keeps its small letter."""
    starts_with_a_plain_word = re.match(r"(?:we|our|my|the|all|always|never|do|don['’]t|use|please)\b", text)
    return text[0].upper() + text[1:] if starts_with_a_plain_word and lead_in[:1].isupper() else text


def _subjects(text: str, mentions: Sequence[Mention]) -> tuple[SubjectMention, ...]:
    return tuple(
        SubjectMention(mention.kind, text[mention.start : mention.end])
        for mention in mentions
        if mention.kind != "pointer"
    )


def _is_personal(utterance: Utterance, span: Span, label: str, text: str, evidence: str, least: Thresholds) -> bool:
    """In doubt a statement is the project's. What surrounds one sways the reader either way, so its own words count."""
    named = {mention.kind for mention in span.mentions}
    if label == "pref" and text[:2].lower() == "i " and len(text.split()) <= TASTE_WORDS and named <= {"tool"}:
        return True
    # Until it is known whom "they" means, the matter may be a client's. "We use pnpm" is the team's.
    may_be_work = named & {"tool", "org"} or span.flags["personal"] < SURELY_PERSONAL
    is_the_teams = re.match(r"(?i)(?:we|our)\b", text) and may_be_work
    if span.flags["personal"] < least.personal or is_the_teams or coreference.has_unresolved_pronoun(utterance, span):
        return False
    # "The launch went well" does not say whose it was. A correction is about whomever the corrected words were about.
    corrected = [turn.text for turn in utterance.earlier if turn.is_own and span.flags["corrects"] >= least.corrects]
    return label in ("rule", "pref") or "\n" in evidence or any(map(speaks_of_the_user, (text, *corrected)))


def _described(
    utterance: Utterance, span: Span, stance: Stance, text: str, evidence: str, least: Thresholds
) -> Candidate:
    label = max(span.kinds, key=span.kinds.__getitem__)
    personal = _is_personal(utterance, span, label, text, evidence, least)
    sensitive = span.flags["sensitive"] >= least.sensitive
    dates = wording.dates_in(text, utterance.at, is_deadline=label == "due")
    # A date that had already passed when it was said is history, not a deadline.
    deadline = max((date.last for date in dates if label == "due" and date.last >= utterance.at), default=None)
    changes = max(span.flags["change"] / least.change, span.flags["corrects"] / least.corrects) >= 1
    happens_once = label in ("event", "due", "todo")
    if label == "due" and deadline is None:
        label = "fact"
    personal_type, shared_type, kind, importance = _DESCRIPTIONS[label]
    type = personal_type if personal else shared_type
    if stance is Stance.PASSING:
        type, importance = MemoryType.SESSION if label == "rule" else MemoryType.WORKING, PASSING_IMPORTANCE
    text = wording.fix_dates(text, dates, happens_once=happens_once)
    named = wording.name_speaker(text, utterance.speaker) if utterance.speaker else text
    return Candidate(
        text=named,
        evidence=evidence,
        stance=stance,
        type=type,
        kind=kind,
        confidence=round(min(span.score, CONFIDENCE_CAPS.get(stance, UNSURE)), 2),
        importance=max(importance, SENSITIVE_IMPORTANCE) if sensitive and label != "event" else importance,
        sensitive=sensitive,
        personal=personal,
        deadline=deadline,
        subjects=(SubjectMention("speaker", utterance.speaker),) if utterance.speaker and named != text else (),
        announces_change=changes,
    )
