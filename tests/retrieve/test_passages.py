"""Passages are the unit of indexing, ranking and quoting."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from wellkept.text.passages import LONGEST, cut_passages
from wellkept.text.terms import terms

PIECES = ["The tide was high. ", "Client A ", "word " * 30, "\n", "猫が好き、", "。", "x" * 90, "user_id,", '"a. B" ']


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_passages_add_up_to_the_text_and_its_terms(text):
    passages = cut_passages(text)
    assert "".join(passages) == text
    assert Counter(term for passage in passages for term in terms(passage)) == Counter(terms(text))


def test_passages_are_whole_sentences_unless_one_is_too_long():
    passages = cut_passages("The survey noted that the tide was high. " * 50)
    assert all(100 < len(passage) <= LONGEST and passage.endswith("high. ") for passage in passages)
    assert max(map(len, cut_passages("word " * 1000))) <= LONGEST
