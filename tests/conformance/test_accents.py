"""A name is the same whether its accents are composed or decomposed."""

from unicodedata import normalize

import pytest

COMPOSED, DECOMPOSED = (normalize(form, "José") for form in ("NFC", "NFD"))
BOTH_ORDERS = pytest.mark.parametrize(("first", "second"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])


def texts(mem):
    return [memory.text for memory in mem.list()]


@BOTH_ORDERS
def test_both_spellings_are_one_user_and_project(mem, first, second):
    one, other = (mem.scoped(user=name, project=name) for name in (first, second))
    one.remember("The brand colour is teal.")
    assert texts(other) == ["The brand colour is teal."]
    mem.scoped(project="site").remember("The logo is round.")
    mem.share_project("site", second)
    assert one.accept_project("site").name == "site"
    assert mem.forget(user=second).verified and texts(one) == []


@BOTH_ORDERS
def test_what_an_earlier_release_stored_under_either_spelling_is_still_found(folder, monkeypatch, first, second):
    def store_as_typed(tenant, user, text):
        with monkeypatch.context() as earlier:
            earlier.setattr(
                "wellkept.access.spelling._as_stored", lambda engine, *given: engine.fields.identifier(*given[:2])
            )
            folder.open(tenant=tenant, user=user).remember(text)

    store_as_typed(first, first, "The brand colour is teal.")
    assert texts(folder.open(tenant=second, user=second)) == ["The brand colour is teal."]
    store_as_typed(first, second, "The logo is round.")
    assert texts(folder.open(tenant=first, user=first)) == ["The brand colour is teal."]
    assert texts(folder.open(tenant=first, user=second)) == ["The logo is round."]
