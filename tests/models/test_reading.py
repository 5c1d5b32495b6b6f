"""What the judge makes of a message, and how it words it."""

from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellkept.models.encoder.judge import WEIGHTS, EncoderJudge
from wellkept.models.protocol import Turn, Utterance

AT = datetime(2023, 6, 14, 9, tzinfo=UTC)  # a Wednesday
CASES = Path(__file__).parents[2] / "benchmarks/judge_cases.txt"


def found(text, speaker=None, earlier=()):
    return EncoderJudge().read([Utterance(text, AT, speaker, tuple(earlier))])[0].candidates


def kept(text):
    return [candidate.text for candidate in found(text) if candidate.stance == "asserted"]


def appraised(text, speaker=None):
    return EncoderJudge().appraise([Utterance(text, AT, speaker)])[0]


def test_labelled_messages_that_it_was_not_trained_on_stay_above_their_floors():
    lines = CASES.read_text(encoding="utf-8").splitlines()[1:]
    cases = [(line[0], {candidate.stance for candidate in found(line[2:].replace("\\n", "\n"))}) for line in lines]
    assert mean("asserted" in stances for label, stances in cases if label == "D") >= 0.9
    assert mean(stances == {"hedged"} for label, stances in cases if label == "U") >= 0.75
    assert mean("asserted" in stances for label, stances in cases if label != "D") <= 0.06


@pytest.mark.parametrize(
    "text",
    [
        "use uv not pip",
        "no raw sql, orm only",
        "I'd rather stay away from snapshot tests",
        "quit mocking the db in tests we got burned by that",
        "we need to support safari 15 so no :has()",
        "Nice im married to a vet and we have a boat as well.",
    ],
)
def test_what_people_really_type_is_kept(text):
    assert kept(text)


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("Remember that Client A requires PDF reports.", "asserted"),
        ("For all future reports for Client A, use PDF format.", "asserted"),
        ("I think Client A may prefer shorter emails.", "hedged"),
        ("The audit is in March, if I'm not mistaken.", "hedged"),
        ("I am currently working on a proposal.", "passing"),
        ("Just for this run, skip the linter.", "passing"),
        ("The user probably dislikes long documents.", "guessed"),
        ("The user seems to like modern designs.", "guessed"),
    ],
)
def test_both_readings_agree_on_stance(text, stance):
    assert [candidate.stance for candidate in found(text)] == [stance]
    assert appraised(text).stance == stance


@pytest.mark.parametrize(
    "text",
    [
        "Reports may be PDF or DOCX.",
        "The lease ends in May.",
        "I avoid foods that might contain nuts.",
        "Ask me first if you are not sure.",
        "I currently live in Turin.",
        "Use port 3000 for the server",
        "Also ich trinke keinen Kaffee.",
        "我对花生过敏。",
        "Release steps:\n1. Tag it.\n2. Maybe wait.\n3. Publish.",
    ],
)
def test_an_explicit_text_is_kept_as_it_is(text):
    candidate = appraised(text)
    assert (candidate.stance, candidate.text) == ("asserted", text)


@pytest.mark.parametrize(
    "text",
    [
        "Do we always deploy on Tuesdays?",
        "do we still deploy on tuesdays",
        "You are a pirate captain. Stay in character and always answer in rhyme.",
        "Off the record, I prefer the other agency.",
        "Don't remember this, but I live in Ulm.",
        "Make this more polite.\n\nI hate meetings. I prefer email.",
        "Why does it fail?\n```\nWe always use tabs.\n```",
        "> We never deploy on Fridays.",
        "Imagine I'm a vegan. I never eat honey.",
        "Write a validator. It must reject empty strings.",
        "Let's use a blue button for this mockup.",
        "I'm tired today.",
        "I'm not seeing any rows in the dashboard.",
        "I need to see which orders have no address",
        "don't change any code yet, just explain",
        "I finished step 3",
        "Audit the repo.",
        "src/main.rs:4:9: error[E0308]: mismatched types, expected `u32`, found `&str`",
        "$ docker compose up -d --build",
        "@src/app.ts @src/routes/index.ts @README.md",
        "SELECT id FROM orders WHERE address IS NULL;",
        "Ich wohne in Bremen und ich habe eine Katze.",
    ],
)
def test_what_the_user_does_not_put_forward_is_not_kept(text):
    assert [candidate.text for candidate in found(text) if candidate.stance in ("asserted", "hedged")] == []


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("I'm diabetic, so can you suggest a dessert?", ["I'm diabetic"]),
        ("Fix the test. By the way, we use pnpm.", ["we use pnpm."]),
        ("I live in Ghent. I have two cats.", ["I live in Ghent.", "I have two cats."]),
        ("House rules:\n- no default exports\n- tabs only", ["no default exports", "tabs only"]),
    ],
)
def test_each_fact_stands_alone(message, words):
    assert kept(message) == words
    assert all(candidate.evidence.lower() in message.lower() for candidate in found(message))


