"""What a person's answer or correction changes, and what it leaves alone."""

import pytest

import wellkept


def open_texts(mem):
    return [memory.text for memory in mem.list(status=["current", "pending", "conflicted"])]


@pytest.mark.parametrize("answer", ["confirm", "keep both", "reject"])
def test_an_answer_to_an_earlier_state_changes_nothing(mem, answer):
    def send(shown):
        seen = {"if_status": shown.status, "if_conflicts_with": list(shown.conflicts_with)}
        return (
            mem.reject(shown.id, **seen)
            if answer == "reject"
            else mem.confirm(shown.id, keep_both=answer != "confirm", **seen)
        )

    standing = mem.remember("The logo is round.").memory
    challenger = mem.remember("The logo is square.", source="agent").memory
    with pytest.raises(wellkept.BadInput, match="disagrees with has changed"):
        send(standing)
    mem.confirm(challenger.id)
    before = mem.list(status=None)
    with pytest.raises(wellkept.BadInput, match="it is current now"):
        send(challenger)
    assert mem.list(status=None) == before
    mem.undo(challenger.id)
    assert send(challenger).status == ("invalidated" if answer == "reject" else "current")


def test_a_guess_that_is_reworded_waits_once(mem):
    guess = mem.remember("I think Harbor Labs may prefer shorter emails.").memory
    reworded = mem.correct(guess.id, "Harbor Labs might prefer phone calls, I am not sure.").memory
    assert (guess.status, reworded.status) == ("pending", "pending") and open_texts(mem) == [reworded.text]


def test_a_memory_that_is_corrected_to_anothers_text_gives_way_to_it(mem):
    wrong, right = (mem.remember(text).memory for text in ("The logo is round.", "The kiln is in the barn."))
    mem.pin(wrong.id)
    outcome = mem.correct(wrong.id, right.text)
    assert (outcome.memory.id, outcome.memory.pinned, open_texts(mem)) == (right.id, True, [right.text])


def test_a_wrong_memory_lowers_only_its_own_projects_precision(mem):
    one, other = (mem.scoped(project=name) for name in ("one", "other"))
    for project in (one, other):
        outcomes = project.remember_many(["The logo is round.", "The staging host is quokkaville."], scope="project")
    other.reject(outcomes[0].memory.id)
    for _ in ("as it is kept", "once it is gone"):
        assert [handle.metrics().memory_precision for handle in (one, other)] == [1, 0.5]
        assert mem.metrics(all_projects=True).memory_precision == 0.75
        if other.list(status="invalidated"):
            other.forget(outcomes[0].memory.id)
    assert [event.action for event in mem.events(action=["invalidated", "erased"])] == ["invalidated", "erased"]


def test_what_had_expired_replaces_no_newer_fact_unseen(mem, clock):
    old = mem.remember("The logo is round.", type="semantic").memory
    clock.advance(days=1200)
    new = mem.remember("The logo is square.", type="semantic").memory
    asked = mem.confirm(old.id)
    assert (asked.status, asked.conflicts_with, mem.get(new.id).status) == ("conflicted", (new.id,), "current")
    assert mem.confirm(old.id).status == "current" and open_texts(mem) == [old.text]
