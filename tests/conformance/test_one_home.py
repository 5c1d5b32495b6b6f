"""Rules that every kind of write shares: what a version inherits, how a long text fits, and who may write."""

import threading
from datetime import timedelta

import made_up
import pytest
from support import many_rules, share

import wellkept
from wellkept.access import authorization

EMAIL = "Summarize this email:\n\n" + "\n\n".join(
    f"I live in Town{number}. We always invoice client {number} in euros, and I prefer short calls on Mondays."
    for number in range(200)
)


@pytest.fixture
def owner(mem):
    owner = mem.scoped(user="ana", project="deals")
    owner.observe("Hello.")
    share(owner, "deals", "ben", role="writer")
    return owner


@pytest.fixture
def member(owner):
    return owner.scoped(user="ben", project="deals")


@pytest.mark.parametrize("how", ["superseded", "corrected", "disputed", "confirmed", "backdated"])
def test_whatever_follows_a_sensitive_memory_is_sensitive(owner, member, clock, how):
    first = owner.remember("The Quill deal is worth 5 million.", sensitive=True).memory
    if how == "superseded":
        second = owner.remember("The Quill deal is now worth 7 million.").memory
    elif how == "corrected":
        second = owner.correct(first.id, "The Quill deal is worth 7 million.").memory
    elif how == "backdated":
        second = owner.remember("The Quill deal is worth 7 million.", at=clock.now - timedelta(days=9)).memory
    else:
        second = owner.remember("The Quill deal is worth 7 million.").memory
        second = owner.confirm(second.id) if how == "confirmed" else second
    assert owner.get(second.id).sensitivity == "sensitive"
    assert member.list(status=None) == [] and "million" not in member.context("Quill deal")


@pytest.mark.parametrize("state", ["pending", "rejected", "expired", "superseded"])
def test_a_correction_is_sensitive_even_if_what_it_names_is_out_of_use(owner, member, clock, state):
    source = "tool" if state == "pending" else "user"
    options = {"source": source, "sensitive": state != "superseded", "expires": timedelta(days=7)}
    first = owner.remember("The Quill deal is worth 5 million.", **options).memory
    if state == "rejected":
        owner.reject(first.id)
    elif state == "expired":
        clock.advance(days=8)
    elif state == "superseded":
        owner.remember("The Quill deal is worth 6 million.", sensitive=True, replaces=first.id)
    assert owner.correct(first.id, "The Quill deal is worth 7 million.").memory.sensitivity == "sensitive"
    assert not any("7 million" in memory.text for memory in member.list(status=None))


@pytest.mark.parametrize("how", ["corrected", "superseded", "confirmed"])
def test_a_new_version_keeps_the_end_date_pin_and_metadata_that_the_caller_gave(mem, clock, how):
    first = mem.remember("The door code is 4417.", expires=timedelta(days=7), pinned=True, metadata={"k": 1}).memory
    if how == "corrected":
        second = mem.correct(first.id, "The door code is 9902.").memory
    elif how == "superseded":
        second = mem.remember("The door code has changed to 9902.").memory
    else:
        second = mem.confirm(mem.remember("The door code is 9902.").memory.id)
    second = mem.get(second.id)
    assert (second.version, second.pinned, second.metadata) == (2, True, {"k": 1})
    assert second.expires_at == clock.now + timedelta(days=7)


@pytest.mark.parametrize(("text", "day"), [("The audit is on 2 April.", "2030-04-02"), ("There is no audit.", None)])
def test_an_end_date_that_the_old_words_named_goes_with_them(mem, text, day):
    first = mem.remember("The audit is due March 14.").memory
    assert f"{first.deadline:%F}" == "2030-03-14"
    deadline = mem.correct(first.id, text).memory.deadline
    assert (deadline and f"{deadline:%F}") == day


def test_a_correction_of_a_temporary_memory_stays_in_its_session(mem):
    session = mem.scoped(session="s")
    second = session.correct(
        session.remember("The kiln is teal.", type="working").memory.id, "The kiln is navy."
    ).memory
    assert (second.type, second.session) == ("working", "s")


def test_a_long_message_is_judged_whole_and_split_only_for_storage(mem, tmp_path):
    (tmp_path / "mail.txt").write_text(EMAIL)
    assert len(EMAIL) > 18_000
    with pytest.raises(wellkept.TooLarge):
        mem.observe(EMAIL)
    assert mem.ingest(tmp_path / "mail.txt", role="user").messages > 10
    assert mem.observe(EMAIL, split=True).new
    assert mem.list(status=None) == [] and "Town150" in mem.search("Town150")[0].text


