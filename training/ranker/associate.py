"""Make the table of associated words from the default embedder's own vocabulary."""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from wellkept.core.config import DEFAULT_MODEL, EmbedderSettings
from wellkept.models.embedder import Embedder
from wellkept.retrieve.query_words import is_light
from wellkept.retrieve.related_words import ASSOCIATIONS
from wellkept.text.terms import is_stop_word, stem, term_code

ASSOCIATES = 64


def commonest_forms():
    """A word for each stem, by the stem's code. The vocabulary is in order of frequency."""
    tokenizer = json.loads(Path(hf_hub_download(DEFAULT_MODEL, "tokenizer.json")).read_text(encoding="utf-8"))
    vocabulary, forms = tokenizer["model"]["vocab"], {}
    for word in sorted(vocabulary, key=vocabulary.get):
        if word.isascii() and word.isalpha() and len(word) > 2 and not is_stop_word(word):
            forms.setdefault(term_code(stem(word)), word)
    return dict(sorted(forms.items()))


def main():
    forms = commonest_forms()
    vectors = Embedder(EmbedderSettings()).model()(list(forms.values()))
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    telling = np.array([not is_light(word) for word in forms.values()])
    table = np.zeros(len(forms), dtype=[("code", "<u4"), ("rows", "<u2", ASSOCIATES), ("percent", "u1", ASSOCIATES)])
    for row, code in enumerate(forms):
        cosines = vectors @ vectors[row] * telling
        cosines[row] = 0
        nearest = np.argpartition(cosines, -ASSOCIATES)[-ASSOCIATES:]
        nearest = nearest[np.argsort(cosines[nearest])]
        table[row] = code, nearest, np.rint(100 * cosines[nearest])
    np.save(ASSOCIATIONS, table)


if __name__ == "__main__":
    main()
