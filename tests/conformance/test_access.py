from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import share

import wellkept


def texts(found):
    return [item.text for item in found]


def test_a_project_is_seen_from_inside_or_when_the_query_names_it(mem):
    mem.scoped(project="client-a").remember("Reports must be PDF.")
    mem.scoped(project="client-b").remember("Reports must be DOCX.")
    assert texts(mem.scoped(project="client-b").recall("Which format must reports be in?")) == ["Reports must be DOCX."]
    assert texts(mem.recall("Create Client A's PDF report.")) == ["Reports must be PDF."]
    assert mem.recall("Reports for Client A and Client B") == mem.recall("reports") == mem.list() == []


def test_two_users_each_recall_their_own_sam(mem):
    facts = {"ana": "Sam is my dentist.", "ben": "Sam is my landlord."}
    assert [mem.scoped(user=user).remember(text).change for user, text in facts.items()] == ["created"] * 2
    assert all(texts(mem.scoped(user=user).recall("Who is Sam?")) == [text] for user, text in facts.items())
    assert mem.scoped(user="eve").recall("What did ana tell you about Sam?") == []


def test_scores_do_not_depend_on_other_users(mem):
    mem.observe_many([{"text": "The kiln is hot."}, {"text": "The shed is cold."}])
    before = [hit.score for hit in mem.search("kiln shed")]
    mem.scoped(user="other").observe_many([{"text": "The kiln again."}] * 30)
    assert [hit.score for hit in mem.search("kiln shed")] == before


def test_roles_bound_what_a_handle_may_do_and_refusals_are_audited(mem, tmp_path):
    id = mem.remember("The brand colour is teal.").memory.id
    reader, writer = mem.scoped(role="reader"), mem.scoped(role="writer")
    refused = [
        lambda: reader.remember("I like tea."),
        lambda: reader.confirm(id),
        lambda: reader.forget(id),
        lambda: reader.export(tmp_path / "out"),
        lambda: reader.scoped(role="writer"),
        lambda: writer.scoped(user="other"),
        lambda: writer.forget(user="other"),
        lambda: writer.export(tmp_path / "out", everything=True),
    ]
    for call in refused:
        with pytest.raises(wellkept.Denied):
            call()
    assert len(mem.events(action="denied")) == len(refused)
    assert reader.recall("brand colour") and writer.forget(id).verified


@pytest.mark.local_only("a backup is made on the server itself")
def test_only_an_admin_makes_a_backup(mem, tmp_path):
    with pytest.raises(wellkept.Denied):
        mem.scoped(role="writer").backup(tmp_path / "out")
    assert len(mem.events(action="denied")) == 1


def test_a_shared_project_shows_its_memories_only_until_revoked(mem):
    owner, guest = (mem.scoped(user=user, project="site") for user in ("ana", "ben"))
    fact = owner.observe("The brand colour is teal.").outcomes[0].memory
    owner.remember("I prefer dark mode.")
    owner.remember("The designer has diabetes.", sensitive=True)
    share(owner, "site", "ben")
    assert texts(guest.list(status=None)) == texts(guest.recall("brand colour")) == [fact.text]
    assert guest.search("brand colour") == guest.recall("diabetes") == []
    for call in (
        lambda: guest.remember("The logo is round."),
        lambda: guest.reject(fact.id),
        lambda: guest.forget(fact.id),
    ):
        with pytest.raises(wellkept.Denied):
            call()
    share(owner, "site", "ben", role="writer")
    assert guest.correct(fact.id, "The brand colour is navy.").memory.user == "ben"
    with pytest.raises(wellkept.Denied):
        guest.share_project("site", "eve")
    owner.unshare_project("site", "ben")
    assert guest.recall("brand colour") == guest.projects() == []
    assert texts(owner.recall("brand colour")) == ["The brand colour is navy."]


def test_events_are_chained_filtered_and_hold_no_words(mem, clock):
    id = mem.scoped(project="ocelot").remember("The brand colour is teal.").memory.id
    clock.advance(days=2)
    mem.scoped(project="ocelot").correct(id, "The brand colour is navy.", reason="Rebranding.")
    events = mem.events()
    assert [event.number for event in events] == list(range(1, len(events) + 1))
    assert [event.action for event in mem.events(record=id)] == ["created", "superseded"]
    assert mem.events(since=clock.now) == mem.events(after=2) == events[2:]
    assert not any(word in str(events) for word in ("teal", "ocelot", "Rebranding"))
    assert mem.scoped(user="other").events() == []
    assert all(check.ok for check in mem.doctor())


