"""Retention happens however the store is used, gives warning, and is not fooled by a wrong clock."""

from datetime import date, datetime, timedelta

import pytest

import wellkept
from wellkept.lifecycle import retention
from wellkept.lifecycle.schedule import sweep_every_tenant

pytestmark = pytest.mark.usefixtures("scripted_judge")

YEARS = 5 * 365


def texts(found):
    return [item.text for item in found]


def messages_stored(store, clock):
    """Seen from a time at which none has expired."""
    return texts(store.open(clock=lambda: clock.now - timedelta(days=9000)).history())


@pytest.mark.parametrize("leaps", [[YEARS], [YEARS, 1, 1], [YEARS, YEARS], [100], [-YEARS, 2 * YEARS]])
def test_a_leap_of_the_system_clock_deletes_nothing(store, system_clock, leaps):
    mem, right = store.open(), system_clock.now
    mem.observe("I live in Lisbon.")
    mem.observe("I moved to Porto.")
    before = mem.list(status=None), mem.history()
    for days in leaps:
        system_clock.advance(days=days)
        for handle in (mem, store.open()):
            handle.observe("Hello.", role="tool")
            assert not any(handle.sweep().values())
    assert "waits until" in next(check.detail for check in mem.doctor() if check.place == "retention")
    system_clock.now = right
    assert (mem.list(status=None), mem.history(role="user")) == before


def test_a_leap_is_noticed_in_a_store_that_was_never_swept(store, system_clock):
    store.open(clock=lambda: system_clock.now).observe("Has anyone fed Zanzibar?")
    system_clock.advance(days=YEARS)
    store.open().observe("Hello.")
    assert len(messages_stored(store, system_clock)) == 2


def test_after_a_long_absence_memories_rest_in_the_archive_before_they_go(store, system_clock):
    mem = store.open()
    id = mem.observe("The upload limit is 10 MB.").outcomes[0].memory.id
    system_clock.advance(days=YEARS)
    seen = []
    assert texts(mem.lapsing()) == ["The upload limit is 10 MB."]
    for _ in range(45):
        seen.append(([memory.status for memory in mem.list(status=None)], len(messages_stored(store, system_clock))))
        system_clock.advance(days=1)
    assert seen == [(["expired"], 1)] * 7 + [(["archived"], 0)] * 30 + [([], 0)] * 8
    with pytest.raises(wellkept.NotFound):
        mem.get(id)


def test_a_store_that_is_used_only_now_and_then_is_swept_too(store, system_clock):
    store.open().observe("Has anyone fed Zanzibar?")
    for _ in range(3):
        system_clock.advance(days=50)
        store.open().list()
    assert messages_stored(store, system_clock) == []


def test_a_sweep_by_a_given_clock_archives_however_late_it_comes(mem, clock):
    id = mem.remember("The upload limit is 10 MB.").memory.id
    clock.advance(days=YEARS)
    assert [mem.sweep()["memories_deleted"] for _ in range(2)] == [0, 0] and mem.get(id).status == "archived"
    clock.advance(days=-YEARS)
    assert mem.confirm(id).status == "current"


@pytest.fixture
def old_history(store, system_clock):
    then = store.open(clock=lambda: system_clock.now - timedelta(days=400))
    then.observe_many([{"text": f"Has anyone fed Zanzibar {number} times?"} for number in range(5)])
    return then


@pytest.mark.parametrize("call", ["context", "list", "projects"])
def test_reading_alone_applies_retention(store, system_clock, old_history, call):
    getattr(store.open(role="reader"), call)()
    assert messages_stored(store, system_clock) == []


