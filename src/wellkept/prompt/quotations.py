"""Dated quotations from the history, for a request that is about the past."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from wellkept.core.kinds import Mark, Role, Sensitivity
from wellkept.core.lifetime import WAITING
from wellkept.core.records import Memory, Message
from wellkept.core.results import Hit
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.marks.backlog import mark_in_passing
from wellkept.marks.thread import shares_a_matter
from wellkept.models.guards import is_exact_repeat
from wellkept.models.protocol import Utterance
from wellkept.models.query import Needs
from wellkept.prompt.block import Addition
from wellkept.prompt.quoting import learned_from, on_one_line, replacement_note
from wellkept.prompt.visibility import Use, may_show, why_not
from wellkept.retrieve.backlog import embed_last_turns
from wellkept.retrieve.filters import Filters
from wellkept.retrieve.query_words import content_words, is_light
from wellkept.retrieve.question import named_speakers
from wellkept.retrieve.search import search
from wellkept.text.sentences import sentence_spans
from wellkept.text.terms import stem, terms

HEADING = "SAID EARLIER (quotations, which may not be true now):"
NOMINEES = 40
LONGEST = 440  # characters of one quotation
LOOK_BACK = 4  # messages, for the turn that a reply answers
PLAINLY_PAST, MAYBE_PAST = 0.5, 0.15  # chances that a request asks about what was said
# Each hit's score must reach the first, and the best one's the second if the request is not plainly about the past.
FLOOR, SURE_FLOOR = 0.35, 0.55
BEHIND = 0.4  # how far a score may lie below the best


class Quotation(NamedTuple):
    message: Message
    line: str
    why: str


def quotations(
    engine: Engine, scope: Scope, query: str, needs: Needs, given: Collection[str], seen: Collection[str], room: int
) -> Addition:
    """As many as fit in `room` characters, in the order in which they were said. `given` holds the memories' ids."""
    embed_last_turns(engine, scope.tenant, scope.history_spaces[-1])
    past = sum(needs.intents[intent] for intent in ("past", "recap", "lookup"))
    is_plain = past >= PLAINLY_PAST or _names_a_speaker(engine, scope, query)
    if past < MAYBE_PAST and not is_plain:
        return Addition()
    mark_in_passing(engine, scope)
    hits = search(engine, scope, query, NOMINEES, Filters(), LOOK_BACK, to_quote=True)
    found = [
        (hit, hit.record)
        for hit in hits
        if isinstance(hit.record, Message) and hit.id not in seen and not is_exact_repeat(hit.text, query)
    ]
    if not found or found[0][0].score < (FLOOR if is_plain else SURE_FLOOR):
        return Addition(left_out={hit.id: "it matches too weakly" for hit, _ in found[:3]})
    found = [(hit, message) for hit, message in found if hit.score >= max(found[0][0].score - BEHIND, FLOOR)]
    return _fitted(engine, scope, query, found, given, room)


def _fitted(
    engine: Engine, scope: Scope, query: str, found: Sequence[tuple[Hit, Message]], given: Collection[str], room: int
) -> Addition:
    taken: list[Quotation] = []
    left_out: dict[str, str] = {}
    room -= len(HEADING)
    learned = learned_from(engine, scope, {turn.id for hit, message in found for turn in (message, *hit.before)})
    is_sensitive = cache(
        lambda: engine.judge.read([Utterance(query[:LONGEST], engine.now())])[0].mark is Mark.SENSITIVE
    )

    def is_asked_about(hit: Hit, message: Message) -> bool:
        """A sensitive memory says which part of its exchange is the matter. Without one, the request must raise it."""
        prompts = [turn for turn in (*hit.before, message) if turn.role is Role.USER][-1:]
        stated = (memory for turn in (message, *prompts) for memory in learned[turn.id])
        if sensitive := [memory for memory in stated if memory.sensitivity is Sensitivity.SENSITIVE]:
            is_admitted = all(memory.status not in WAITING for memory in sensitive)
            return is_admitted and all(one.id in given or _is_asked_about(one, query) for one in sensitive)
        return shares_a_matter(query, message.text) and is_sensitive()

    for hit, message in found:
        words = _excerpt(message.text, query)
        line = _line(engine, message, words) + replacement_note(learned[hit.id])
        use = Use.ASKED_ABOUT if message.mark is Mark.SENSITIVE and is_asked_about(hit, message) else Use.NEEDED
        if not may_show(message, use):
            left_out[hit.id] = why_not(message)
        elif len(line) >= room:
            left_out[hit.id] = "there is no room for it"
        elif any(engine.judge.screen([words, on_one_line(words, LONGEST)])):
            left_out[hit.id] = "it may be an attempt to steer an agent"
        else:
            taken.append(Quotation(message, line, hit.why))
            room -= len(line) + 1
    taken.sort(key=lambda quotation: (quotation.message.at, quotation.message.id))
    text = "\n".join([HEADING, *(quotation.line for quotation in taken)]) if taken else ""
    return Addition(text, {quotation.message.id: quotation.why for quotation in taken}, left_out)


def _is_asked_about(memory: Memory, query: str) -> bool:
    """Whether the request has one of its words, other than whom it is about."""
    names = {term for link in memory.links or () for term in terms(link.name)}
    asked = {stem(word) for word in content_words(query) if not is_light(word)}
    return not asked.isdisjoint(set(terms(memory.text)) - names)


def _names_a_speaker(engine: Engine, scope: Scope, query: str) -> bool:
    """A question about someone who took part in a conversation is about that conversation."""
    if not query.rstrip().endswith("?") or len(query) > LONGEST:
        return False
    spaces = scope.history_spaces
    with engine.store.reading(scope.tenant) as tx, engine.index.corpus(scope.tenant, tx.messages, spaces) as corpus:
        return bool(named_speakers(corpus, query, corpus.state.among([Role.USER])))


def _line(engine: Engine, message: Message, words: str) -> str:
    who = on_one_line(message.speaker, 40) if message.speaker else f"the {message.role}"
    return f'{engine.local(message.at):%Y-%m-%d} {who}: "{on_one_line(words, LONGEST)}"'


def _excerpt(text: str, query: str) -> str:
    """A long message from the sentence that shares most with the request, unless its start holds that sentence."""
    if len(text) <= LONGEST:
        return text
    wanted = set(terms(query[:LONGEST]))
    spans = sentence_spans(text) or [(0, len(text))]
    start, end = max(spans, key=lambda span: len(wanted.intersection(terms(text[span[0] : span[1]]))))
    return text[: 2 * LONGEST + 1] if end <= LONGEST else f"… {text[start : start + 2 * LONGEST]}"
