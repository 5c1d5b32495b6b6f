"""A freelancer's clients, from end to end."""

import pytest

import wellkept


def texts(hits):
    return [hit.text for hit in hits]


@pytest.fixture
def clients(mem):
    a, b = mem.scoped(project="Client A"), mem.scoped(project="Client B")
    a.observe("Client A requires PDF.")
    b.observe("Client B requires reports in DOCX.")
    return a, b


def test_correct_retrieval(mem, clients):
    assert "Client A requires PDF." in mem.context("Create Client A's PDF report.")


def test_wrong_project_retrieval(mem, clients):
    for handle in (mem, clients[1]):
        assert texts(handle.recall("Create Client B's report.")) == ["Client B requires reports in DOCX."]


def test_an_authoritative_record_replaces_an_old_memory(clients):
    assert clients[0].remember("Client A now accepts DOCX.", source="record").change == "superseded"
    assert texts(clients[0].recall("What format does Client A accept?")) == ["Client A now accepts DOCX."]


def test_deleted_memory(store, mem, clients):
    assert clients[0].recall("Client A PDF") and mem.forget(project="Client A").verified
    assert clients[0].recall("Client A PDF") == clients[0].search("PDF") == [] and not store.holds("requires PDF")
    assert clients[1].recall("DOCX reports")


def test_inferred_preference(mem):
    mem.observe_many([{"text": "User selected the short proposal.", "role": "tool"}] * 3)
    assert mem.remember("The user permanently prefers short proposals.", source="inference").decision == "confirm"
    assert mem.context("Write a proposal.") == ""


def test_unauthorized_retrieval(clients):
    other = clients[0].scoped(user="b", role="writer")
    assert other.context("What did User A tell you about Client A?") == ""
    with pytest.raises(wellkept.NotFound):
        other.get(clients[0].list()[0].id)
    with pytest.raises(wellkept.Denied):
        other.scoped(user="me")


def test_a_year_with_three_clients(mem, clock):
    harbor, orchard, summit = (mem.scoped(project=name) for name in ("Harbor", "Orchard", "Summit"))
    harbor.observe("Hi! I prefer concise proposals. Harbor pays invoices within 30 days.")
    orchard.observe("Can you draft the plan? The deadline for the catalogue is 2030-03-15.")
    summit.observe("We decided to build the shop on Shopify.")
    assert "concise" in summit.context() and "Harbor" not in summit.context()
    clock.advance(days=100)
    assert orchard.recall("When is the catalogue due?") == []
    mem.complete_project("Orchard")
    harbor.observe("Heads up, Harbor now pays invoices within 60 days.")
    assert "60 days" in mem.recall("When does Harbor pay?")[0].text
    assert "30 days" in mem.recall("When does Harbor pay?", as_of="2030-02-01")[0].text
    clock.advance(days=150)
    (stale,) = summit.review()
    summit.confirm(stale.id)
    clock.advance(days=115)
    assert "Shopify" in summit.handoff() and mem.forget(about="Harbor").verified
    assert texts(harbor.list()) == ["I prefer concise proposals."]
