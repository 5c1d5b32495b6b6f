"""Sharing a project takes nothing from its recipient, and neither does ending the share."""

import pytest
from support import share

import wellkept


def texts(found):
    return [item.text for item in found]


@pytest.fixture
def ana(mem):
    ana = mem.scoped(user="ana", project="notes")
    ana.remember("The upload limit is 10 MB.")
    share(ana, "notes", "ben", role="writer")
    return ana


@pytest.fixture
def ben(mem, ana):
    return mem.scoped(user="ben")


def test_an_outcome_says_when_a_write_went_to_anothers_project(ana, ben, tmp_path):
    notes = ben.scoped(project="notes")
    for outcome in (
        notes.remember("The brand colour is teal."),
        notes.observe("The default branch is main.").outcomes[0],
        notes.save_skill("release", "How to release.", "Tag it, then push the tag."),
    ):
        assert outcome.shared_by == "ana" and "ana/notes" in outcome.reason
    (tmp_path / "facts.md").write_text("The API listens on port 3000.")
    assert "ana/notes" in " ".join(notes.ingest(tmp_path / "facts.md", role="user").notes)
    for outcome in (notes.remember("I live in Porto.", scope="personal"), ana.remember("The logo is round.")):
        assert outcome.shared_by is None and "ana/notes" not in outcome.reason


@pytest.mark.parametrize("settings", ["", "[sharing]\nrequire_acceptance = false"])
def test_a_share_takes_effect_only_on_acceptance(store, configured, settings):
    ben, query = store.open(user="ben", config=configured(settings)), "What is the upload limit in notes?"
    ana = ben.scoped(user="ana", project="notes")
    theirs, namesake = ben.scoped(project="ana/notes"), ben.scoped(project="notes")
    ana.remember("The upload limit is 10 MB.")
    ana.share_project("notes", "ben", role="writer")
    assert ben.projects() == theirs.list() == [] and ben.invitations()[0].owner == "ana"
    assert ben.context(query) == namesake.context(query) == namesake.context() == ""
    with pytest.raises(wellkept.BadInput, match="not accepted"):
        theirs.remember("The logo is round.")
    assert namesake.remember("The brand colour is teal.").memory.owner == "ben"
    assert ben.accept_project("notes").accepted_by == ben.accept_project("ana/notes").accepted_by == ("ben",)
    assert ben.invitations() == [] and len(ben.events(action="project-accepted")) == 1
    ana.share_project("notes", "ben", role="reader")
    assert texts(theirs.list()) == texts(ana.list()) == ["The upload limit is 10 MB."]
    ana.unshare_project("notes", "ben")
    with pytest.raises(wellkept.NotFound, match="Nobody has shared"):
        ben.accept_project("notes")
    ana.share_project("notes", "ben")
    assert theirs.list() == []


def test_a_query_names_an_accepted_project(ben):
    assert texts(ben.recall("What is the upload limit in my notes?")) == ["The upload limit is 10 MB."]


def test_an_erased_owners_project_does_not_pass_to_someone_who_was_only_invited(mem, ana, ben):
    ben.scoped(project="notes").remember("The brand colour is teal.")
    ana.unshare_project("notes", "ben")
    ana.share_project("notes", "eve")
    mem.forget(user="ana")
    assert mem.scoped(user="eve").projects() == []


@pytest.mark.parametrize("is_old", [True, False])
def test_an_old_export_keeps_the_shares_that_were_used(mem, ana, ben, tmp_path, is_old):
    ben.scoped(project="notes").remember("The brand colour is teal.")
    ana.unshare_project("notes", "ben")
    for user in ("ben", "eve"):
        ana.share_project("notes", user)
    mem.export(out := tmp_path / "out.jsonl", everything=True)
    if is_old:
        out.write_text(out.read_text().replace(', "shares_need_acceptance": true', ""))
    with wellkept.open(tmp_path / "new", user="ana") as new:
        new.import_from(out)
        assert new.projects()[0].accepted_by == (("ben",) if is_old else ())


@pytest.fixture
def left_behind(ana, ben):
    notes = ben.scoped(project="notes", session="monday")
    ids = {
        "Zanzibar": notes.observe("Has anyone fed Zanzibar?").id,
        "marzipan": notes.upload_file("chat", "a.md", b"The marzipan is in the shed.").id,
        "diabetes": notes.remember("The designer has diabetes.", sensitive=True, scope="project").memory.id,
    }
    ana.unshare_project("notes", "ben")
    return ids


def test_after_an_unshare_a_members_own_records_are_in_their_export(ben, left_behind, tmp_path, clock):
    ben.export(tmp_path / "out.jsonl")
    assert "upload limit" not in (tmp_path / "out.jsonl").read_text()
    with wellkept.open(tmp_path / "new", user="ben", project="notes", clock=clock) as new:
        new.import_from(tmp_path / "out.jsonl")
        assert new.read_file(left_behind["marzipan"]) == b"The marzipan is in the shed."
        assert new.search("Zanzibar") and texts(new.list()) == ["The designer has diabetes."]


