"""A sentence-embedding model in ONNX form, or else a BERT in safetensors, run on the CPU."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

# onnxruntime reads this once, when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from tokenizers import CompiledTokenizer

from wellkept.models.bert import Bert, Ids
from wellkept.models.vectors import Floats

BATCH_TOKENS = 512  # larger batches fall out of the CPU's cache and run slower


class OnnxModel:
    def __init__(self, weights: Path, tokenizer: Callable[[], CompiledTokenizer], threads: int, pooling: str) -> None:
        """`tokenizer` waits for one that is being loaded meanwhile."""
        self._pooling = pooling
        self._encode = Bert(weights) if weights.suffix == ".safetensors" else _encoder(open_session(weights, threads))
        self._tokenizer = tokenizer()

    def __call__(self, texts: Sequence[str]) -> Floats:
        """One unit-length row a text."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        rows: dict[int, Floats] = {}
        for batch in _length_sorted_batches(tokens):
            rows.update(zip(batch, self._run([tokens[position] for position in batch]), strict=True))
        return np.array([rows[position] for position in range(len(tokens))], dtype=np.float32)

    def _run(self, batch: Sequence[Sequence[int]]) -> Floats:
        ids = np.zeros((len(batch), max(map(len, batch))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)] = tokens
            mask[row, : len(tokens)] = 1
        output = self._encode(ids, mask)
        if output.ndim == 2:
            pooled = output
        else:
            pooled = (
                output[:, 0] if self._pooling == "cls" else np.einsum("btd,bt->bd", output, mask.astype(np.float32))
            )
        unit: Floats = pooled / np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-9)
        return unit


def _encoder(session: onnxruntime.InferenceSession) -> Callable[[Ids, Ids], Floats]:
    inputs = [argument.name for argument in session.get_inputs()]

    def encode(ids: Ids, mask: Ids) -> Floats:
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return np.asarray(session.run(None, {name: feed[name] for name in inputs})[0])

    return encode


def open_session(weights: Path, threads: int, *, optimize: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # A thread that spins while it waits makes a query several times slower when other work needs the cores.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])


def _length_sorted_batches(tokens: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Texts of like length together, so that little time goes on padding."""
    batch: list[int] = []
    for position in sorted(range(len(tokens)), key=lambda index: len(tokens[index])):
        if batch and (len(batch) + 1) * len(tokens[position]) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch
