"""An erasure takes no more than was meant, and says what it may have missed."""

import pytest

import wellkept

CLIENTS = b"Harbor Labs: net 30\nCasa Verde: net 45\nVireo: net 60\n"


def texts(found):
    return [item.text for item in found]


def row(plan, kind, words):
    rows = zip(plan.preview_ids, plan.preview_kinds, plan.preview, strict=True)
    return next(id for id, its_kind, text in rows if its_kind == kind and words in text)


@pytest.fixture
def work(mem):
    work = mem.scoped(project="studio", session="one")
    work.observe("Harbor Labs requires reports in PDF.")
    return work


@pytest.mark.parametrize(
    "turns",
    [
        ["As for Casa Verde, they always want invoices in Spanish."],
        ["Regarding Northwind: their invoices are in Spanish."],
        ["Priya told me she wants it in Spanish."],
        ["Speaking of Birch Press, do they read Spanish?"],
        ["Has Casa Verde called yet?", "They always want invoices in Spanish."],
        ["Harbor Labs is done. Now open the folder for Casa Verde.", "They always want invoices in Spanish."],
    ],
    ids=lambda turns: turns[0],
)
def test_what_goes_on_to_someone_else_stays(local, turns):
    for turn in ("Harbor Labs requires reports in PDF.", *turns):
        local.observe(turn)
    learned = [memory.text for memory in local.list() if "Spanish" in memory.text and "Harbor" not in memory.text]
    assert local.forget(about="Harbor Labs").verified
    assert texts(local.history())[-1] == turns[-1] and set(learned) <= set(texts(local.list()))
    assert "Harbor" not in str(texts(local.history()))


def test_what_is_learned_of_another_client_is_not_put_down_to_the_last_one(local):
    for turn in ("Harbor Labs requires reports in PDF.", "As for Casa Verde, they always want invoices in Spanish."):
        local.observe(turn)
    local.forget(about="Harbor Labs")
    (stays,) = texts(local.list())
    assert "Casa Verde" in stays and "Spanish" in stays


@pytest.mark.parametrize(
    "turn",
    ["On Monday they moved to Zanzibar.", "Honestly their CFO is in Zanzibar.", "In Portugal they have an office."],
)
def test_what_goes_on_about_it_goes(local, turn):
    for said in ("Harbor Labs requires reports in PDF.", turn):
        local.observe(said)
    assert local.forget(about="Harbor Labs").verified and local.history() == local.list() == []


def test_what_is_as_much_about_others_is_offered_apart(store, work):
    file = work.upload_file("chat", "clients.txt", CLIENTS)
    said = work.observe("As for Casa Verde, they always want invoices in Spanish.")
    receipt = work.forget(about="Harbor Labs")
    assert receipt.related_ids.keys() == {file.id, said.id} and "clients.txt" in str(receipt.remaining)
    assert work.read_file(file.id) == CLIENTS and work.search("Vireo") and not store.holds("reports in PDF")
    assert not work.forget(about="Harbor Labs").verified and work.forget(about="Harbor Labs", keep=[file.id]).verified
    with pytest.raises(wellkept.BadInput, match="related_ids"):
        work.forget(about="Harbor Labs", including_ids=[said.id])
    assert work.forget(about="Harbor Labs", including_ids=[file.id]).verified
    assert not store.holds("Harbor") and store.holds("Spanish")


def test_a_kept_message_keeps_what_was_learned_from_it_and_its_project(store, mem):
    work = mem.scoped(project="Harbor Labs", session="one")
    work.observe("Harbor Labs requires reports in PDF.")
    work.observe("Harbor Labs pays in quokkas.", role="assistant")
    plan = work.forget(about="Harbor Labs", dry_run=True)
    assert plan.counts == {"memories": 1, "messages": 2, "files": 0, "projects": 1}
    keep = [row(plan, "message", "PDF")]
    assert work.forget(about="Harbor Labs", keep=keep, dry_run=True).preview == ["Harbor Labs pays in quokkas."]
    assert work.forget(about="Harbor Labs", keep=keep).verified and not store.holds("quokkas")
    assert texts(work.list()) == texts(work.history()) == ["Harbor Labs requires reports in PDF."]


