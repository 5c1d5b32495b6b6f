"""A BERT encoder in NumPy, for an embedding model that is published without an ONNX form."""

import json
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from wellkept.models.vectors import Floats

Ids = NDArray[np.int64]
WORDS = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, weights: Path) -> None:
        config = json.loads(weights.with_name("config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError(f"only BERT runs without an ONNX form, and this is {config.get('model_type')}")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        file: Any = cast(Any, safe_open)(str(weights), framework="np")
        # A multilingual vocabulary is most of the file, so its rows are read as they are needed.
        self._weights = {name: file.get_tensor(name) for name in set(file.keys()) - {WORDS}}
        self._words = file.get_slice(WORDS)

    def __call__(self, ids: Ids, mask: Ids) -> Floats:
        """A state for each token."""
        states = np.array([[self._words[id : id + 1][0] for id in row] for row in ids.tolist()], dtype=np.float32)
        states += self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        states = self._normed("embeddings", states + self._weights["embeddings.token_type_embeddings.weight"][0])
        padding = ((mask - 1) * 1e9).astype(np.float32)[:, None, None, :]
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._dense(f"{layer}.attention.output.dense", self._attend(layer, states, padding))
            states = self._normed(f"{layer}.attention.output", states + attended)
            inner = _gelu(self._dense(f"{layer}.intermediate.dense", states))
            states = self._normed(f"{layer}.output", states + self._dense(f"{layer}.output.dense", inner))
        return states

    def _attend(self, layer: str, states: Floats, padding: Floats) -> Floats:
        query, key, value = (
            self._dense(f"{layer}.attention.self.{name}", states)
            .reshape(*states.shape[:2], self._heads, -1)
            .swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5 + padding
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray((shares / shares.sum(axis=-1, keepdims=True)) @ value).swapaxes(1, 2).reshape(states.shape)

    def _dense(self, name: str, states: Floats) -> Floats:
        rows = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return np.asarray(rows).reshape(*states.shape[:2], -1)

    def _normed(self, name: str, states: Floats) -> Floats:
        spread = np.sqrt(states.var(axis=-1, keepdims=True) + self._epsilon)
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return np.asarray((states - states.mean(axis=-1, keepdims=True)) / spread * scale + shift)


def _gelu(x: Floats) -> Floats:
    """By its usual approximation, since NumPy has no error function."""
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x))))
