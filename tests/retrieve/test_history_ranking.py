import pytest

SMALL_TALK = ["Morning!", "How is it going?", "Not bad, and you?", "Busy week here.", "Same, talk later."]


def say(mem, *texts, **fields):
    mem.observe_many([{"text": text, **fields} for text in texts])


def first(mem, query):
    return mem.search(query)[0]


@pytest.mark.parametrize("name", ["Melanie", "Mel", "melanie"])
def test_the_speaker_who_is_named_comes_first(mem, name):
    for speaker, what in (("Oskar", "a canoe"), ("Melanie", "a tent"), ("Ravi", "a stove")):
        say(mem, *SMALL_TALK, f"I bought {what} for camping.", speaker=speaker, session=speaker)
    hit = first(mem, f"What did {name} buy for camping?")
    assert "tent" in hit.text
    assert "said by the person named" in hit.why


@pytest.mark.parametrize(
    ("when", "dish"),
    [
        ("on 3 March 2029", "soup"),
        ("in August", "risotto"),
        ("last week", "curry"),
        ("on 2029-08-19", "risotto"),
        ("between July 30 and August 25, 2029", "risotto"),
    ],
)
def test_a_date_in_the_question_picks_the_message(either, when, dish):
    for day, cooked in (("2029-03-03", "soup"), ("2029-08-20", "risotto"), ("2030-01-02", "curry")):
        say(either, f"Yesterday I cooked {cooked}.", at=f"{day}T12:00:00+00:00", session=day)
    assert dish in first(either, f"What did I cook {when}?").text


def test_an_answer_is_found_through_its_question(either):
    say(either, *SMALL_TALK, speaker="Ana", session="one")
    say(either, "which marathon did you sign up for?", speaker="Ana", session="two")
    say(either, "oh", "Rotterdam", speaker="Ben", session="two")
    assert "Rotterdam" in [hit.text for hit in either.search("Which marathon did Ben sign up for?", limit=3)]


@pytest.mark.parametrize("word", ["E4417", "user_id", "c++", "a-b", "quokka", "猫"])
def test_an_exact_word_puts_its_message_above_its_neighbours(either, word):
    lively = "Yesterday I finally fixed two user bugs in the C parser at Acme, and the id of b was wrong."
    say(either, *SMALL_TALK, f"what about {word}?", lively, "Error E4418 again", role="assistant")
    assert first(either, word).text == f"what about {word}?"


def test_an_identifier_in_a_sentence_comes_first(either):
    say(either, "We saw the build fail last week with a linker error.", "log: E4417", "Why did the build fail?")
    assert first(either, "When did we see the build fail with E4417?").text == "log: E4417"


def test_no_shared_word_means_no_hit_without_a_model(folder, configured):
    mem = folder.open(config=configured('[embedder]\nmodel = "none"\n'))
    say(mem, *SMALL_TALK)
    assert mem.search("volcano") == []


def test_messages_that_are_filtered_out_do_not_sway_a_score(local):
    say(local, "The boiler is leaking.", "Call a plumber about the boiler.", session="kept")
    before = [(hit.text, hit.score) for hit in local.search("boiler repair", session="kept")]
    say(local, *[f"Boiler repair note {number}." for number in range(20)], session="other")
    assert before
    assert [(hit.text, hit.score) for hit in local.search("boiler repair", session="kept")] == before
