"""What an erasure says beforehand, and the receipt that it leaves."""

import pytest

import wellkept

pytestmark = pytest.mark.usefixtures("scripted_judge")


def erase_something(mem):
    mem.observe("Quillon keeps the key.", role="assistant")
    return mem.forget(about="Quillon")


def test_a_receipt_is_kept_for_its_user_alone_and_names_nothing(store, mem):
    receipt = erase_something(mem)
    assert receipt.verified and receipt.selector == "about" and not store.holds("Quillon")
    assert mem.scoped(role="reader").receipts() == [receipt] and mem.receipts()[0].at == receipt.at
    assert mem.scoped(user="ben").receipts() == store.open(tenant="other").receipts() == []
    mem.forget(about="Nobody")
    assert mem.receipts() == [receipt]


def test_receipts_expire_and_go_with_their_user(store, mem, clock):
    ben = mem.scoped(user="ben")
    erase_something(ben)
    ben.observe("Hello.", role="assistant")
    last = mem.forget(user="ben")
    assert ben.receipts() == [] and mem.receipts() == [last]
    clock.advance(days=2191)
    assert mem.receipts() == [] and store.holds('"selector"')
    mem.sweep()
    mem.forget(about="Nobody")  # it drives deleted rows out of the database's file
    assert not store.holds('"selector"')


@pytest.mark.local_only("a backup is made on the server itself")
def test_a_restore_keeps_the_receipts_from_before_and_after_its_backup(store, mem, clock, tmp_path):
    before = erase_something(mem)
    mem.backup(tmp_path / "backup.db")
    after = erase_something(mem)
    wellkept.restore(tmp_path / "backup.db", store.location)
    wellkept.restore(tmp_path / "backup.db", tmp_path / "elsewhere")
    assert store.open(clock=clock).receipts() == [before, after]
    with wellkept.open(tmp_path / "elsewhere", clock=clock) as elsewhere:
        assert elsewhere.receipts() == [before]


def test_a_preview_says_how_much_it_leaves_out_and_other_subjects_can_be_included(store, mem):
    mem.observe_many({"text": f"Quillon, note {number}.", "role": "tool"} for number in range(203))
    mem.observe_many({"text": text, "role": "tool"} for text in ("Zarek called.", "The kiln is hot."))
    plan = mem.forget(about="Quillon", including_subjects=["Zarek"], dry_run=True)
    assert (len(plan.preview), plan.not_previewed) == (200, 4) and mem.receipts() == []
    assert plan.preview_kinds == ["message"] * 200
    assert mem.forget(about="Quillon", including_subjects=["Zarek"]).verified
    assert [message.text for message in mem.history()] == ["The kiln is hot."] and not store.holds("Zarek")
    with pytest.raises(wellkept.BadInput, match="goes with about"):
        mem.forget(session="s", including_subjects=["Zarek"])


def test_a_name_that_is_left_only_in_a_quotation_is_not_nothing(store, mem):
    first = mem.remember("The logo is round.").memory
    mem.correct(first.id, "The logo is square.", reason="Quillon asked for it.")
    plan = mem.forget(about="Quillon", dry_run=True)
    assert (plan.unquoted, plan.remaining) == (1, []) and not any(plan.counts.values())
    assert mem.forget(about="Quillon") == mem.receipts()[0] and not store.holds("Quillon")
