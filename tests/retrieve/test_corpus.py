import re
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from wellkept.index import postings
from wellkept.index.corpus import Corpus
from wellkept.storage.tables.records import NEVER, IndexRow
from wellkept.text.terms import packed_terms, term_code, terms

MESSAGES = st.tuples(st.integers(0, 3), st.sampled_from([None, "s"]), st.lists(st.sampled_from("xyz"), max_size=4))


@given(st.lists(MESSAGES, min_size=1, max_size=20), st.randoms())
def test_order_and_counts_do_not_depend_on_how_rows_arrive(messages, random):
    rows = [
        IndexRow(f"{number:02}", "user", at, NEVER, session, None, packed_terms(" ".join(words)), 0, None)
        for number, (at, session, words) in enumerate(messages)
    ]
    corpus, waiting = Corpus(), random.sample(rows, len(rows))
    with patch.object(postings, "MAX_RECENT", 5):
        while waiting:
            corpus.put([waiting.pop() for _ in range(random.randint(1, len(waiting)))])
            corpus.threads()
    usable = corpus.mask_of_all()
    for row in rows:
        order = [other.id for other in sorted(rows, key=lambda item: item.at) if other.session == row.session]
        before, after = corpus.around(row.id, len(rows), usable)
        assert [*before, row.id, *after] == order
    row_indexes, _, counts = corpus.holders([term_code("x")], usable)
    expected = {row.id: words.count("x") for row, (_, _, words) in zip(rows, messages, strict=True) if "x" in words}
    assert {corpus.ids[row_index]: count for row_index, count in zip(row_indexes, counts, strict=True)} == expected


@given(
    st.lists(st.sampled_from(["the", "won't", "self", "user_id", "é", "猫", "Went", " ", ".", "-", "++"])).map("".join)
)
def test_a_word_has_the_same_terms_alone_as_in_its_text(text):
    assert {term for word in re.findall(r"\w+", text) for term in terms(word)} <= set(terms(text))


def test_forms_of_a_word_share_a_term():
    assert terms("bought children Café собакой") == terms("buys child cafe собака")
