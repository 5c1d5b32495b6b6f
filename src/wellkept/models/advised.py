"""A judge that asks the optional language model for a second opinion."""

from collections.abc import Sequence

from wellkept.models.advisor import Advisor, Proposal, is_drawn_from
from wellkept.models.guards import is_off_the_record, quoted_spans
from wellkept.models.protocol import Candidate, Comparison, Judge, Pair, Reading, Relation, Stance, Threat, Utterance
from wellkept.models.wording import edited

GROUNDED = 0.6  # of a proposal's words must be the message's own, or a person has to confirm it
SUSPICIOUSLY_CLOSE = 0.75  # a cosine at which "both can hold" deserves a second opinion
MOST_QUESTIONS = 3  # in one call of `relate`


class AdvisedJudge:
    def __init__(self, judge: Judge, advisor: Advisor) -> None:
        self._judge = judge
        self._advisor = advisor

    def read(self, utterances: Sequence[Utterance]) -> list[Reading]:
        found = zip(utterances, self._judge.read(utterances), strict=True)
        return [one._replace(candidates=[*one.candidates, *self._proposed(to, one.candidates)]) for to, one in found]

    def appraise(self, utterances: Sequence[Utterance]) -> list[Candidate]:
        return self._judge.appraise(utterances)

    def relate(self, pairs: Sequence[Pair]) -> list[Comparison]:
        comparisons = self._judge.relate(pairs)
        unclear = [index for index, pair in enumerate(pairs) if _is_unclear(pair, comparisons[index])]
        for index in unclear[:MOST_QUESTIONS]:
            comparisons[index] = self._advisor.judge(pairs[index].earlier, pairs[index].later) or comparisons[index]
        return comparisons

    def screen(self, texts: Sequence[str]) -> list[Threat | None]:
        return self._judge.screen(texts)

    def _proposed(self, utterance: Utterance, found: Sequence[Candidate]) -> list[Candidate]:
        """What the language model adds, from the user's own words only. Nothing off the record is sent."""
        own = edited(utterance.text, {start: (end, "") for start, end in quoted_spans(utterance.text)})
        if is_off_the_record(utterance.text) or not own.strip():
            return []
        quoted = [candidate.evidence for candidate in found]
        return [
            self._candidate(proposal, utterance)
            for proposal in self._advisor.propose(utterance)
            if proposal.evidence in own and not _overlaps(proposal.evidence, quoted)
        ]

    def _candidate(self, proposal: Proposal, utterance: Utterance) -> Candidate:
        worded, quoted = self.appraise([utterance._replace(text=text) for text in (proposal.text, proposal.evidence)])
        stance = quoted.stance if worded.stance is Stance.ASSERTED else worded.stance
        is_firm = proposal.certain and is_drawn_from(proposal.text, f"{utterance.speaker} {utterance.text}", GROUNDED)
        return worded._replace(
            evidence=proposal.evidence,
            stance=Stance.HEDGED if stance is Stance.ASSERTED and not is_firm else stance,
            sensitive=worded.sensitive or quoted.sensitive,
            confidence=min(worded.confidence, 0.8),
        )


def _is_unclear(pair: Pair, comparison: Comparison) -> bool:
    is_close = (pair.similarity or 0) > SUSPICIOUSLY_CLOSE
    return comparison.relation is Relation.CLASHES or (comparison.relation is Relation.COMPATIBLE and is_close)


def _overlaps(quote: str, others: Sequence[str]) -> bool:
    return any(quote.rstrip(".!") in other or other.rstrip(".!") in quote for other in others)
