from datetime import timedelta

import pytest

import wellkept

pytestmark = pytest.mark.usefixtures("scripted_judge")


def texts(hits):
    return [hit.text for hit in hits]


def test_a_clear_change_supersedes_and_keeps_who_when_and_why(mem, clock):
    old = mem.remember("The API listens on port 3000.").memory
    clock.advance(days=10)
    outcome = mem.observe("The API listens on port 8080 now.").outcomes[0]
    first, second = mem.versions(old.id)
    assert (outcome.change, first.status, first.valid_until) == ("superseded", "superseded", clock.now)
    assert (second.version, second.supersedes, second.user, second.stated_at) == (2, old.id, "me", clock.now)
    assert second.reason and "8080" in second.evidence
    assert [hit.id for hit in mem.recall("API port")] == [second.id]
    assert [hit.id for hit in mem.recall("API port", as_of=clock.now - timedelta(days=5))] == [old.id]
    assert mem.recall("API port", as_of="2029-01-01") == []


@pytest.fixture
def conflict(mem):
    standing = mem.remember("The default branch is main.").memory
    outcome = mem.remember("The default branch is develop.")
    assert (outcome.change, outcome.decision, outcome.memory.status) == ("conflicted", "confirm", "conflicted")
    return standing, outcome.memory


def test_the_standing_memory_stays_in_use_marked_as_disputed(mem, conflict):
    (hit,) = mem.recall("default branch")
    assert (hit.id, hit.disputed, hit.record.conflicts_with) == (conflict[0].id, True, (conflict[1].id,))
    assert "disputed" in hit.why and "disputed" in mem.context() and "develop" in mem.context()
    assert mem.remember("The default branch is develop.").change == "reinforced"
    assert [memory.id for memory in mem.review()] == [conflict[1].id]


@pytest.mark.parametrize(("call", "side", "winner"), [("confirm", 0, 0), ("confirm", 1, 1), ("reject", 1, 0)])
def test_a_person_settles_a_conflict(mem, conflict, call, side, winner):
    getattr(mem, call)(conflict[side].id)
    (hit,) = mem.recall("default branch")
    assert (hit.id, hit.disputed) == (conflict[winner].id, False)
    assert mem.review() == []


def test_rejecting_the_standing_memory_leaves_its_challenger_to_be_confirmed(mem, conflict):
    assert mem.reject(conflict[0].id).status == "invalidated"
    assert [(memory.id, memory.status) for memory in mem.review()] == [(conflict[1].id, "pending")]


def test_a_clear_change_or_a_correction_ends_a_conflict(mem, conflict):
    assert mem.correct(conflict[1].id, "The default branch is trunk.").change == "superseded"
    assert (texts(mem.list()), mem.review()) == (["The default branch is trunk."], [])


def test_there_are_never_two_undisputed_names(mem):
    mem.observe("My name is Ana.")
    assert mem.observe("My name is Eva.").outcomes[0].change in ("superseded", "conflicted")
    assert len(mem.list()) == 1


@pytest.mark.parametrize(
    ("first", "then", "change"),
    [
        ("user", "agent", "conflicted"),
        ("record", "user", "conflicted"),
        ("user", "tool", "conflicted"),
        ("user", "record", "superseded"),
        ("import", "agent", "superseded"),
    ],
)
def test_a_lower_source_never_supersedes_a_higher(mem, first, then, change):
    mem.remember("Client A requires PDF.", source=first)
    assert mem.remember("Client A now accepts DOCX.", source=then).change == change


def test_an_old_statement_never_overrides_a_new_one(mem):
    new = mem.remember("I live in Berlin.", at="2029-06-01").memory
    for _ in range(2):
        mem.remember("I moved to Lisbon.", at="2021-01-01", source="import")
    assert (texts(mem.list()), mem.review()) == (["I live in Berlin."], [])
    assert [(memory.version, memory.status) for memory in mem.versions(new.id)] == [(1, "superseded"), (2, "current")]
    assert "Lisbon" in mem.recall("Where do I live?", as_of="2025-01-01")[0].text


@pytest.mark.parametrize(
    ("guess", "firm"),
    [
        ("I think the staging database is MySQL.", "The staging database is MySQL."),
        ("I guess the default branch is main", "The default branch is main."),
        ("The standup is probably at 9.", "The standup is at 9."),
    ],
)
def test_a_firm_statement_answers_a_guess(mem, guess, firm):
    assert mem.remember(guess).decision == "confirm"
    assert mem.remember(firm).decision == "accept"
    assert (texts(mem.list()), mem.review()) == ([firm], [])


