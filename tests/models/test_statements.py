"""How a span that the reader has marked is worded, whatever the weights."""

from datetime import UTC, datetime

import pytest

from wellkept.models.encoder import models, statements
from wellkept.models.encoder.heads import FLAGS, KINDS, STANCES
from wellkept.models.encoder.judge import WEIGHTS
from wellkept.models.encoder.reader import Mention, Referent, Span
from wellkept.models.protocol import Turn, Utterance


def read(text, marked, pointers=(), meant="", is_one_person=False):
    def certain(names, name=None):
        return {other: float(other == name) for other in names}

    start, referent = text.index(marked), Referent(1, meant, 1, is_one_person)
    mentions = [Mention("pointer", text.index(word), text.index(word) + len(word), referent) for word in pointers]
    scores = certain(STANCES, "lasting"), certain(KINDS, "fact"), certain(FLAGS)
    span = Span(start, start + len(marked), 1, *scores, mentions, None)
    utterance = Utterance(text, datetime(2030, 1, 7, tzinfo=UTC), None, (Turn(meant, is_own=True),))
    (candidate,) = statements.found_in(utterance, [span], models.thresholds(WEIGHTS))
    return candidate


def worded(*arguments):
    return read(*arguments).text


@pytest.mark.parametrize(
    ("text", "marked", "statement"),
    [
        ("we ship on tuesdays, and CI is slow", "we ship on tuesdays, and", "we ship on tuesdays"),
        ("Ines owns billing so ask first", "Ines owns billing so", "Ines owns billing"),
        ("- tabs only\n- no mocks", "tabs only\n-", "tabs only"),
        ("never merge until I say so", "never merge until I say so", "never merge until I say so"),
        ("the plan is called plus", "the plan is called plus", "the plan is called plus"),
    ],
)
def test_a_statement_does_not_end_in_the_next_clause(text, marked, statement):
    assert worded(text, marked) == statement


@pytest.mark.parametrize(
    ("text", "meant", "statement"),
    [
        ("They've agreed to net 30", "Fernhill", "Fernhill has agreed to net 30"),
        ("They're on net 30", "Quill Labs", "Quill Labs are on net 30"),
        ("They'll pay by card", "Fernhill", "Fernhill will pay by card"),
    ],
)
def test_a_contraction_is_spelled_out_after_a_name(text, meant, statement):
    assert worded(text, text, ["They"], meant) == statement


def test_an_assent_gives_way_to_the_instruction_after_it():
    text = "sounds right, go with that"
    assert worded(text, text, ["sounds right", "that"], "integer cents") == "go with integer cents"


def test_they_is_not_taken_for_one_person():
    text = "Their CFO has resigned"
    assert read(text, text, ["Their"], "Douglas", is_one_person=True).stance == "unclear"
    assert worded(text, text, ["Their"], "Oakum") == "Oakum's CFO has resigned"


def test_a_clause_does_not_take_the_place_of_a_pronoun():
    text = "they are sending me to Graz instead"
    assert worded(text, text, ["they"], "I'm moving to Linz") == f"I'm moving to Linz: {text}"


def test_a_place_is_named_beside_there():
    text = "my contact there is Ilse"
    assert worded(text, text, ["there"], "Quill Labs") == "my contact there (Quill Labs) is Ilse"
