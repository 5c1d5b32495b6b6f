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
        from wellkept.models.encoder import models, reader, statements

        thresholds = models.thresholds(self._weights)
        readable = [_as_readable(utterance) for utterance in utterances]
        scored = reader.score_messages(models.model(self._weights, "reader"), readable)
        return [
            self._placed_alone(utterance, statements.reading_of(utterance, scores, thresholds))
            if scores
            else Reading([], Mark.ORDINARY if shown.text == utterance.text else Mark.UNREADABLE)
            for utterance, shown, scores in zip(utterances, readable, scored, strict=True)
        ]

    def _placed_alone(self, utterance: Utterance, reading: Reading) -> Reading:
        """Whether one of several statements is personal is read from its own words, since its neighbours sway that."""
        plain = [one for one in reading.candidates if one.stance is Stance.ASSERTED and one.text == one.evidence]
        if not plain or len(reading.candidates) < 2:
            return reading
        alone = self.appraise([Utterance(one.text, utterance.at, utterance.speaker) for one in plain])
        changed = {
            one: one._replace(personal=other.personal, type=other.type, subjects=other.subjects)
            for one, other in zip(plain, alone, strict=True)
            if other.stance is one.stance and other.personal != one.personal
        }
        return reading._replace(candidates=[changed.get(one, one) for one in reading.candidates])

    def appraise(self, utterances: Sequence[Utterance]) -> list[Candidate]:
        _prepare(self._weights)
        from wellkept.models.encoder import models, reader, statements

        thresholds = models.thresholds(self._weights)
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
                candidate = statements.as_a_whole(utterance, span, text, thresholds)
            candidates.append(candidate._replace(evidence=utterance.text.strip()))
        return candidates

    def relate(self, pairs: Sequence[Pair]) -> list[Comparison]:
        certain = {pair: _by_guards(pair) for pair in pairs}
        judged = {pair: comparison for pair, comparison in certain.items() if comparison}
        if open_pairs := [pair for pair in certain if pair not in judged]:
            _prepare(self._weights)
            from wellkept.models.encoder import models, relater

            thresholds = models.thresholds(self._weights)
            scored = zip(
                open_pairs, relater.score_pairs(models.model(self._weights, "relater"), open_pairs), strict=True
            )
            judged |= {pair: relater.comparison_of(pair, scores, thresholds) for pair, scores in scored}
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


def _as_readable(utterance: Utterance) -> Utterance:
    return utterance._replace(text="") if is_foreign(utterance.text) else utterance


def _by_guards(pair: Pair) -> Comparison | None:
    if guards.is_exact_repeat(pair.earlier, pair.later):
        return SAME
    if pair.settles_doubt and guards.is_said_within(pair.later, pair.earlier):
        return SAME
    return COMPATIBLE if is_foreign(pair.earlier) or is_foreign(pair.later) else None
