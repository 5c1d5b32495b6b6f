"""Who and what memories are about, and erasing all about one of them."""

import pytest
from support import share

import wellkept
from wellkept.core.records import Link
from wellkept.models.protocol import SubjectMention
from wellkept.write.links import links_for


def texts(found):
    return [item.text for item in found]


@pytest.fixture
def family(mem):
    mem.remember_many(["My sister Maya is a nurse.", "Maya lives in Lisbon.", "My sister plays the cello."])
    mem.remember_many(["My brother Teo lives in Porto.", "I prefer short emails."])
    return mem


@pytest.fixture
def harbor(mem):
    work = mem.scoped(project="rebrand", session="one")
    for text in (
        "Harbor Labs requires reports in PDF.",
        "Their CFO is being investigated.",
        "My contact at Harbor Labs is Dana.",
        "The launch colour is teal.",
        "I'm left-handed.",
    ):
        work.observe(text)
    work.remember("Dana prefers morning calls.")
    mem.scoped(project="other").remember("Vireo requires reports in DOCX.")
    return work


def test_a_subject_is_known_by_its_name_and_its_alias(family):
    assert family.subjects()[0] == wellkept.Subject("Maya", ("My sister",), 3)
    assert texts(family.about("maya")) == texts(family.about("my sister")) == texts(family.list())[:3]
    assert family.about("Nobody") == []


def test_recall_follows_an_alias_and_one_link(family):
    assert "Maya lives in Lisbon." in texts(family.recall("Where does my sister live?"))
    family.remember_many(["Rui owns Casa Verde.", "Rui lives in Braga.", "Casa Verde pays monthly."])
    found = texts(family.recall("Where does the owner of Casa Verde live?"))
    assert "Rui lives in Braga." in found and not any("Lisbon" in text or "Porto" in text for text in found)


def test_recall_answers_questions_that_ask_for_a_list(family):
    family.remember_many(
        ["I'm allergic to sesame.", "Harbor Labs requires reports in PDF.", "Vireo is a client of mine."]
    )
    about_me = texts(family.recall("What do you know about me?"))
    assert "I prefer short emails." in about_me and "I'm allergic to sesame." not in about_me
    clients = " ".join(texts(family.recall("Who are my clients?")))
    assert "Harbor Labs" in clients and "Vireo" in clients and "Maya" not in clients
    assert len(family.recall("Tell me about Maya")) == 3


def test_links_obey_scope_and_sensitivity(harbor):
    harbor.remember("Dana's boss Quentin has cancer.", sensitive=True)
    share(harbor, "rebrand", "ben")
    names = {subject.name for subject in harbor.scoped(user="ben", project="rebrand").subjects()}
    assert "Harbor Labs" in names and not {"Quentin", "Vireo"} & names
    assert harbor.scoped(project="other").about("Harbor Labs") == []
    assert "Quentin" in {subject.name for subject in harbor.subjects()}


def test_erasing_a_client_takes_what_points_to_it_and_names_what_stays(harbor, store):
    plan = harbor.forget(about="Harbor Labs", dry_run=True)
    assert plan.preview_projects == ["rebrand"] * len(plan.preview)
    receipt = harbor.forget(about="Harbor Labs")
    assert receipt.verified and receipt.remaining == plan.remaining
    assert '"rebrand"' in receipt.remaining[0] and "Dana" in receipt.remaining[1]
    assert not store.holds("Harbor") and not store.holds("investigated") and store.holds("teal")
    assert "Harbor Labs" not in {subject.name for subject in harbor.subjects()}


def test_the_clients_project_goes_under_the_same_receipt(harbor, store):
    receipt = harbor.forget(about="Harbor Labs", including_projects=["rebrand"])
    assert receipt.verified and receipt.counts["projects"] == 1
    assert not store.holds("teal") and not store.holds("Dana") and store.holds("Vireo")
    (stays,) = receipt.remaining
    assert "personal memory" in stays and "left-handed" in stays
    with pytest.raises(wellkept.BadInput, match="goes with about"):
        harbor.forget(session="one", including_projects=["other"])
    with pytest.raises(wellkept.NotFound):
        harbor.forget(about="Vireo", including_projects=["missing"])


def test_erasing_a_person_follows_their_alias_and_spares_others(family, store):
    family.observe("What should I get my sister for her birthday?")
    family.forget(about="Maya")
    assert not store.holds("sister") and not store.holds("cello") and store.holds("Teo")


def test_a_tie_that_several_have_erases_only_the_one_named(mem):
    mem.remember_many(["My friend Sam is a pilot.", "My friend Ana is a baker."])
    mem.forget(about="Sam")
    assert texts(mem.list()) == ["My friend Ana is a baker."]


def test_a_name_that_matches_nothing_is_answered_with_near_ones(harbor):
    receipt = harbor.forget(about="Harbour Lab")
    assert not any(receipt.counts.values()) and receipt.remaining == [
        "Nothing is about that name. Did you mean: Harbor Labs?"
    ]


@pytest.mark.parametrize("owner", ["my", "our", "the user's"])
def test_a_bare_possessive_is_no_alias(owner):
    mentions = [SubjectMention("org", "Casa Verde"), SubjectMention("kin", owner)]
    assert links_for(f"Casa Verde is {owner} client.", mentions) == (Link("Casa Verde", "org"),)


def test_erasing_a_client_spares_what_else_is_mine(local):
    local.remember_many(["Casa Verde is my client.", "I keep my bicycle in the cellar."])
    local.forget(about="Casa Verde")
    assert [memory.text for memory in local.list()] == ["I keep my bicycle in the cellar."]


@pytest.mark.parametrize(("name", "rest"), [("Rosa Diaz", "lives in Valencia."), ("Tom Baker", "owns Blue Fern.")])
def test_a_full_name_is_one_subject(local, name, rest):
    local.remember(f"{name} {rest}")
    assert name in [subject.name for subject in local.subjects()]


def test_a_tie_outlasts_the_version_that_stated_it_and_counts_agree(family):
    family.correct(family.list()[0].id, "Maya is a midwife.")
    family.remember("The folder is called maya-photos.")
    assert "My sister" not in [subject.name for subject in family.subjects()]
    assert "My sister plays the cello." in texts(family.about("Maya"))
    assert all(subject.count == len(family.about(subject.name)) for subject in family.subjects())
    assert len(family.about("Maya", any_state=True)) == family.forget(about="Maya", dry_run=True).counts["memories"]


def test_a_preview_tells_a_files_versions_from_the_file(mem):
    file = mem.upload_file("chat", "plan.md", b"Ask Quentin about the roof.")
    mem.update_file(file.id, b"The roof is mended.")
    plan = mem.forget(about="Quentin", dry_run=True)
    assert plan.preview == ["Earlier versions of plan.md that name it. The file stays."]
    assert (plan.counts["files"], plan.counts["file_versions"]) == (0, 1)
    assert not any(mem.forget(about="Quentin", keep=plan.preview_ids).counts.values())
    assert mem.forget(about="Quentin").counts == plan.counts and len(mem.file_history(file.id)) == 1
