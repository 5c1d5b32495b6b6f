"""DeBERTa v3 in plain PyTorch, loaded from the base model's weights, and the two networks that are made of it."""

import hashlib
import math
from functools import cache
from pathlib import Path

import torch
from attention import HEADS, REACH, SIZE
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from wellkept.models.encoder import heads
from wellkept.models.encoder.windows import SHAPES, Segment

BASE = "cross-encoder/nli-deberta-v3-xsmall"
BASE_HASHES = {
    "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
}
INNER, EPSILON = 1536, 1e-7
FROZEN_LAYERS = 2
DROPOUT = 0.1


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def base_file(name: str) -> Path:
    path = Path(hf_hub_download(BASE, name))
    if sha256(path) != BASE_HASHES[name]:
        raise SystemExit(f"{name} of {BASE} is not the pinned one: its SHA-256 differs from that in networks.py.")
    return path


@cache
def base_weights():
    return load_file(base_file("model.safetensors"))


def take(module, name):
    module.load_state_dict({key: base_weights()[f"{name}.{key}"] for key in module.state_dict()})
    return module


def base_vectors(ids: list[int]):
    """The vectors of these pieces. They are not trained, so both networks share one copy."""
    norm = take(nn.LayerNorm(SIZE, EPSILON), "deberta.embeddings.LayerNorm")
    return norm(base_weights()["deberta.embeddings.word_embeddings.weight"][ids]).detach().numpy()


