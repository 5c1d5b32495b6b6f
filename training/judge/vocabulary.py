"""The tokenizer and embeddings that both networks share."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from networks import base_file, base_vectors
from tokenizers import Tokenizer

from wellkept.models.encoder.embeddings import Embeddings
from wellkept.models.loading import judges_tokenizer

PIECES = 48_000  # of DeBERTa's 128,000, which would take more room than both networks
SPECIAL, FIRST_WORD = 4, 260  # ids; between them lie bytes, which are never used
MIN_USES = 3
LEVELS, ROUNDS = 16, 20


def build(texts: list[str], out: Path) -> None:
    """Keep the commonest pieces and those of `texts`. Write the tokenizer and the embeddings."""
    described = json.loads(base_file("tokenizer.json").read_text(encoding="utf-8"))
    described["normalizer"] = {"type": "NFKC"}
    # The caller puts a space before a word that has one, since it encodes words one at a time.
    described["pre_tokenizer"]["pretokenizers"][0]["prepend_scheme"] = "never"
    pieces = described["model"]["vocab"]
    encodings = Tokenizer.from_str(json.dumps(described)).compile().encode_batch([f" {text}" for text in texts])
    uses = Counter(id for encoding in encodings for id in encoding.ids)
    used = [id for id, count in uses.most_common() if count >= MIN_USES]
    letters = [id for id, (piece, _) in enumerate(pieces) if len(piece) == 1 and ord(piece) < 0x500]
    kept = sorted(list(dict.fromkeys([*range(SPECIAL), *letters, *used, *range(FIRST_WORD, len(pieces))]))[:PIECES])
    described["model"]["vocab"] = [[pieces[id][0], round(pieces[id][1], 3)] for id in kept]
    described["added_tokens"] = []  # so that "[SEP]" in a user's text stays text
    text = json.dumps(described, ensure_ascii=False, separators=(",", ":"))
    (out / "tokenizer.json").write_text(text, encoding="utf-8")

    levels, codes = zip(*map(_quantized, base_vectors(kept).T), strict=True)
    high, low = np.split(np.array(codes, dtype=np.uint8).T, 2, axis=1)
    np.save(out / "embedding_codes.npy", np.ascontiguousarray(high << 4 | low))
    np.save(out / "embedding_levels.npy", np.array(levels, dtype=np.float32))


def load(out: Path):
    """The tokenizer and the embeddings, exactly as the judge will have them."""
    embeddings = Embeddings(out)
    return judges_tokenizer(out), lambda ids: torch.from_numpy(embeddings(ids.numpy()))


def _quantized(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The levels that fit the numbers best, by Lloyd's algorithm, and each number's nearest."""
    ordered = np.sort(column).astype(np.float64)
    sums = np.concatenate([[0], np.cumsum(ordered)])
    levels = ordered.mean() + ordered.std() * np.linspace(-2.5, 2.5, LEVELS)
    for _ in range(ROUNDS):
        cuts = np.array([0, *np.searchsorted(ordered, (levels[1:] + levels[:-1]) / 2), len(ordered)])
        levels = np.where(np.diff(cuts) > 0, np.diff(sums[cuts]) / np.diff(cuts).clip(1), levels)
    return levels, np.searchsorted((levels[1:] + levels[:-1]) / 2, column)