def test_a_firm_statement_leaves_a_guess_that_says_more(mem):
    guess = mem.remember("I think the staging database is MySQL, and that its backups go to a bucket in Dublin.").memory
    mem.remember("The staging database is MySQL.")
    assert texts(mem.review()) == [guess.text]


def test_confirming_a_guess_supersedes_what_has_come_to_stand_against_it(mem):
    guess = mem.remember("The default branch is develop.", source="tool").memory
    mem.remember("The default branch is main.")
    assert mem.confirm(guess.id).status == "conflicted"
    mem.confirm(guess.id)
    assert texts(mem.list()) == [guess.text]


def test_a_correction_is_a_new_version_that_stays_pinned_and_private(mem):
    old = mem.remember("The office code word is heron.", pinned=True, sensitive=True, metadata={"a": 1}).memory
    new = mem.correct(old.id, "Visitors sign in at reception.", reason="The rule was dropped.").memory
    assert (new.version, new.pinned, new.sensitivity, new.metadata) == (2, True, "sensitive", {"a": 1})
    assert new.reason == "The rule was dropped."
    assert mem.correct(old.id, "Visitors wait in the lobby.").memory.supersedes == new.id


def test_a_projects_memory_hides_a_personal_one_there_only(mem):
    mem.remember("Commit messages are written in English.")
    work = mem.scoped(project="amt")
    assert work.remember("Commit messages are written in German.").change == "created"
    assert texts(work.recall("commit messages")) == ["Commit messages are written in German."]
    assert "English" not in work.context()
    assert texts(mem.scoped(project="other").recall("commit messages")) == ["Commit messages are written in English."]


def test_a_memory_ages_whether_or_not_it_is_recalled(mem, clock):
    id = mem.remember("The project uses PostgreSQL for storage.").memory.id
    seen = []
    for _ in range(25):
        mem.recall("PostgreSQL")
        seen.append(mem.get(id).freshness)
        clock.advance(days=31)
    assert list(dict.fromkeys(seen)) == ["fresh", "aging", "stale", "expired"]
    assert (mem.recall("PostgreSQL"), mem.list(), "PostgreSQL" in mem.context()) == ([], [], False)
    assert [memory.id for memory in mem.list(status="expired")] == [id]
    assert mem.get(id).used_at > mem.get(id).validated_at


def test_a_stale_memory_ranks_lower_shows_its_age_and_can_be_revalidated(mem, clock):
    id = mem.remember("The project uses PostgreSQL for storage.").memory.id
    fresh = mem.recall("PostgreSQL")[0].score
    clock.advance(days=200)
    assert mem.recall("PostgreSQL")[0].score < fresh
    assert "6 months ago" in mem.context()
    assert [memory.id for memory in mem.review()] == [id]
    assert (mem.confirm(id).freshness, mem.review()) == ("fresh", [])


def test_a_deadline_expires_when_it_has_passed(mem, clock):
    mem.remember("The deadline for the launch is 2030-01-20.")
    clock.advance(days=12)
    assert mem.recall("launch deadline")
    clock.advance(days=3)
    assert mem.recall("launch deadline") == []


@pytest.mark.parametrize("text", ["I'm allergic to peanuts.", "I prefer concise proposals."])
def test_what_matters_comes_up_for_review_before_it_expires(local, clock, text):
    id, asked = local.remember(text).memory.id, False
    while local.get(id).status == "current":
        asked |= bool(local.review())
        clock.advance(days=30)
    assert asked


def test_sensitive_memories_are_injected_only_when_they_are_relevant_to_the_query(mem):
    allergy, plain = (
        outcome.memory for outcome in mem.remember_many(["I'm allergic to peanuts.", "I prefer dark mode."])
    )
    assert allergy.sensitivity == "sensitive" and allergy.expires_at < plain.expires_at
    assert "peanuts" not in mem.context() + mem.handoff() + mem.context("Which editor theme?")
    assert "peanuts" in mem.context("Am I allergic to anything?")


def test_settings_change_ageing_and_hold_sensitive_memories(folder, clock, configured):
    config = configured("confirm_sensitive = true\n[retention.preference]\nkeep = 4\n")
    mem = folder.open(clock=clock, config=config)
    assert mem.remember("I'm allergic to peanuts.").decision == "confirm"
    assert mem.remember("I prefer dark mode.").memory.expires_at == clock.now + timedelta(days=4)


