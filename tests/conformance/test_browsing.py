"""Reading as a person does: by session, by id, by part of a word, and across projects."""

import pytest
from support import share

import wellkept


def texts(found):
    return [item.text for item in found]


def say(mem, *lines):
    return [observed.id for observed in mem.observe_many({"text": line, "role": "assistant"} for line in lines)]


@pytest.fixture
def site(mem):
    return mem.scoped(project="site", session="one")


def test_sessions_come_latest_first_with_their_recaps_and_lessons(mem, site, clock):
    first, _ = say(site, "The kiln is in the barn.", "That is all for today.")
    memory = site.remember("The kiln is in the barn.", from_message=first).memory
    site.upload_file("one", "notes.txt", b"A file is no turn.")
    for _ in range(2):
        clock.advance(days=1)
        say(mem, "A day without a session.")
    found = mem.sessions(all_projects=True)
    assert [(one.name, one.project, one.messages) for one in found] == [(None, None, 1)] * 2 + [("one", "site", 2)]
    assert found[2].recap == ['Last reply: "That is all for today."'] and found[2].learned == [memory]
    assert mem.sessions() == found[:2] and site.sessions(after=found[0].id, limit=1) == found[1:2]
    mem.forget(session="one")
    assert site.sessions() == found[:2] and site.list(status=None) == []


def test_a_conversation_is_the_turns_around_a_message_in_its_own_session(mem, site, clock):
    ids = say(site, *"abcde")
    say(site.scoped(session="two"), "x")
    found = mem.conversation(ids[3], before=1, after=5)
    assert (texts(found.messages), found.earlier, found.later) == (["c", "d", "e"], 2, 0)
    clock.advance(days=91)
    with pytest.raises(wellkept.NotFound):
        mem.conversation(ids[3])
    assert mem.lookup(ids) == mem.sessions(all_projects=True) == []


def test_nobody_reaches_anothers_history_or_private_memories(store, mem, site):
    (said,) = say(site, "The logo is round.")
    shared = site.remember("The logo is round.", scope="project", from_message=said).memory
    private = site.remember("The budget is tight.", scope="project", sensitive=True).memory
    ids = [private.id, said, shared.id, "no id"]
    assert [record.id for record in mem.lookup(ids)] == ids[:3]
    share(mem, "site", "ben", role="writer")
    ben, stranger = site.scoped(user="ben"), store.open(tenant="other", project="site")
    assert ben.lookup(ids) == [shared] and stranger.lookup(ids) == []
    for other in (ben, stranger):
        assert other.sessions(all_projects=True) == other.history(all_projects=True) == []
        with pytest.raises(wellkept.NotFound):
            other.conversation(said)
        with pytest.raises(wellkept.NotFound):
            other.remember("The logo is blue.", from_message=said)


def test_lists_can_be_reversed_paged_and_narrowed_to_parts_of_words(mem, site):
    lines = ["The Café Größe opens at nine.", "The logo is 100% round.", "The cafeteria has a red door."]
    site.remember(lines[0], type="session")  # on a team's server it rests in Redis
    site.remember_many(lines[1:], type="semantic")
    say(site, *lines)
    for listing in (site.list, site.history):
        newest = listing(newest_first=True, limit=2)
        assert texts(newest + listing(newest_first=True, after=newest[-1].id)) == lines[::-1]
        assert texts(listing(contains="CAFE")) == lines[::2] and texts(listing(contains="door caf")) == lines[2:]
        assert texts(listing(contains="%")) == lines[1:2]
    events = mem.events()
    assert mem.events(newest_first=True, after=events[-1].number) == events[-2::-1]


def test_browsing_chooses_no_project_and_counts_nothing_as_used(mem):
    memory = mem.scoped(project="Quillon").remember("Quillon requires reports in PDF.", scope="project").memory
    question = "What format does Quillon require for reports?"
    assert mem.recall(question, browsing=True) == []
    assert texts(mem.recall(question, browsing=True, all_projects=True)) == [memory.text]
    assert mem.lookup([memory.id])[0].used_at is None and mem.metrics().counts["recalls"] == 0
    assert texts(mem.recall(question)) == [memory.text]


def test_the_review_of_all_projects_has_those_in_which_the_user_can_answer(mem):
    for project, role in (("open", "writer"), ("closed", "reader")):
        mem.scoped(project=project).remember(f"The {project} gate is blue.", source="inference", scope="project")
        share(mem, project, "ben", role=role)
    assert mem.review() == [] and len(mem.review(all_projects=True)) == 2
    assert texts(mem.scoped(user="ben").review(all_projects=True)) == ["The open gate is blue."]


def test_an_upload_without_a_conversation_finds_its_namesake_in_the_same_project_only(mem, site):
    personal = mem.upload_file("chat", "notes.txt", b"one")
    assert (mem.upload_file(None, "notes.txt", b"two").id, mem.files()[0].versions) == (personal.id, 2)
    other = site.upload_file(None, "notes.txt", b"three")
    assert (other.conversation, other.versions, other.project_id) == ("default", 1, site.current_project().id)
    assert len(mem.files()) == 1 and len(mem.files(all_projects=True)) == 2