def test_a_fact_in_a_long_message_is_erased_with_the_piece_that_said_it(mem):
    text = "I'm allergic to sesame.\n\n" + "\n\n".join(f"Is line {number} right?" for number in range(1200))
    (outcome,) = mem.observe(text, split=True, ref="long").outcomes
    stored = len(mem.history())
    assert mem.forget(outcome.memory.id).counts["messages"] == 1
    again = mem.observe(text, split=True, ref="long")
    assert (again.new, again.outcomes, len(mem.history())) == (False, [], stored - 1)


def test_one_message_yields_a_limited_number_of_memories_and_says_so(mem):
    outcomes = mem.observe(many_rules(200)).outcomes
    assert len(outcomes) == 51 and "first 50" in outcomes[-1].reason and outcomes[-1].decision == "reject"


def test_a_handle_scrubs_by_its_stores_rules(folder, configured):
    secret, allowed = made_up.token(), made_up.token()
    mem = folder.open(config=configured(f"[scrub]\nallowlist = ['{allowed}']\nextra_patterns = ['BADGE-\\d+']\n"))
    assert mem.scrub(f"{secret} {allowed} BADGE-7") == f"[REDACTED] {allowed} [REDACTED]"
    assert mem.scrub({"a": [secret, 3]}) == {"a": ["[REDACTED]", 3]}


@pytest.mark.parametrize("change", ["unshare", "demote"])
@pytest.mark.parametrize("call", ["remember", "observe"])
def test_a_grant_that_is_revoked_during_a_write_stops_it(store, owner, member, monkeypatch, change, call):
    standing = owner.remember("The upload limit is 10 MB.").memory
    relate = store.opened[0]._engine.judge.relate

    def revoke_meanwhile(pairs):
        owner.unshare_project("deals", "ben") if change == "unshare" else owner.share_project("deals", "ben")
        return relate(pairs)

    monkeypatch.setattr(store.opened[0]._engine.judge, "relate", revoke_meanwhile)
    with pytest.raises(wellkept.Denied):
        getattr(member, call)("The upload limit is now 25 MB.")
    assert owner.list(status=None) == [standing] and member.events()[-1].action == "denied"


@pytest.mark.parametrize("call", ["confirm", "reject", "pin", "forget", "correct"])
def test_a_grant_that_is_revoked_once_a_call_is_authorized_stops_its_change(owner, member, monkeypatch, call):
    standing = owner.remember("The upload limit is 10 MB.").memory
    authorize, to_revoke = authorization.authorize, ["ben"]

    def revoke_after(engine, caller, *arguments):
        scope = authorize(engine, caller, *arguments)
        if caller.user in to_revoke:
            owner.unshare_project("deals", to_revoke.pop())
        return scope

    monkeypatch.setattr("wellkept.handle.call.authorize", revoke_after)
    with pytest.raises((wellkept.Denied, wellkept.NotFound)):
        getattr(member, call)(standing.id, *["The upload limit is 25 MB."] * (call == "correct"))
    assert not to_revoke and owner.list(status=None) == [standing]


def test_a_neighbour_that_arrives_while_the_judge_works_is_related_too(store, mem, monkeypatch):
    mem.remember("The upload form is on the home page.")
    relate, waiting = store.opened[0]._engine.judge.relate, ["The upload limit is 10 MB."]

    def another_writer_meanwhile(pairs):
        if waiting:
            writer = threading.Thread(target=mem.remember, args=[waiting.pop()])
            writer.start()
            writer.join()  # it would wait for ever if the judge ran under the lock
        return relate(pairs)

    monkeypatch.setattr(store.opened[0]._engine.judge, "relate", another_writer_meanwhile)
    assert mem.remember("The upload limit is 10 MB.").change == "reinforced"


def test_a_dry_run_of_forget_writes_nothing(local, folder):
    local.remember("The brand colour is teal.")
    (path,) = [folder.location / name for name in local.sync_markdown()["files"] if name.endswith("MEMORY.md")]
    path.write_text(path.read_text() + "\n§\nThe logo is round.\n")
    before = (local.events(), local.list(status=None), path.read_text())
    assert local.forget(about="teal", dry_run=True).counts["memories"] == 1
    assert (local.events(), local.list(status=None), path.read_text()) == before


def test_tenant_facts_and_tokens_have_methods_of_their_own(mem):
    assert mem.add_tenant_fact("The office is in Porto.").scope == "tenant"
    assert mem.add_tenant_fact(made_up.token()) is None
    assert [fact.text for fact in mem.scoped(user="ben").tenant_facts()] == ["The office is in Porto."]
    assert mem.clear_tenant_facts().verified and mem.tenant_facts() == []
    with pytest.raises(wellkept.Denied):
        mem.scoped(role="writer").create_token()