@pytest.mark.parametrize("type", ["working", "session", "task"])
def test_temporary_memories_belong_to_their_session(mem, clock, type):
    one, other = mem.scoped(session="one"), mem.scoped(session="other")
    assert one.remember("The draft lives in notes/offer.md.", type=type).decision == "temporary"
    assert one.recall("draft offer") and one.list()
    assert other.recall("draft offer") == other.list() == mem.list() == []
    assert one.end_session() == (type != "task")
    assert bool(one.recall("draft offer")) == (type == "task")
    mem.remember("The spare key is under the mat.", type=type)
    clock.advance(hours=25)
    assert mem.recall("spare key") == []


def test_a_handoff_briefs_and_a_task_ends(mem):
    work = mem.scoped(project="site", session="monday")
    work.remember_many(["We decided to go with FastAPI.", "All pages must load in two seconds."])
    work.remember_many(
        ["The launch is due on 2031-03-01.", "The default branch is main.", "The default branch is dev."]
    )
    task = work.remember("Migrate the blog posts.", type="task").memory
    later = mem.scoped(project="site")
    sections = {part.split("\n")[0]: part for part in later.handoff().split("## ")}
    wanted = {"Decisions": "FastAPI", "Requirements": "two seconds", "Open tasks": "blog", "Deadlines": "launch"}
    assert all(word in sections[name] for name, word in (wanted | {"Disputes": "main"}).items())
    assert later.complete_task(task.id).status == "expired"
    assert "blog" not in later.handoff()


def test_a_completed_project_keeps_its_memories_twelve_months(mem, clock):
    work = mem.scoped(project="site")
    work.remember_many(["The site runs on Netlify.", "I prefer dark mode."])
    clock.advance(days=600)
    mem.complete_project("site")
    clock.advance(days=360)
    assert work.recall("Netlify")
    clock.advance(days=10)
    assert texts(work.list()) == ["I prefer dark mode."]


def test_retention_archives_then_deletes_and_a_memory_outlives_its_history(store, mem, clock):
    id = mem.observe("The project uses PostgreSQL for storage.").outcomes[0].memory.id
    clock.advance(days=91)
    assert mem.search("PostgreSQL") == []
    assert mem.sweep()["messages_deleted"] == 1
    assert "PostgreSQL" in mem.get(id).evidence
    clock.advance(days=640)
    assert (mem.sweep()["archived"], mem.get(id).status) == (1, "archived") and mem.lapsing()
    clock.advance(days=30)
    assert mem.sweep()["memories_deleted"] == 1
    assert mem.list(status=None) == []


def test_without_a_clock_a_write_sweeps_in_passing(store, clock):
    clock.advance(days=-4000)
    store.open(clock=clock).observe("An old remark about zebras.")
    store.open().observe("Hello.")
    assert [message.text for message in store.open(clock=clock).history()] == ["Hello."]


KIM = ["Kim leads the design team.", "Kim works from Oslo."]


def test_consolidation_merges_drops_stale_keeps_preferences_and_can_be_undone(mem, clock):
    mem.remember_many(["The old wiki runs on MediaWiki.", "I prefer dark mode."])
    mem.correct(mem.remember("The brand colour is red.").memory.id, "The brand colour is teal.")
    clock.advance(days=400)
    mem.remember_many(KIM)
    before = texts(mem.list())
    assert mem.consolidate(dry_run=True).merges and texts(mem.list()) == before
    done = mem.consolidate()
    assert texts(mem.list()) == [*before[1:3], "Kim leads the design team; works from Oslo."]
    assert mem.undo_consolidation(done.id) == 3
    assert texts(mem.list()) == before


def test_changing_one_fact_of_a_merge_keeps_the_other(mem):
    mem.remember_many(KIM)
    mem.consolidate()
    assert mem.remember("Kim now works from Bergen.").change == "superseded"
    assert texts(mem.list()) == [KIM[0], "Kim now works from Bergen."]


@pytest.fixture
def parts(mem):
    """Two facts that were said in conversation, and have been merged since."""
    said = [mem.scoped(session="monday").observe(text).outcomes[0].memory for text in KIM]
    assert mem.consolidate().merges
    return said