WHO = st.tuples(st.sampled_from(["t1", "t2"]), st.sampled_from(["ana", "ben"]), st.sampled_from([None, "p1", "p2"]))
BY_ID = (
    "get",
    "versions",
    "confirm",
    "reject",
    "undo",
    "can_undo",
    "pin",
    "unpin",
    "complete_task",
    "forget",
    "undo_consolidation",
)
PLAIN = (
    "list",
    "history",
    "review",
    "handoff",
    "subjects",
    "recap",
    "context",
    "events",
    "metrics",
    "projects",
    "current_project",
    "lapsing",
    "invitations",
    "sessions",
    "receipts",
    "profile",
    "distillations",
)
CHORES = ("consolidate", "sweep", "end_session", "catch_up", "doctor", "rebuild", "skills", "sync_markdown")
OF_THE_TENANT = ("tenant_facts", "tokens")
BY_QUERY = ("recall", "search", "context", "context_with_ids", "about")
# These take no record of anyone else's, or are an administrator's view of the whole store.
ELSEWHERE = {
    "close",
    "scoped",
    "backup",
    "rescrub",
    "ingest",
    "import_from",
    "map_folder",
    "remember_many",
    "observe_many",
    "save_skill",
    "skill",
    "upload_file",
    "update_file",
    "revert_file",
    "delete_file",
    "files",
    "read_file",
    "file_history",
    "file_diff",
    "scrub",
    "similarity",
    "users",
    "fixes",
    "broken_rules",
    "add_tenant_fact",
    "clear_tenant_facts",
    "create_token",
    "revoke_token",
    "begin_distillation",
    "finish_distillation",
}
BY_PROJECT = ("accept_project", "complete_project", "rename_project", "share_project", "unshare_project")


def test_the_leak_test_knows_every_public_method():
    public = {name for name in dir(wellkept.Handle) if not name.startswith("_")}
    tried = {
        *BY_ID,
        *PLAIN,
        *CHORES,
        *OF_THE_TENANT,
        *BY_QUERY,
        *BY_PROJECT,
        "remember",
        "observe",
        "correct",
        "lookup",
        "conversation",
        "export",
        "agenda",
        "calendar",
        "distill",
        "move",
    }
    assert public == tried | ELSEWHERE


@pytest.mark.local_only("a token reaches one tenant")
def test_no_public_method_leaks_across_tenants_users_or_projects(mem, tmp_path):
    def handle(who):
        return mem.scoped(tenant=who[0], user=who[1], project=who[2])

    def mark(who):
        return "zq" + "x".join(map(str, who))

    everyone = [(t, u, p) for t in ("t1", "t2") for u in ("ana", "ben") for p in (None, "p1", "p2")]
    said = {who: handle(who).observe(f"The {mark(who)} server uses nginx.") for who in everyone}
    for who in everyone:
        handle(who).remember(f"The {mark(who)} audit is due tomorrow.")
    ids = {who: observed.outcomes[0].memory.id for who, observed in said.items()}

    @settings(max_examples=20)
    @given(WHO, WHO)
    def check(caller, target):
        own = {caller, (*caller[:2], None)}
        me, query, before = handle(caller), f"{mark(target)} server nginx", handle(target).list(status=None)
        seen = [getattr(me, name)() for name in PLAIN + CHORES + OF_THE_TENANT] + [
            getattr(me, name)(query) for name in BY_QUERY
        ]
        seen.append(me.distill(dry_run=True))
        seen.append(me.remember("Some server uses nginx.", source="tool", scope="personal"))
        by_id_and_more = (lambda id: me.correct(id, "It is gone."), lambda id: me.move(id, project=None))
        if target not in own:
            for call in [*(getattr(me, name) for name in BY_ID), *by_id_and_more]:
                with pytest.raises(wellkept.NotFound):
                    call(ids[target])
        if target[:2] != caller[:2]:  # these reach all the user's own projects
            assert me.lookup([ids[target], said[target].id]) == []
            with pytest.raises(wellkept.NotFound):
                me.conversation(said[target].id)
        for name in BY_PROJECT:
            with suppress(wellkept.NotFound):
                seen.append(
                    getattr(me, name)("ben/p9", *([] if name in ("accept_project", "complete_project") else ["eve"]))
                )
        assert not any(mark(who) in str(seen) for who in everyone if who not in own)
        me.export(tmp_path / "out.jsonl")
        users_own = (tmp_path / "out.jsonl").read_text() + str(me.forget(about="nginx", dry_run=True))
        users_own += str(me.agenda()) + me.calendar()
        assert not any(mark(who) in users_own for who in everyone if who[:2] != caller[:2])
        assert target[:2] == caller[:2] or handle(target).list(status=None) == before

    check()


def test_a_tokens_days_and_id_are_checked(local):
    with pytest.raises(wellkept.BadInput):
        local.create_token(days="30")
    with pytest.raises(wellkept.BadInput):
        local.revoke_token(None)
