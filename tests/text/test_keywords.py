import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellkept.models.screen.signs import _TOGETHER
from wellkept.models.screen.threats import RULES
from wellkept.text.keywords import has_keywords, occurs

ATOMS = st.sampled_from(["a", "b", "ab", "ba", r"\.", r"\|", r"\\", r"\x61", "[ab]", "[]|)]", r"\w", ".", "()"])
REPEATS = st.sampled_from(["", "", "?", "*", "+", "??", "{0}", "{2}", "{0,2}", "{,2}", "{1,2}"])
OPENINGS = st.sampled_from(["(", "(?:", "(?=", "(?!", "(?i:"])


def composed(parts):
    group = st.builds(lambda opening, inside, repeat: f"{opening}{inside}){repeat}", OPENINGS, parts, REPEATS)
    return group | st.builds(str.join, st.sampled_from(["", "|"]), st.lists(parts, min_size=2, max_size=3))


@given(st.recursive(st.builds(str.__add__, ATOMS, REPEATS), composed, max_leaves=6), st.text("abA.|)\\", max_size=6))
def test_the_keywords_never_hide_a_match(pattern, text):
    assert occurs(pattern, text) == bool(re.search(pattern, text))


def test_they_hide_no_match_of_the_screens_rules():
    cases = Path(__file__).parents[1].joinpath("judge", "screen_cases.txt").read_text(encoding="utf-8").lower()
    patterns = {pattern for _, patterns, *_ in (*RULES, *_TOGETHER) for pattern in patterns}
    matches = [(pattern, match[0]) for pattern in patterns for match in re.finditer(pattern, cases)]
    assert len(matches) > 200 and all(has_keywords(pattern, text) for pattern, text in matches)


@pytest.mark.parametrize("text", ["send it", "the key", "post a key"])
def test_a_text_that_lacks_one_is_passed_over(text):
    pattern = r"\b(?:send|e-?mail)\b.{0,20}(?:secret )?keys?"
    assert not has_keywords(pattern, text) and has_keywords(pattern, f"{text} send key")