def test_rejecting_one_fact_of_a_merge_leaves_only_the_other(mem, parts):
    merged = texts(mem.list())
    assert mem.reject(parts[1].id).status == "invalidated"
    assert texts(mem.list()) == KIM[:1]
    mem.undo(parts[1].id)
    assert texts(mem.list()) == merged


def test_what_a_rejected_merge_stated_is_not_quoted(mem, parts):
    [merge] = mem.list()
    assert "Oslo" in mem.recap()
    mem.reject(merge.id)
    assert "Kim" not in mem.recap()
    mem.undo(merge.id)
    assert "Oslo" in mem.recap()


def test_a_confirmed_merge_keeps_its_parts_for_as_long_as_it_lasts(mem, clock, parts):
    clock.advance(days=700)
    mem.confirm(mem.list()[0].id)
    clock.advance(days=100)
    mem.sweep()
    mem.remember("Kim now works from Bergen.")
    assert texts(mem.list()) == [KIM[0], "Kim now works from Bergen."]


BERGEN = "Kim now works from Bergen."


def test_a_merge_hands_its_pin_and_confirmation_to_its_parts(mem, parts):
    mem.confirm(mem.pin(mem.list()[0].id).id)
    mem.remember(BERGEN)
    assert [(memory.text, memory.pinned) for memory in mem.list()] == [(KIM[0], True), (BERGEN, True)]
    assert mem.get(parts[0].id).confirmed


@pytest.mark.parametrize("is_swept", [False, True])
def test_a_pinned_merge_keeps_its_parts_for_as_long_as_it_lasts(mem, clock, parts, is_swept):
    mem.pin(mem.list()[0].id)
    clock.advance(days=800)
    if is_swept:
        mem.sweep()
    mem.remember(BERGEN)
    assert texts(mem.list()) == [KIM[0], BERGEN]


def test_a_merge_that_is_revived_from_the_archive_still_has_its_parts(mem, clock, parts):
    [merge] = mem.list()
    clock.advance(days=800)
    mem.sweep()
    mem.confirm(merge.id)
    mem.remember(BERGEN)
    assert texts(mem.list()) == [KIM[0], BERGEN]


@pytest.mark.parametrize("end", ["unpin", "reject"])
def test_the_parts_of_a_merge_that_was_once_pinned_go_when_it_does(mem, clock, parts, end):
    merge = mem.pin(mem.list()[0].id)
    getattr(mem, end)(merge.id)
    for days in (800, 31):
        clock.advance(days=days)
        mem.lapsing()
        mem.sweep()
    assert mem.lookup([merge.id, *(part.id for part in parts)]) == []


def test_the_parts_of_a_merge_end_with_its_completed_project(mem, clock):
    app = mem.scoped(project="app")
    ids = [outcome.memory.id for outcome in app.remember_many(KIM, scope="project")]
    app.consolidate()
    app.complete_project("app")
    assert len(app.lookup(ids)) == 2
    for days in (366, 31):
        clock.advance(days=days)
        app.sweep()
    assert app.lookup(ids) == []


def test_correcting_one_fact_of_a_merge_gives_it_a_new_version(mem, parts):
    assert mem.correct(parts[1].id, "Kim works from Bergen.").change == "superseded"
    assert texts(mem.list()) == [KIM[0], "Kim works from Bergen."] and mem.review() == []
    assert texts(mem.versions(parts[1].id)) == [KIM[1], "Kim works from Bergen."]


@pytest.mark.parametrize("since", ["rejected", "corrected"])
def test_erasing_a_merge_takes_its_parts_and_their_messages(store, mem, parts, since):
    [merge] = mem.list()
    last = mem.reject(merge.id) if since == "rejected" else mem.correct(merge.id, "Kim has left.").memory
    mem.observe("The wiki runs on MediaWiki.")
    assert store.holds("Oslo")
    assert mem.forget(last.id).verified
    assert not store.holds("Oslo") and store.holds("MediaWiki")


@pytest.mark.parametrize(("city", "left"), [("Oslo", 0), ("Bergen", 1)])
def test_erasing_a_fact_takes_a_corrected_merge_that_still_states_it(store, mem, parts, city, left):
    mem.correct(mem.list()[0].id, f"Kim leads the platform team; works from {city}.")
    assert mem.forget(parts[1].id).verified
    assert not store.holds("Oslo") and len(mem.list()) == left


def test_erasing_a_merge_that_came_apart_leaves_its_parts(mem, parts):
    [merge] = mem.list()
    mem.remember(BERGEN)
    mem.forget(merge.id)
    assert texts(mem.list()) == [KIM[0], BERGEN]


