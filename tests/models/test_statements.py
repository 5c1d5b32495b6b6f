"""How a span that the reader has marked is worded, whatever the weights."""

from datetime import UTC, datetime

import pytest

from wellkept.models.encoder import models, statements
from wellkept.models.encoder.heads import FLAGS, KINDS, STANCES
from wellkept.models.encoder.judge import WEIGHTS
from wellkept.models.encoder.reader import Mention, Referent, Span
from wellkept.models.protocol import Turn, Utterance


def read(text, marked, pointers=(), meant="", before="", score=1, names=()):
    def certain(names, name=None):
        return {other: float(other == name) for other in names}

    def mention(kind, word, referent=None):
        return Mention(kind, text.index(word, start), text.index(word, start) + len(word), referent)

    start = text.index(marked)
    referent = Referent(0, meant, score, text.index(meant)) if meant in text else Referent(1, meant, score)
    mentions = [*(mention("org", name) for name in names), *(mention("pointer", word, referent) for word in pointers)]
    scores = certain(STANCES, "lasting"), certain(KINDS, "fact"), certain(FLAGS)
    span = Span(start, start + len(marked), 1, *scores, mentions, None)
    utterance = Utterance(text, datetime(2030, 1, 7, tzinfo=UTC), None, (Turn(before or meant, is_own=True),))
    (candidate,) = statements.found_in(utterance, [span], models.thresholds(WEIGHTS))
    return candidate


def worded(*arguments, **options):
    return read(*arguments, **options).text


@pytest.mark.parametrize(
    ("text", "marked", "statement"),
    [
        ("we ship on tuesdays, and CI is slow", "we ship on tuesdays, and", "we ship on tuesdays"),
        ("Ines owns billing so ask first", "Ines owns billing so", "Ines owns billing"),
        ("never merge until I say so", "never merge until I say so", "never merge until I say so"),
        ("the plan is called plus", "the plan is called plus", "the plan is called plus"),
    ],
)
def test_a_statement_does_not_end_in_the_next_clause(text, marked, statement):
    assert worded(text, marked) == statement


@pytest.mark.parametrize(
    ("text", "pointer", "statement"),
    [
        ("They pay by card", "They", "Fernhill pay by card"),
        ("They've agreed to net 30", "They", "Fernhill: They've agreed to net 30"),
        ("Their CFO has resigned", "Their", "Fernhill: Their CFO has resigned"),
        ("my contact there is Ilse", "there", "Fernhill: my contact there is Ilse"),
    ],
)
def test_a_sure_referent_takes_the_pointers_place_or_else_stands_before_the_words(text, pointer, statement):
    assert worded(text, text, [pointer], "Fernhill") == statement


def test_an_unsure_referent_brings_its_sentence_and_nothing_is_rewritten():
    before, text = "Hello. Ines called Fernhill.", "They pay by card"
    candidate = read(text, text, ["They"], "Fernhill", before, score=0.5)
    assert (candidate.text, candidate.leans_on) == ("Ines called Fernhill. They pay by card", (0,))
    assert worded(f"{before} {text}", text, ["They"], "Fernhill", score=0.5) == candidate.text


def test_a_pronoun_after_a_name_in_its_own_statement_is_left_as_it_was_said():
    text = "As for Casa Verde, they want invoices in Spanish."
    assert worded(text, text, ["they"], "Harbor Labs", names=["Casa Verde"]) == text


def test_a_pointer_with_no_likely_referent_makes_the_statement_unclear():
    text = "They pay by card"
    assert read(text, text, ["They"], "Fernhill", score=0.1).stance == "unclear"
