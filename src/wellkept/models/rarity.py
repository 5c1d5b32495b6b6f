"""How much a word says about a text's topic. The reader's vocabulary lists its pieces from the commonest down."""

from collections.abc import Iterable

from wellkept.models.encoder.judge import WEIGHTS
from wellkept.models.loading import judges_tokenizer
from wellkept.text.terms import is_stop_word, stem, words

COMMON, RARE = 1200, 4500  # ranks in that vocabulary: "write" is common, "budget" lies between, and "merger" is rare


def topic_words(text: str) -> dict[str, str]:
    """The text's words, by their stems, less stop words and bare numbers."""
    return {stem(word): word for word in words(text) if not (is_stop_word(word) or word.isdigit() or len(word) < 3)}


def rarity(spellings: Iterable[str]) -> float:
    """Their sum, where a rare word counts as one and a common word as nothing. It loads no network."""
    if not (listed := [f" {word}" for word in spellings]):
        return 0
    encodings = judges_tokenizer(WEIGHTS).encode_batch(listed, add_special_tokens=False)
    ranks = (RARE if len(encoding.ids) != 1 else encoding.ids[0] for encoding in encodings)
    return sum(1 if rank >= RARE else 0.5 if rank >= COMMON else 0 for rank in ranks)