def test_after_an_unshare_a_member_can_erase_each_of_their_records(store, ana, ben, left_behind):
    for word, id in left_behind.items():
        previewed = "File: a.md" if word == "marzipan" else word
        assert store.holds(word) and previewed in str(ben.forget(id, dry_run=True).preview)
        with pytest.raises(wellkept.NotFound):
            ana.forget(id)
        assert ben.forget(id).verified and not store.holds(word)
    with pytest.raises(wellkept.NotFound):
        ben.forget(ana.list()[0].id)


@pytest.mark.parametrize("selector", [{"project": "notes"}, {"project": "ana/notes"}, {"session": "monday"}])
def test_after_an_unshare_a_member_can_erase_their_part_whole(store, ana, ben, left_behind, selector):
    assert ben.forget(**selector).verified and not store.holds("Zanzibar")
    assert store.holds("diabetes") == store.holds("marzipan") == ("session" in selector)
    assert texts(ana.list()) == ["The upload limit is 10 MB."]


def test_an_erased_owners_project_passes_to_a_member_before_a_former_one(mem, ana, ben):
    ben.scoped(project="notes").remember("The brand colour is teal.")
    ana.unshare_project("notes", "ben")
    share(ana, "notes", "eve", role="writer")
    mem.scoped(user="eve", project="notes").remember("The logo is round.")
    mem.forget(user="ana")
    assert ben.projects() == [] and mem.scoped(user="eve").projects()[0].owner == "eve"


def test_an_inherited_project_does_not_take_the_place_of_the_heirs_own(mem, ana, ben, clock):
    ben.scoped(project="notes").remember("The brand colour is teal.")
    share(ana, "notes", "eve")
    clock.advance(days=1)
    ben.scoped(project="private").remember("The logo is round.")
    ben.rename_project("private", "Notes")
    mem.forget(user="ana")
    ben.scoped(project="notes").remember("The wiki runs on MediaWiki.")
    assert texts(ben.scoped(project="notes").list()) == ["The logo is round.", "The wiki runs on MediaWiki."]
    assert texts(mem.scoped(user="eve", project="notes-2").list()) == ["The brand colour is teal."]


def test_an_erased_owners_project_passes_to_a_member_who_has_only_a_file_in_it(mem, ana, ben):
    content = b"%PDF-1.4 a drawing"
    file = ben.scoped(project="notes").upload_file("c", "drawing.pdf", content)
    mem.forget(user="ana")
    assert ben.scoped(project="notes").read_file(file.id) == content


@pytest.mark.parametrize(
    ("before", "after", "restored"),
    [
        ([], [None], None),
        ([], ["reader"], "reader"),
        ([], [None, "reader"], "reader"),
        ([], ["reader", "writer"], "writer"),
        ([], ["reader", None], None),
        ([None, "writer"], [], "writer"),
        ([None, "writer"], [None], None),
        (["reader"], ["writer"], "reader"),
    ],
)
@pytest.mark.local_only("a backup is made on the server itself")
def test_a_restore_gives_no_one_back_what_they_have_lost(store, ana, clock, tmp_path, before, after, restored):
    def change(roles):
        for role in roles:
            clock.advance(days=-1)  # their order must not rest on the clock
            ana.share_project("notes", "ben", role=role) if role else ana.unshare_project("notes", "ben")

    share(ana, "notes", "eve")
    change(before)
    ana.backup(tmp_path / "backup")
    change(after)
    ana.export(tmp_path / "tombstones", format="tombstones")
    assert not any(word in (tmp_path / "tombstones").read_text() for word in ("ben", "notes"))
    wellkept.restore(tmp_path / "backup", store.location)
    wellkept.restore(tmp_path / "backup", tmp_path / "new", tombstones=tmp_path / "tombstones")
    with wellkept.open(tmp_path / "new", user="ana") as new:
        grants = {"eve": "reader"} | ({"ben": restored} if restored else {})
        assert ana.projects()[0].shared_with == new.projects()[0].shared_with == grants


@pytest.mark.parametrize("role", ["writer", "reader"])
def test_a_member_who_reads_their_export_back_still_reaches_the_shared_project(ana, ben, tmp_path, role):
    notes = ben.scoped(project="notes")
    notes.remember("The brand colour is teal.")
    share(ana, "notes", "ben", role=role)
    before = notes.list()
    ben.export(tmp_path / "out.jsonl")
    ben.import_from(tmp_path / "out.jsonl")
    assert [project.owner for project in ben.projects()] == ["ana"] and notes.list() == before


@pytest.mark.parametrize(("role", "added"), [("writer", 1), ("reader", 0)])
def test_an_export_adds_to_a_shared_project_only_for_a_writer(ana, ben, tmp_path, role, added):
    memory = ben.scoped(project="notes").remember("The brand colour is teal.").memory
    share(ana, "notes", "ben", role=role)
    ben.export(out := tmp_path / "out.jsonl")
    out.write_text(
        out.read_text().replace(memory.id, memory.id[:-4] + "zzzz").replace(memory.text, "The font is Inter.")
    )
    ben.import_from(out)
    assert len(ana.list()) == 2 + added