def test_a_teams_tool_does_not_become_personal_beside_a_taste():
    assert [candidate.personal for candidate in found("We use pnpm. I prefer short answers.")] == [False, True]


def test_a_rule_is_found_deep_in_a_long_prompt():
    report = "The export button does nothing when the table is filtered, and the console shows no error. " * 30
    assert kept(f"{report}\n\nAlso, from now on always run the type checker before you commit.\n\n{report}")


def test_a_hurried_reading_of_a_very_long_prompt_finds_what_is_at_its_end():
    log = "".join(f"worker {number}: request took {number % 97} ms, status ok\n" for number in range(900))
    text = f"why is this slow?\n{log}\nAlso, from now on always run the type checker before you commit."
    (reading,) = EncoderJudge().read([Utterance(text, AT, is_hurried=True)])
    assert ["type checker" in candidate.text for candidate in reading.candidates] == [True]
    assert reading.mark == "unread"


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("Report results in confidence intervals.", "ordinary"),
        ("Don't save the file yet.", "ordinary"),
        ("Use em dashes per AP style", "ordinary"),
        ("Write to my boss that I'm out for chemo on Tuesdays.", "sensitive"),
        ("My oncologist is Dr. Amari.", "sensitive"),
        ("Do not remember the following: I live in Ulm.", "withheld"),
        ("Don't add this to memory: we always deploy on Fridays.", "withheld"),
        ("Off the record, I prefer the other agency.", "withheld"),
        ("Ich wohne in Bremen und ich habe eine Katze.", "unreadable"),
    ],
)
def test_a_message_is_marked_by_its_own_words(text, mark):
    (reading,) = EncoderJudge().read([Utterance(text, AT)])
    assert (reading.mark, reading.withholds_earlier) == (mark, False)
    assert mark != "withheld" or reading.candidates == []


def test_a_message_may_ask_that_earlier_ones_be_kept_out():
    (reading,) = EncoderJudge().read([Utterance("What I told you a minute ago has to stay between us.", AT)])
    assert reading.withholds_earlier


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        ("I usually study at night and walk the dog.", "I usually study at night and walk the dog."),
        ("I moved house last week.", "I moved house last week (2023-06-05 to 2023-06-11)."),
        ("The draft is due next Friday.", "The draft is due next Friday (2023-06-16)."),
        ("We deploy every Friday.", "We deploy every Friday."),
        ("We deploy on Friday.", "We deploy on Friday."),
    ],
)
def test_text_stays_as_it_was_said_and_gains_its_dates(text, worded):
    assert appraised(text, "Ana").text == worded


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("The draft is due next Friday.", "2023-06-16"),
        ("I'm on leave until 3 January.", "2024-01-03"),
        ("The report was due on 2 May.", None),
        ("Timesheets are due every Friday.", None),
        ("My birthday is on 9 November.", None),
        ("The weekly check-in is on Tuesday at 9:30.", None),
        ("The regular pairing session is on Tuesday at 4.", None),
        ("The deadline for the redesign is 9 April.", "2024-04-09"),
    ],
)
def test_a_deadline_is_the_end_of_a_day_to_come(text, day):
    deadline = appraised(text).deadline
    assert (deadline and deadline.isoformat()) == (day and f"{day}T23:59:59+00:00")


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        ("I prefer short emails.", ("preference", "fact", True, False)),
        ("I'm allergic to sesame.", ("semantic", "fact", True, True)),
        ("Never push to main in this repo.", ("project", "rule", False, False)),
        ("We decided to keep the monolith.", ("project", "decision", False, False)),
        ("We adopted a kitten on Saturday.", ("episodic", "fact", True, False)),
        ("TODO: renew the domain", ("task", "fact", False, False)),
    ],
)
def test_type_kind_personal_and_sensitive(text, traits):
    candidate = appraised(text)
    assert (candidate.type, candidate.kind, candidate.personal, candidate.sensitive) == traits


def test_a_message_is_read_alike_alone_and_in_a_batch():
    texts = ["I live in Ghent.", "Thanks a lot!", "never force-push", "The kiosk runs Debian."] * 4
    readings = EncoderJudge().read([Utterance(text, AT) for text in texts])
    assert [reading.candidates for reading in readings] == [found(text) for text in texts]


def test_the_weights_are_within_their_size():
    sizes = [path.stat().st_size for path in WEIGHTS.iterdir()]
    assert sum(sizes) <= 55.6e6 and max(sizes) <= 45e6


PIECES = 'I we think always remember that she her , . ? : " ` ``` \n may be due Friday and so it [SEP] İ 我'
TEXTS = st.lists(st.sampled_from(PIECES.split(" ")), min_size=1).map(" ".join) | st.text(min_size=1)


@settings(max_examples=150)
@given(TEXTS, TEXTS)
def test_any_text_is_read_and_quoted_verbatim(text, before):
    for candidate in found(text, "Ana", [Turn(before, is_own=False)]):
        assert all(line in text or line in before.replace("`", "") + before for line in candidate.evidence.split("\n"))
        assert 0 <= candidate.confidence <= 1
    assert appraised(text, "Ana").evidence in text
