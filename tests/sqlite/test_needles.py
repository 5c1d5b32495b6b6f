from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from wellkept.storage.sqlite.needles import WORD, Needles, _windows

TEXTS = st.text("ab é", max_size=70)


@given(st.lists(TEXTS, max_size=4), st.lists(TEXTS, max_size=4), st.randoms(), st.integers(1, 90))
def test_every_piece_is_counted_wherever_the_blocks_end(erased, others, random, size):
    data = "".join(random.sample([*erased, *erased, *others], 2 * len(erased) + len(others))).encode()
    pieces = {piece for text in erased if len(text.encode()) >= WORD for piece in _windows(text.encode())}
    expected = Counter(piece for piece in pieces for at in range(len(data)) if data.startswith(piece, at))
    assert Needles(erased).count(data[at : at + size] for at in range(0, len(data), size)) == expected