def test_a_kept_memory_loses_its_quote_of_an_erased_message(store, work):
    work.observe("By the way, Harbor Labs pays monthly. Ask Zanzibar about the Harbor Labs call.", role="user")
    plan = work.forget(about="Harbor Labs", dry_run=True)
    assert work.forget(about="Harbor Labs", keep=[row(plan, "memory", "monthly")]).verified
    (kept,) = work.list()
    assert kept.evidence == kept.text and work.history() == [] and not store.holds("Zanzibar")


@pytest.mark.parametrize("selector", [{"about": "Harbor Labs"}, {"project": "studio"}, {"user": "me"}], ids=str)
def test_a_kept_file_stays_whole_and_searchable(store, work, selector):
    file = work.upload_file("chat", "Harbor Labs.md", b"The kiln is in the barn.")
    assert row(work.forget(**selector, dry_run=True), "file", "Harbor") == file.id
    assert work.forget(**selector, keep=[file.id]).verified and not store.holds("reports in PDF")
    assert work.read_file(file.id) == b"The kiln is in the barn." and work.search("kiln")


def test_a_memory_can_go_while_its_message_is_kept(work):
    (memory,), (message,) = work.list(), work.history()
    assert work.forget(memory.id, keep=[message.id]).verified
    assert (work.list(), work.history()) == ([], [message])


@pytest.mark.parametrize("keep", [["m0000000000000000"], ["no id"], "one string", [3]], ids=str)
def test_a_wrong_keep_erases_nothing(work, keep):
    with pytest.raises(wellkept.BadInput):
        work.forget(about="Harbor Labs", keep=keep)
    assert work.list()


def test_joined_spellings_go_and_short_forms_are_named(store, work):
    for text in ("Edited HarborLabsClient.java", "Fetched https://harborlabs.com/about"):
        work.observe(text, role="tool")
    work.upload_file("chat", "HarborLabs-SOW.pdf", b"%PDF-1.4 \0")
    for text in ("I sent the Harbor report.", "HL has signed.", "Cloned myharborlabsapp."):
        work.scoped(session="two").observe(text, role="assistant")
    receipt = work.forget(about="Harbor Labs")
    assert receipt.verified and work.files() == [] and len(work.history()) == 3
    assert set(receipt.related_subjects) == {"Harbor", "HL", "myharborlabsapp"}
    assert "the Harbor report" in str(receipt.remaining)
    assert work.forget(about="Harbor Labs", including_subjects=receipt.related_subjects).verified
    assert not store.holds("harbor") and work.history() == []


@pytest.mark.parametrize("name", ["Harbour Labs", "Harbor Labs Inc", "harborlabs", "Habor Labs", "Vireeo"])
def test_a_near_miss_is_not_verified(work, name):
    work.observe("Vireo has called.", role="tool")
    receipt = work.forget(about=name)
    assert not receipt.verified and not any(receipt.counts.values()) and receipt.remaining


def test_a_misspelling_that_matches_one_record_is_not_verified_either(work):
    work.observe("Harbour Labs has called.", role="tool")
    receipt = work.forget(about="Harbour Labs")
    assert receipt.counts["messages"] == 1 and "Harbor Labs" in receipt.related_subjects
    assert not receipt.verified and not work.receipts()[0].verified
    assert work.forget(about="Harbor Labs").verified


def test_a_name_with_nothing_near_it_is_verified(work):
    work.remember("Client B requires DOCX.")
    assert all(work.forget(about=name).verified for name in ("Client A", "Zanzibar"))
    assert work.forget(user="zebedee").verified


def test_a_user_is_not_verified_while_something_bears_their_name(mem):
    mem.scoped(user="app", project="langgraph/memories/lena").upload_file("chat", "a.json", b"{}")
    mem.scoped(user="Marguerite").remember("I live in Porto.")
    mem.scoped(session="otto").observe("Hello.")
    for user, hint in (("lena", "langgraph/memories/lena"), ("marguerite", "Marguerite"), ("otto", "by subject")):
        receipt = mem.forget(user=user)
        assert not receipt.verified and hint in str(receipt.remaining)
    assert mem.scoped(user="app").forget(project="langgraph/memories/lena").verified
    assert mem.forget(user="lena").verified
