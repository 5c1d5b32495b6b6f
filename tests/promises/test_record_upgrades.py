"""What earlier formats stored in their own way is rewritten once, in a store and from an export."""

from dataclasses import replace

import pytest

from wellkept.storage.migrations import _3_RECORDS

pytestmark = pytest.mark.usefixtures("scripted_judge")

PLAIN = {"openai_agents": {"item": {"role": "assistant", "plain": True}, "plain": True, "answers": False}}


@pytest.fixture(params=["migration", "import"])
def upgraded(request, store, clock, tmp_path):
    def migrated(mem):
        with mem._engine.store.backend.writing("default", ()) as connection:
            for statement in filter(str.strip, _3_RECORDS.split(";")):
                connection.rows(statement)
        return store.open(clock=clock)

    def imported(mem):
        mem.export(tmp_path / "old.jsonl")
        ana = store.open(clock=clock, user="ana")
        ana.import_from(tmp_path / "old.jsonl")
        return ana

    return migrated if request.param == "migration" else imported


def test_a_plain_item_of_the_openai_adapter_names_its_words(mem, upgraded):
    mem.observe("Hello.", role="assistant", metadata=PLAIN)
    mem.observe("Hello again.", role="assistant", metadata={"own": PLAIN["openai_agents"]})
    item, own = upgraded(mem).history()
    assert item.metadata["openai_agents"] == {
        "item": PLAIN["openai_agents"]["item"],
        "words": ["content"],
        "answers": False,
    }
    assert own.metadata == {"own": PLAIN["openai_agents"]}


def test_the_mem0_adapters_year_2999_becomes_no_end_date(mem, upgraded):
    mem.remember("The kayak is red.", expires="2999-12-31T00:00", metadata={"expiration_date": None})
    mem.remember("The lease runs out.", expires="2999-12-31T00:00")
    adapters, own = upgraded(mem).list()
    assert (adapters.deadline, adapters.expires_at, own.deadline.year) == (None, None, 2999)


def test_a_merges_parts_last_as_long_as_it_does(mem, clock, upgraded):
    mem.remember_many(["Kim leads the design team.", "Kim works from Oslo."], type="semantic")
    mem.consolidate()
    mem.pin(mem.list()[0].id)
    parts = mem.list(status="archived")
    with mem._engine.store.writing("default", ()) as tx:
        tx.memories.save_state(replace(part, expires_at=clock.now) for part in parts)
    mem = upgraded(mem)
    clock.advance(days=100)
    mem.sweep()
    assert [part.text for part in mem.list(status="archived")] == [part.text for part in parts] != []
