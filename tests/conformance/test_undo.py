"""Taking back a confirmation or a rejection."""

from dataclasses import replace

import pytest
from support import share

import wellkept

pytestmark = pytest.mark.usefixtures("scripted_judge")


def state(mem):
    return [replace(memory, used_at=None) for memory in mem.list(status=None)]


@pytest.fixture
def challenger(mem):
    mem.remember("Invoices are due in 30 days.", sensitive=True)
    challenger = mem.remember("Invoices are due in 45 days.", source="agent").memory
    assert challenger.status == "conflicted"
    return challenger


@pytest.mark.parametrize("answer", ["confirm", "keep both", "reject"])
def test_it_puts_back_all_that_the_answer_changed(mem, clock, challenger, answer):
    before = state(mem)
    clock.advance(hours=1)
    if answer == "reject":
        mem.reject(challenger.id)
    else:
        mem.confirm(challenger.id, keep_both=answer == "keep both")
    assert state(mem) != before and mem.review() == [] and mem.can_undo(challenger.id)
    assert mem.undo(challenger.id).status == "conflicted"
    assert state(mem) == before and "30 days" in mem.recall("When are invoices due?")[0].text
    assert mem.events()[-1].action == "undone" and not mem.can_undo(challenger.id)
    with pytest.raises(wellkept.BadInput, match="nothing to undo"):
        mem.undo(challenger.id)


def test_an_undone_rejection_frees_its_message_and_is_no_false_memory(mem):
    said = mem.observe("The kiln is in the barn.", role="assistant").id
    memory = mem.remember("The kiln is in the barn.", from_message=said).memory
    mem.reject(memory.id)
    assert mem.lookup([said])[0].mark == "retracted" and mem.metrics().false_memory_rate == 1
    mem.undo(memory.id)
    assert mem.lookup([said])[0].mark == "ordinary" and mem.metrics().false_memory_rate == 0


def test_it_is_refused_once_a_memory_has_changed_or_been_contradicted(mem, challenger):
    mem.confirm(challenger.id)
    mem.pin(challenger.id)
    assert not mem.can_undo(challenger.id)
    with pytest.raises(wellkept.BadInput, match="has changed since"):
        mem.undo(challenger.id)
    wrong = mem.reject(mem.remember("The logo is 40 pixels wide.").memory.id)
    mem.remember("The logo is 60 pixels wide.")
    with pytest.raises(wellkept.BadInput, match="A newer memory"):
        mem.undo(wrong.id)
    assert mem.get(wrong.id).status == "invalidated"


def test_only_who_answered_may_undo(store, clock):
    ana = store.open(clock=clock, user="ana", project="site")
    memory = ana.reject(ana.remember("The logo is round.", scope="project").memory.id)
    share(ana, "site", "ben", role="writer")
    with pytest.raises(wellkept.BadInput, match="nothing to undo"):
        ana.scoped(user="ben").undo(memory.id)
    with pytest.raises(wellkept.NotFound):
        store.open(clock=clock, tenant="other", user="ana", project="site").undo(memory.id)
    with pytest.raises(wellkept.Denied):
        ana.scoped(role="reader").undo(memory.id)
    assert ana.undo(memory.id).status == "current"


@pytest.mark.local_only("it counts the table's rows")
@pytest.mark.parametrize("ending", ["retention", "erasure"])
def test_what_it_needs_is_kept_for_a_day_and_goes_with_an_erasure(store, mem, clock, ending):
    def kept():
        with mem._engine.store.backend.reading("default") as connection:
            return connection.rows("SELECT body FROM decisions")

    first = mem.remember("The logo is round.").memory
    memory = mem.correct(first.id, "The logo is square.", reason="Quillon asked for it.").memory
    mem.reject(memory.id)
    assert "Quillon" in kept()[0][0]
    if ending == "retention":
        clock.advance(hours=25)
        mem.sweep()
    else:
        plan = mem.forget(about="Quillon", dry_run=True)
        assert (plan.unquoted, plan.remaining) == (1, [])  # not "nothing is about that name"
        assert mem.forget(about="Quillon").verified and not store.holds("Quillon")
    assert kept() == []
    with pytest.raises(wellkept.BadInput, match="nothing to undo"):
        mem.undo(memory.id)


@pytest.mark.local_only("a backup is made on the server itself")
def test_a_restore_does_not_bring_back_erased_words_that_were_kept_for_an_undo(store, mem, clock, tmp_path):
    first = mem.remember("The logo is round.").memory
    memory = mem.reject(mem.correct(first.id, "The logo is square.", reason="Quillon asked for it.").memory.id)
    mem.backup(tmp_path / "backup.db")
    assert store.holds("Quillon") and mem.forget(about="Quillon").verified
    wellkept.restore(tmp_path / "backup.db", store.location)
    assert not store.open(clock=clock).can_undo(memory.id) and not store.holds("Quillon")