def test_undoing_a_consolidation_brings_back_nothing_that_has_been_contradicted_or_said_again(mem, clock):
    mem.remember_many(["The API listens on port 3000.", "The brand colour is teal.", "The wiki runs on MediaWiki."])
    clock.advance(days=200)
    done = mem.consolidate()
    assert len(done.dropped) == 3
    newer = ["The API listens on port 8080 now.", "The brand colour is teal."]
    mem.remember_many(newer)
    assert mem.undo_consolidation(done.id) == 1
    assert texts(mem.list()) == ["The wiki runs on MediaWiki.", *newer]


def test_completing_a_task_again_changes_nothing(mem, clock):
    task = mem.remember("Backfill the old invoices.", type="task").memory
    clock.advance(hours=1)
    done = mem.complete_task(task.id)
    clock.advance(hours=1)
    assert mem.complete_task(task.id) == done
    assert texts(mem.recall("Backfill the old invoices.", as_of=task.stated_at)) == [task.text]


def test_completing_an_earlier_version_of_a_task_is_refused(mem):
    old = mem.remember("Backfill the old invoices.", type="task").memory
    mem.correct(old.id, "Backfill the invoices of last year.")
    with pytest.raises(wellkept.BadInput, match="superseded"):
        mem.complete_task(old.id)
    assert [version.status for version in mem.versions(old.id)] == ["superseded", "current"]


def test_ending_a_session_leaves_what_has_expired_as_it_is(local, clock):
    session = local.scoped(session="long")
    note = session.remember("The draft is open in the second tab.", type="working").memory
    clock.advance(days=2)
    assert session.end_session() == 0
    assert session.get(note.id).expires_at == note.expires_at


def test_metrics_are_computed_from_what_happened(mem, clock, conflict):
    assert mem.metrics().stale_memory_rate is None
    mem.reject(mem.remember("The brand colour is teal.").memory.id)
    mem.recall("default branch")
    clock.advance(days=200)
    mem.recall("default branch")
    mem.forget(about="nobody")
    metrics = mem.metrics()
    assert (metrics.false_memory_rate, metrics.stale_memory_rate, metrics.contradiction_rate) == (0.5, 0.5, 1.0)
    assert (metrics.unauthorized_retrieval_rate, metrics.deletion_completion_rate) == (0, 1)
    assert metrics.retrieval_latency_ms > 0 and metrics.memory_recall is None


def test_what_cannot_be_done_says_why(local):
    old = local.remember("I live in Lisbon.").memory
    new = local.remember("I moved to Berlin.").memory
    with pytest.raises(wellkept.BadInput, match="superseded"):
        local.confirm(old.id)
    with pytest.raises(wellkept.BadInput, match="not a task"):
        local.complete_task(new.id)
    with pytest.raises(wellkept.NotFound, match="no project"):
        local.complete_project("nothing")


def test_reviving_a_expired_memory_supersedes_what_took_its_place(mem, clock):
    old = mem.correct(mem.remember("The default branch is trunk.").memory.id, "The default branch is main.").memory
    clock.advance(days=735)
    mem.remember("The default branch is develop.")
    mem.confirm(old.id)
    assert texts(mem.list()) != [old.text]  # it is first shown as a conflict
    mem.confirm(old.id)
    assert (texts(mem.list()), len(mem.versions(old.id))) == ([old.text], 3)


def test_a_pinned_working_memory_is_in_every_context_of_its_session_and_still_ends(mem, clock):
    mem.pin(mem.remember("The draft lives in notes/offer.md.", type="working").memory.id)
    assert "offer.md" in mem.context("What is the capital of Australia?")
    clock.advance(days=2)
    assert mem.context() == ""


@pytest.mark.parametrize("text", ["The logo is teal.", "The logo is red."])
def test_an_end_date_can_be_taken_off(mem, clock, text):
    old = mem.remember("The logo is teal.", expires=timedelta(days=3)).memory
    assert mem.remember(text, replaces=old.id, expires="none").memory.deadline is None
    clock.advance(days=9)
    assert texts(mem.list()) == [text]


def test_a_merge_that_waits_for_its_notice_keeps_its_parts(mem, clock, parts):
    for days in (800, 31, 31):
        clock.advance(days=days)
        mem.sweep()
    (merge,) = mem.lapsing()
    assert len(mem.lookup([merge.id, *(part.id for part in parts)])) == 3