@pytest.mark.local_only("making the token sweeps too")
def test_a_call_sweeps_a_bounded_share_and_a_dry_run_none(store, system_clock, old_history, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    mem = store.open()
    mem.forget(about="nobody", dry_run=True)
    mem.consolidate(dry_run=True)
    left = []
    for _ in range(4):
        left.append(len(messages_stored(store, system_clock)))
        mem.list()
    assert left == [5, 3, 1, 0]


@pytest.mark.local_only("it calls the engine")
def test_a_server_sweeps_tenants_that_no_longer_call(store, system_clock, old_history, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    sweep_every_tenant(store.open(tenant="other")._engine)
    assert messages_stored(store, system_clock) == []


@pytest.mark.parametrize("options", [{}, {"everything": True}, {"format": "csv"}, {"format": "markdown"}])
def test_what_has_outlived_retention_is_not_exported_even_before_a_sweep(mem, clock, tmp_path, options):
    mem.observe("Has anyone fed Zanzibar?")
    mem.remember("The old wiki runs on MediaWiki.", expires=timedelta(days=10))
    mem.remember("The upload limit is 10 MB.")
    clock.advance(days=98)
    mem.remember("The draft lives in offer.md.", type="working")
    clock.advance(days=2)
    mem.export(tmp_path / "out", **options)
    exported = (tmp_path / "out").read_text()
    assert "10 MB" in exported and not any(word in exported for word in ("Zanzibar", "MediaWiki", "offer.md"))


@pytest.mark.local_only("a backup is made on the server itself")
def test_a_forget_under_a_wrong_clock_does_not_poison_restores(store, system_clock, tmp_path):
    mem = store.open()
    mem.observe_many([{"text": "Has anyone fed Zanzibar?"}, {"text": "Is the kiln hot?"}])
    mem.backup(tmp_path / "before")
    system_clock.advance(days=YEARS)
    mem.forget(about="Zanzibar")
    wellkept.restore(tmp_path / "before", store.location)
    system_clock.advance(days=-YEARS)
    assert texts(mem.history()) == ["Is the kiln hot?"]
    mem.observe("Is the shed cold?")
    mem.backup(tmp_path / "after")
    for name, count in (("before", 1), ("after", 2)):
        wellkept.restore(tmp_path / name, store.location)
        assert len(mem.history()) == count and not store.holds("Zanzibar")


@pytest.mark.parametrize("days", [YEARS, -YEARS])
@pytest.mark.parametrize("selector", [{"project": "ocelot"}, {"user": "marguerite"}])
@pytest.mark.local_only("a backup is made on the server itself")
def test_a_restore_orders_erasures_and_backups_without_the_clock(store, mem, clock, tmp_path, selector, days):
    hers = mem.scoped(user="marguerite", project="ocelot")
    hers.remember("The brand colour is teal.")
    mem.backup(tmp_path / "before")
    clock.advance(days=days)
    hers.forget(**selector)
    clock.advance(days=-days)
    hers.remember("The logo is round.")
    mem.backup(tmp_path / "after")
    wellkept.restore(tmp_path / "after", store.location)
    assert texts(hers.list()) == ["The logo is round."]
    hers.forget(**selector)
    for name in ("before", "after"):
        wellkept.restore(tmp_path / name, store.location)
        assert not store.holds("ocelot")


@pytest.mark.parametrize("wrong", ["date", "clock", "restatement"])
@pytest.mark.parametrize("call", ["remember", "correct"])
def test_a_memory_dated_ahead_can_be_updated(mem, clock, wrong, call):
    if wrong == "restatement":
        mem.remember("The API listens on port 3000.")
    clock.advance(days=YEARS * (wrong == "clock"))
    old = mem.remember("The API listens on port 3000.", at=None if wrong == "clock" else "2099-01-01").memory
    clock.advance(days=-YEARS * (wrong == "clock"), seconds=1)
    text = "The API listens on port 8080 now."
    outcome = mem.remember(text) if call == "remember" else mem.correct(old.id, text)
    assert outcome.change == "superseded" and texts(mem.recall("API port")) == [text]
    assert mem.get(old.id).valid_until == clock.now


def test_an_old_statement_does_not_override_one_that_is_dated_ahead(mem):
    mem.remember("I live in Berlin.", at="2099-01-01")
    mem.remember("I moved to Lisbon.", at="2021-01-01")
    assert texts(mem.list()) == ["I live in Berlin."]


@pytest.mark.parametrize("source", ["user", "agent"])
@pytest.mark.parametrize(
    ("text", "options", "days"),
    [("I'm allergic to peanuts.", {"sensitive": True}, 360), ("I prefer dark mode.", {"type": "preference"}, 1095)],
)
def test_the_user_is_warned_before_a_expire_and_saying_it_again_renews(mem, clock, text, options, days, source):
    id = mem.remember(text, **options).memory.id
    clock.advance(days=days - 61)
    assert mem.lapsing() == [] and "about to expire" not in mem.context()
    clock.advance(days=2)
    assert [memory.id for memory in mem.lapsing()] == [memory.id for memory in mem.review()] == [id]
    assert "about to expire" in mem.context() and id in mem.context() and "peanuts" not in mem.context()
    assert "about to expire" in mem.context(text) and mem.context("What is the capital of Australia?") == ""
    assert mem.scoped(user="ben").context() == ""
    assert all(len(mem.context(budget=budget)) <= budget for budget in range(0, 1300, 50))
    assert mem.remember(text, source=source).change == "reinforced"
    clock.advance(days=100)
    assert mem.get(id).status == "current" and mem.lapsing() == []


def test_what_is_meant_to_end_or_cannot_gives_no_warning(mem, clock):
    mem.remember("I prefer dark mode.", type="preference", expires=timedelta(days=360))
    mem.remember("I'm allergic to peanuts.", sensitive=True, pinned=True)
    mem.scoped(project="site").remember("The designer has diabetes.", sensitive=True, scope="project")
    mem.complete_project("site")
    clock.advance(days=350)
    assert mem.scoped(project="site").lapsing() == []


@pytest.mark.parametrize("day", ["2030-03-03", date(2030, 3, 3)], ids=repr)
def test_an_end_date_includes_its_day(store, clock, configured, day):
    mem = store.open(clock=clock, config=configured('timezone = "Asia/Tokyo"'))
    mem.remember("The office is closed for painting.", expires=day)
    mem.remember("The lift is out of order.", expires="2030-03-03T00:00")
    clock.now = datetime.fromisoformat("2030-03-03T23:59+09:00")
    assert texts(mem.list()) == ["The office is closed for painting."]
    clock.advance(minutes=1)
    assert mem.list() == []


@pytest.mark.parametrize(
    ("cell", "hour"),
    [("2030-03-03", 23), ("3 March 2030", 23), ("47545", 23), ("2030-03-03 00:00", 0), ("47545.5", 12)],
)
def test_an_imported_end_date_includes_its_day(folder, clock, configured, tmp_path, cell, hour):
    mem = folder.open(clock=clock, config=configured('timezone = "UTC"'))
    (tmp_path / "facts.csv").write_text(f"text,expires\nThe office is closed for painting.,{cell}\n")
    mem.import_from(tmp_path / "facts.csv")
    assert [(memory.deadline.date(), memory.deadline.hour) for memory in mem.list()] == [(date(2030, 3, 3), hour)]


RULE = "Never deploy billing on Fridays."


def test_a_projects_memories_last_until_it_is_completed(mem, clock):
    billing = mem.scoped(project="billing")
    rule = billing.remember(RULE).memory
    for _ in range(4):
        clock.advance(days=400)
        assert texts(billing.recall("Can we deploy billing on Friday?")) == [RULE]
        assert billing.consolidate().dropped == billing.lapsing() == [] and not any(mem.sweep().values())
    billing.correct(rule.id, "Never deploy billing on Thursdays.")
    clock.advance(days=31)
    mem.sweep()
    assert len(billing.versions(rule.id)) == 2
    mem.complete_project("billing")
    for days in (366, 31):
        clock.advance(days=days)
        mem.sweep()
    assert billing.list(status=None) == []


def test_a_shortened_lifetime_holds_in_a_project(store, clock, configured):
    mem = store.open(clock=clock, project="billing", config=configured("[retention]\nproject = { keep = 40 }"))
    mem.remember(RULE, type="project")
    clock.advance(days=35)
    assert texts(mem.lapsing()) == texts(mem.review()) == [RULE]


@pytest.mark.parametrize("tell", ["lapsing", "review", "context"])
@pytest.mark.parametrize("options", [{"type": "semantic"}, {"type": "episodic"}, {"sensitive": True}], ids=str)
def test_what_expires_while_the_user_is_away_waits_until_they_are_told(mem, clock, tmp_path, tell, options):
    id = mem.remember("The kiln is in the barn.", **options).memory.id

    def is_kept_after(days):
        clock.advance(days=days)
        mem.export(tmp_path / "out.jsonl")
        mem.sweep()
        is_kept = bool(mem.list(status=None))
        assert is_kept == ("kiln" in (tmp_path / "out.jsonl").read_text())
        return is_kept

    assert is_kept_after(800) and is_kept_after(800) and mem.recall("Where is the kiln?") == []
    told = getattr(mem, tell)()
    assert id in str(told) and (tell != "context" or "kiln" not in told)
    assert is_kept_after(29) and [memory.id for memory in mem.lapsing()] == [id]
    assert not is_kept_after(2)


def test_a_renewal_voids_the_notice(mem, clock):
    id = mem.remember("The kiln is in the barn.", type="semantic").memory.id
    clock.advance(days=800)
    mem.sweep()
    assert mem.confirm(mem.review()[0].id).status == "current"
    for days in (800, 31):
        clock.advance(days=days)
        mem.sweep()
    assert mem.get(id).status == "archived"


def test_deletion_can_be_set_not_to_wait_for_a_notice(store, clock, configured):
    mem = store.open(clock=clock, config=configured("[retention]\nwait_for_notice = false"))
    mem.remember("The kiln is in the barn.", type="semantic")
    for days in (800, 31):
        clock.advance(days=days)
        mem.sweep()
    assert mem.list(status=None) == []
