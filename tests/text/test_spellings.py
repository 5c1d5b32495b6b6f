import pytest

from wellkept.erase.subject import SubjectMatcher
from wellkept.text.spellings import is_misspelling


@pytest.mark.parametrize(
    ("name", "goes", "stays"),
    [
        (
            "Harbor Labs",
            "HarborLabsClient.java HarborLabs-SOW.pdf harborlabs.com dana@harborlabs.io getHarborLabsId HARBORLABS_URL "
            "Harbor%20Labs q=harbor+labs harbor.labs.app harborlabs2027 /srv/harborLabs/x AWSHarborLabsRole",
            "harbor labs Harborlabsky",
        ),
        ("HarborLabs", "harbor-labs HarborLabsClient", "Harbor"),
        ("Café Olé", "CafeOle.pdf CaféOléMenu", "cafeoleic"),
        ("Client A", "ClientA.pdf clientAReport", "ClientAPI ClientAB clientAddress clienta ClientB"),
        ("Vireo", "VireoClient vireoSync", "Vireos environ"),
        ("Donald", "DonaldNotes", "McDonald"),
        ("Mark Et", "MarkEt", "market"),
        ("site-1", "site_1", "site10 site-10"),
    ],
)
def test_joined_spellings(name, goes, stays):
    subject = SubjectMatcher(name, ())
    assert [word for word in f"{goes} {stays}".split() if subject.is_named_in(f"See {word} now.")] == goes.split()


@pytest.mark.parametrize(
    "document",
    [
        "Clients: Harbor Labs, Casa Verde and Vireo.",
        "Harbor Labs: net 30\nCasa Verde: net 45\nVireo: net 60",
        "# Clients\n- Vireo\n- Harbor Labs\n- Northwind",
        "1. Harbor Labs pays monthly\n2. Casa Verde pays weekly",
        "id,client,rate\n1,Vireo,90\n2,Harbor Labs,80\n3,Northwind,70",
        "| client | rate |\n| - | - |\n| Harbor Labs | 80 |\n| Casa Verde | 70 |",
        "## Harbor Labs\nWants PDF.\n\n## Casa Verde\nWants Spanish.",
        '[\n {"name": "Harbor Labs"},\n {"name": "Vireo"},\n {"name": "Northwind"}\n]',
        '["Vireo", "Harbor Labs", "Northwind"]',
        "Harbor Labs wants PDF. Casa Verde wants Spanish. Vireo wants DOCX.",
    ],
)
def test_a_document_about_several(document):
    assert SubjectMatcher("Harbor Labs", ()).is_one_of_several_in(document)


@pytest.mark.parametrize(
    "document",
    [
        "Harbor Labs pays in 30 days.\nThe launch is in May.\nInvoices go monthly.",
        "# Statement of work for Harbor Labs\nContact: Dana Whitfield\nOffice: New York",
        "Client: Harbor Labs\nContact: Dana Whitfield\nOffice: New York",
        "# Harbor Labs\n## Scope\nA site.\n## Payment Terms\nNet 30.",
        '{"client": "Harbor Labs", "city": "Lisbon", "contact": "Dana"}',
        "Harbor Labs wants PDF.\nHarbor Labs pays late.\nCasa Verde referred them.",
        "public class HarborLabsClient {}",
    ],
)
def test_a_document_about_one(document):
    assert not SubjectMatcher("Harbor Labs", ()).is_one_of_several_in(document)


def test_misspellings():
    assert all(is_misspelling("Harbor Labs", other) for other in ("Harbour Lab", "harborlabs", "Habor Labs"))
    assert not any(is_misspelling(*pair) for pair in [("Client A", "Client B"), ("site-1", "site-2"), ("Ana", "Ben")])