class Layer(nn.Module):
    """Its attention looks at what two tokens are, and at how far apart they are."""

    def __init__(self, name):
        super().__init__()
        self.query, self.key, self.value = (
            take(nn.Linear(SIZE, SIZE), f"{name}.attention.self.{role}_proj") for role in ("query", "key", "value")
        )
        self.mix = take(nn.Linear(SIZE, SIZE), f"{name}.attention.output.dense")
        self.mix_norm = take(nn.LayerNorm(SIZE, EPSILON), f"{name}.attention.output.LayerNorm")
        self.widen = take(nn.Linear(SIZE, INNER), f"{name}.intermediate.dense")
        self.narrow = take(nn.Linear(INNER, SIZE), f"{name}.output.dense")
        self.norm = take(nn.LayerNorm(SIZE, EPSILON), f"{name}.output.LayerNorm")
        self.tables = None

    def forward(self, states, distances, needed, apart, padding):
        if self.tables:
            by_query, by_key = (table(needed) for table in self.tables)
        else:
            by_query, by_key = self.query(distances[needed]), self.key(distances[needed])
        queries, keys = by_head(self.query(states)), by_head(self.key(states))
        scores = queries @ keys.transpose(2, 3)
        scores = scores + (queries @ by_head(by_key[None]).transpose(2, 3)).gather(3, apart[0])
        scores = scores + (keys @ by_head(by_query[None]).transpose(2, 3)).gather(3, apart[1]).transpose(2, 3)
        scores = scores / math.sqrt(3 * SIZE // HEADS)
        attention = (scores if padding is None else scores + padding).softmax(-1)
        attended = (attention @ by_head(self.value(states))).transpose(1, 2).reshape(states.shape[0], -1, SIZE)
        states = self.mix_norm(states + self.drop(self.mix(attended)))
        return self.norm(states + self.drop(self.narrow(functional.gelu(self.widen(states)))))

    def drop(self, states):
        return states * ((torch.rand(states.shape) > DROPOUT) / (1 - DROPOUT)) if self.training else states


def by_head(states):
    """From batch, token, size to batch, head, token, size."""
    return states.reshape(states.shape[0], -1, HEADS, SIZE // HEADS).transpose(1, 2)


class Smoothed(nn.Module):
    """A linear layer with its largest inputs scaled down and their weights up: SmoothQuant (Xiao and others)."""

    def __init__(self, linear, largest):
        super().__init__()
        scales = (largest.clamp(min=0.1) / linear.weight.detach().abs().amax(0)).sqrt()
        self.register_buffer("shrink", 1 / scales)
        linear.weight.data *= scales
        self.linear = linear

    def forward(self, inputs):
        return self.linear(inputs * self.shrink)


class Encoder(nn.Module):
    def __init__(self, layers):
        super().__init__()
        distances = base_weights()["deberta.encoder.rel_embeddings.weight"][256 - REACH : 257 + REACH]
        normed = take(nn.LayerNorm(SIZE, EPSILON), "deberta.encoder.LayerNorm")(distances)
        self.register_buffer("distances", normed.detach())
        self.layers = nn.ModuleList(Layer(f"deberta.encoder.layer.{number}") for number in range(layers))
        self.layers[:FROZEN_LAYERS].requires_grad_(False)

    def tabulate_distances(self):
        """Project the distances once, for export, so that judging only looks them up."""
        for layer in self.layers:
            projected = (projection(self.distances).detach() for projection in (layer.query, layer.key))
            layer.tables = nn.ModuleList(map(nn.Embedding.from_pretrained, projected))

    def smooth(self, samples):
        """For export. A few channels are twenty times the rest, and int8 would round the rest away."""
        linears = [(layer, name) for layer in self.layers for name in ("widen", "narrow")]
        largest = {getattr(*linear): torch.zeros(1) for linear in linears}

        def note(linear, inputs):
            largest[linear] = torch.maximum(largest[linear], inputs[0][0].abs().amax(0))

        hooks = [linear.register_forward_pre_hook(note) for linear in largest]
        with torch.no_grad():
            for sample in samples:
                self.eval()(*sample)
        for (layer, name), hook in zip(linears, hooks, strict=True):
            hook.remove()
            setattr(layer, name, Smoothed(linear := getattr(layer, name), largest[linear]))

    def encode(self, states, mask, extra=None):
        """`extra` is added above the frozen layers, so that no gradient need pass through them."""
        length = states.shape[1]
        needed = (torch.arange(2 * length - 1) + (REACH + 1 - length)).clamp(0, 2 * REACH)
        ahead = torch.arange(length)[:, None] - torch.arange(length)[None, :] + (length - 1)
        ahead = ahead.expand(states.shape[0], HEADS, length, length)
        apart = ahead, ahead.transpose(2, 3)
        padding = None if mask is None else torch.where(mask, 0.0, -1e4)[:, None, None, :].to(torch.bfloat16)
        for number, layer in enumerate(self.layers):
            states = states + extra if extra is not None and number == FROZEN_LAYERS else states
            states = layer(states, self.distances, needed, apart, padding)
        return states


class Reader(Encoder):
    """A row of outputs a token. It is also told what the tokenizer drops: line breaks, and whose turn a word is in."""

    def __init__(self, layers):
        super().__init__(layers)
        self.segments = nn.Embedding.from_pretrained(0.03 * torch.randn(len(Segment), SIZE), freeze=False)
        self.shapes = nn.Embedding.from_pretrained(torch.zeros(SHAPES, SIZE), freeze=False)
        self.head = nn.Linear(SIZE, heads.WIDTH)

    def new_parameters(self):
        return [*self.head.parameters(), *self.segments.parameters(), *self.shapes.parameters()]

    def forward(self, vectors, shapes, segments, mask=None):
        return self.head(self.encode(vectors, mask, self.shapes(shapes) + self.segments(segments)))


class Relater(Encoder):
    """One output a relation."""

    def __init__(self, layers):
        super().__init__(layers)
        self.pool = take(nn.Linear(SIZE, SIZE), "pooler.dense")
        # Each relation starts from the inference label that is most like it.
        contradiction, entailment, neutral = range(3)
        likest = [entailment, contradiction, contradiction, neutral]
        self.head = nn.Linear(SIZE, len(heads.RELATIONS))
        self.head.load_state_dict({key: base_weights()[f"classifier.{key}"][likest] / 2 for key in ("weight", "bias")})

    def new_parameters(self):
        return list(self.head.parameters())

    def forward(self, vectors, mask=None):
        return self.head(functional.gelu(self.pool(self.encode(vectors, mask)[:, 0])))
