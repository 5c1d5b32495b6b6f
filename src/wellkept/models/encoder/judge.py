"""The trained models behind the judge's protocol. Nothing is imported or loaded until it is needed."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from wellkept.core.kinds import Kind, Mark, MemoryType
from wellkept.models import guards
from wellkept.models.loading import judges_tokenizer, load_in_background
from wellkept.models.protocol import COMPATIBLE, SAME, Candidate, Comparison, Pair, Reading, Stance, Threat, Utterance
from wellkept.text.language import is_foreign

WEIGHTS = Path(__file__).with_name("weights")
APPRAISED = 1000  # characters of a text that is asked to be kept, from which it is described
MAX_CHARS_FOR_STANCE = 300  # characters; in a longer note, one doubtful or passing remark does not colour the whole


class EncoderJudge:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._weights = weights

    def read(self, utterances: Sequence[Utterance]) -> list[Reading]:
        _prepare(self._weights)
        from wellkept.models.encoder import coreference, models, reader, statements

        least = models.thresholds(self._weights)
        readable = [_as_readable(utterance) for utterance in utterances]
        scored = reader.score_messages(models.model(self._weights, "reader"), readable)
        readings = []
        for utterance, shown, scores in zip(utterances, readable, scored, strict=True):
            candidates = (
                statements.found_in(shown, coreference.with_own_antecedents(shown.text, scores), least)
                if scores
                else []
            )
            readings.append(Reading(candidates, _mark(utterance.text, candidates)))
        return readings

    def appraise(self, utterances: Sequence[Utterance]) -> list[Candidate]:
        _prepare(self._weights)
        from wellkept.models.encoder import models, reader, statements

        least = models.thresholds(self._weights)
        openings = [_as_readable(utterance._replace(text=utterance.text[:APPRAISED])) for utterance in utterances]
        scored = reader.score_messages(models.model(self._weights, "reader"), openings, skip_pastes=False)
        candidates = []
        for utterance, scores in zip(utterances, scored, strict=True):
            text = guards.without_request(utterance.text.strip())
            if scores is None:
                candidate = Candidate(text, text, Stance.ASSERTED, MemoryType.SEMANTIC, Kind.FACT, 0.98, 0.55)
            else:
                span = scores.whole()
                if len(text) > MAX_CHARS_FOR_STANCE:
                    span = span._replace(stances=dict.fromkeys(span.stances, 0.0))
                candidate = statements.as_a_whole(utterance, span, text, least)
            candidates.append(candidate._replace(evidence=utterance.text.strip()))
        return candidates

    def relate(self, pairs: Sequence[Pair]) -> list[Comparison]:
        certain = {pair: _by_guards(pair) for pair in pairs}
        judged = {pair: comparison for pair, comparison in certain.items() if comparison}
        if open_pairs := [pair for pair in certain if pair not in judged]:
            _prepare(self._weights)
            from wellkept.models.encoder import models, relater

            least = models.thresholds(self._weights)
            scored = zip(
                open_pairs, relater.score_pairs(models.model(self._weights, "relater"), open_pairs), strict=True
            )
            judged |= {pair: relater.comparison_of(pair, scores, least) for pair, scores in scored}
        return [judged[pair] for pair in pairs]

    def screen(self, texts: Sequence[str]) -> list[Threat | None]:
        from wellkept.models.screen.scan import screen

        return [screen(text) for text in texts]


@cache
def _prepare(weights: Path) -> None:
    """Compile the tokenizer while the runtime is imported."""
    tokenizer = load_in_background(lambda: judges_tokenizer(weights))
    import wellkept.models.encoder.models  # noqa: F401

    tokenizer()


def _mark(text: str, candidates: Sequence[Candidate]) -> Mark:
    if guards.is_off_the_record(text):
        return Mark.WITHHELD
    if is_foreign(text):
        return Mark.UNREADABLE
    return Mark.SENSITIVE if any(candidate.sensitive for candidate in candidates) else Mark.ORDINARY


def _as_readable(utterance: Utterance) -> Utterance:
    """Without what the reader cannot read or must not draw on: other languages, and turns that were off the record."""
    earlier = [turn._replace(text="") if guards.is_off_the_record(turn.text) else turn for turn in utterance.earlier]
    return utterance._replace(text="" if is_foreign(utterance.text) else utterance.text, earlier=tuple(earlier))


def _by_guards(pair: Pair) -> Comparison | None:
    if guards.is_exact_repeat(pair.earlier, pair.later):
        return SAME
    if pair.settles_doubt and guards.is_said_within(pair.later, pair.earlier):
        return SAME
    return COMPATIBLE if is_foreign(pair.earlier) or is_foreign(pair.later) else None
