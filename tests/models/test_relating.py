"""What the judge says that one statement does to another."""

from pathlib import Path
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellkept.models.encoder.judge import EncoderJudge
from wellkept.models.guards import literals_differ
from wellkept.models.protocol import Pair

LINES = Path(__file__).with_name("pairs.txt").read_text(encoding="utf-8").splitlines()
PAIRS = [line.replace("both |", "compatible |").split(" | ") for line in LINES if not line.startswith("#")]
WORDS = sorted({word for _, *texts in PAIRS for text in texts for word in text.split()})


def relation(earlier, later, **more):
    return EncoderJudge().relate([Pair(earlier, later, **more)])[0].relation


def test_tidy_pairs_that_it_was_not_trained_on_stay_above_their_floors():
    comparisons = EncoderJudge().relate([Pair(earlier, later) for _, earlier, later in PAIRS])
    judged = [(label, comparison.relation) for (label, *_), comparison in zip(PAIRS, comparisons, strict=True)]
    lost = [got == "same" != label or (label, got) == ("compatible", "replaces") for label, got in judged]
    assert mean(label == got for label, got in judged) >= 0.88 and mean(lost) <= 0.01
    assert mean(got in ("replaces", "clashes") for label, got in judged if label in ("replaces", "clashes")) >= 0.92


@pytest.mark.parametrize(
    ("earlier", "later", "change"),
    [
        ("The audit is due March 14.", "The audit got pushed to April 2.", "superseded"),
        ("I live in Berlin.", "We finally moved to Hamburg last weekend!", "superseded"),
        ("Reports must be PDF.", "Reports can now be PDF or DOCX.", "superseded"),
        ("Harbor Labs requires reports in PDF.", "Big news! Harbor Labs now requires reports in DOCX.", "superseded"),
        ("I drive a Honda.", "I now drive my kids to school.", "created"),
        ("Acme owes me 4,000 euros.", "I quit Acme.", "created"),
        ("We deploy the API on Mondays.", "We now deploy the website on Fridays.", "created"),
        ("My name is Ana.", "My name is Eva.", "conflicted"),
        ("I have a dog and a cat.", "I no longer have a dog.", "conflicted"),
    ],
)
def test_a_change_is_noticed_among_other_memories_and_a_look_alike_is_not(local, earlier, later, change):
    local.remember_many(["I play the oboe.", "Invoices go out on the first.", earlier, "The logo is teal."])
    assert local.remember(later).change == change


def test_a_change_that_does_not_say_what_it_is_from_is_at_least_shown():
    assert relation("we use jest for unit tests", "we moved to vitest last month") in ("replaces", "clashes")


def test_a_change_may_be_announced_before_the_statement():
    earlier, later = "Stand-up is at 9:30.", "Stand-up is at 10:00."
    assert relation(earlier, later) == "clashes"
    assert (
        relation(earlier, later, lead_in="Correction: ") == relation(earlier, later, is_correction=True) == "replaces"
    )


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Ana reports to Tom.", "Tom reports to Ana."),
        ("Run the linter before the tests.", "Run the tests before the linter."),
        ("I fly from Oslo.", "I fly to Oslo."),
        ("The limit is 5.", "The limit is -5."),
        ("Keep the score > 5.", "Keep the score < 5."),
        ("I use C.", "I use C++."),
        ("Use the flag -v.", "Use the flag -q."),
        ("He likes tea.", "She likes tea."),
        ("I like tea.", "I prefer tea to coffee."),
        ("The price is 5 dollars.", "The price is 5 euros."),
        ("I run daily.", "I write daily."),
        ("I send the reports.", "I receive the reports."),
        ("The mascot is 🦊.", "The mascot is 🐢."),
        ("我住在北京", "我住在上海"),
    ],
)
def test_similar_words_are_not_the_same_statement(earlier, later):
    assert relation(earlier, later) != "same"


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [("port 8080", "port 8081", True), ("$4,000", "4k", False), ("at 9:00", "at 9", False), ("v3.1", "v3.10", True)],
)
def test_numbers_are_compared_by_value(one, other, differ):
    assert literals_differ(one, other) is differ


def test_other_languages_and_long_texts_match_only_their_copies():
    assert relation("Живу в Киеве.", "живу в киеве") == "same"
    assert relation("Ich wohne in der Stadt.", "Ich wohne nicht in der Stadt.") == "compatible"
    document = "The limit is 5. " * 1000
    assert relation(document, document.upper()) == "same"
    assert relation(document, document + "The limit is now 6.") == "compatible"


sentences = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join)


@settings(max_examples=100)
@given(sentences, sentences)
def test_any_text_can_be_compared(earlier, later):
    assert EncoderJudge().relate([Pair(earlier, later)])[0].reason
    assert relation(later, later) == "same"
