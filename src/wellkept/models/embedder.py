"""The configured embedder: found, fetched and loaded on first use, and done without if it cannot be."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from wellkept.core.config import DEFAULT_MODEL, EmbedderSettings
from wellkept.core.errors import Unavailable
from wellkept.core.forking import abandon, after_fork, delaying_fork
from wellkept.core.private_files import expanded
from wellkept.models.loading import embedders_tokenizer, load_in_background

if TYPE_CHECKING:
    from wellkept.models.calibration import Scale
    from wellkept.models.endpoint_model import EndpointModel
    from wellkept.models.vectors import Embed, Floats

MAX_TOKENS = 256
WEIGHT_FILES = (
    "onnx/model_quantized.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
    "model.safetensors",
)
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Stored vectors must stay comparable, whatever is later published under the name.
REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}

# Engines in one process share a model: loading one costs more than a hundred queries.
_models: dict[EmbedderSettings, Embed] = {}
_scales: dict[EmbedderSettings, Scale] = {}
_loading = threading.Lock()


def _leave_parents_models() -> None:
    """A session's threads do not survive a fork, so a child loads its own. The tokenizer sees to its threads itself."""
    global _loading
    _loading = threading.Lock()
    while _models:
        abandon(_models.popitem())


after_fork(_leave_parents_models)


class Embedder:
    def __init__(self, settings: EmbedderSettings, *, hurried: bool = False, in_use: bool = True) -> None:
        """A hurried one downloads nothing, and waits only a moment for an endpoint."""
        self._settings = settings
        self._hurried = hurried
        self._missing = settings.model == "none" or not in_use
        self._warned = False

    @property
    def name(self) -> str:
        """Vectors are comparable only under the same name."""
        settings = self._settings
        how = ("" if settings.pooling == "mean" else settings.pooling, settings.document_prefix)
        return " ".join(filter(None, (settings.model, settings.file, settings.url and "(endpoint)", *how)))

    @property
    def code(self) -> int:
        """Stands for the name beside each stored vector."""
        return zlib.crc32(self.name.encode())

    @property
    def is_default(self) -> bool:
        """Whether this is the model that the ranking's weights were fitted to."""
        return self.name == DEFAULT_MODEL

    def model(self) -> Embed | None:
        """The loaded model, or `None` when work must go on by words alone."""
        if self._missing:
            return None
        if self._settings.url:
            return self._endpoint
        with _loading:
            if self._settings not in _models:
                try:
                    _models[self._settings] = self._load()
                except Unavailable as error:
                    self._missing = True
                    self._warn_once(error)
                    return None
            return _models[self._settings]

    def start_loading(self) -> None:
        """Load the model beside the caller's own work."""
        if not self._missing and not self._settings.url and self._settings not in _models:
            load_in_background(self.model)

    def vectors(
        self, texts: Sequence[str], *, patient: bool = False, as_queries: bool = False
    ) -> Sequence[bytes | None]:
        """A packed vector for each text; all `None` without a model. A patient call sits out a rate limit."""
        if texts and (model := self.model()):
            from wellkept.models.vectors import pack

            settings = self._settings
            prefix = settings.query_prefix if as_queries else settings.document_prefix
            try:
                embed = partial(self._endpoint, patient=patient) if settings.url else model
                if not self.is_default and settings not in _scales:
                    from wellkept.models.calibration import scale_of

                    _scales[settings] = scale_of(embed, settings)
                return pack(embed([prefix + text for text in texts]))
            except Unavailable as error:
                self._warn_once(error)
        return [None] * len(texts)

    def on_default_scale(self, cosines: Floats) -> Floats:
        """The cosines as the default model would give them, since every floor was set for it. A zero stays one."""
        scale = _scales.get(self._settings)
        return cosines if scale is None else scale.to_default(cosines)

    def _warn_once(self, error: Unavailable) -> None:
        if not self._warned:
            import logging

            self._warned = True
            logging.getLogger("wellkept").warning("%s Working on words alone for now.", error)

    @cached_property
    def _endpoint(self) -> EndpointModel:
        from wellkept.models.endpoint_model import EndpointModel

        return EndpointModel(self._settings, hurried=self._hurried)

    def _load(self) -> Embed:
        settings = self._settings
        weights, tokenizer_file = self._files()
        with delaying_fork():  # a child could never finish what the runtime was setting up
            tokenizer = load_in_background(lambda: embedders_tokenizer(tokenizer_file, MAX_TOKENS))
            from wellkept.models.onnx_model import OnnxModel

            try:
                return OnnxModel(weights, tokenizer, int(settings.threads), settings.pooling)
            except Exception as error:  # the errors of onnxruntime and tokenizers share no narrower base
                raise Unavailable(f"The model in {weights.parent} cannot be loaded: {error}.") from error

    def _files(self) -> tuple[Path, Path]:
        with delaying_fork():  # a child could never finish importing the hub's client
            if found := on_disk(self._settings):
                return found
        name = self._settings.model
        if expanded(name).is_dir():
            raise Unavailable(f"The folder {name} holds no ONNX or safetensors model with a tokenizer.json.")
        if self._hurried:
            raise Unavailable(f"The model {name} has not been downloaded.")
        try:
            return _from_the_hub(self._settings, may_download=True)
        except Exception as error:  # the hub client passes on its HTTP library's errors as they are
            raise Unavailable(f"The model {name} cannot be downloaded ({type(error).__name__}).") from None


def on_disk(settings: EmbedderSettings) -> tuple[Path, Path] | None:
    """The model's weights and tokenizer, if they are in its own folder or in the hub's cache."""
    folder = expanded(settings.model)
    if folder.is_dir():
        return _in_folder(folder, settings)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub.constants import HF_HUB_CACHE

    # Importing the hub's client adds a quarter to a cold prompt, so a pinned model's usual place is tried first.
    usual = f"models--{settings.model.replace('/', '--')}/snapshots/{REVISIONS.get(settings.model)}"
    try:
        return _in_folder(Path(HF_HUB_CACHE, usual), settings) or _from_the_hub(settings, may_download=False)
    except (OSError, ValueError):
        return None


def _in_folder(folder: Path, settings: EmbedderSettings) -> tuple[Path, Path] | None:
    weights = next((folder / file for file in _weight_files(settings) if (folder / file).is_file()), None)
    return (weights, folder / "tokenizer.json") if weights and (folder / "tokenizer.json").is_file() else None


def _from_the_hub(settings: EmbedderSettings, *, may_download: bool) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    name, (*first, last) = settings.model, _weight_files(settings)
    fetch = partial(hf_hub_download, name, revision=REVISIONS.get(name), local_files_only=not may_download)
    tokenizer = Path(fetch("tokenizer.json"))
    for file in first:
        with suppress(Exception):  # the error for a missing file differs between the hub and its cache
            return Path(fetch(file)), tokenizer
    if last.endswith(".safetensors"):
        fetch("config.json")
    return Path(fetch(last)), tokenizer


def _weight_files(settings: EmbedderSettings) -> Sequence[str]:
    return (settings.file,) if settings.file else WEIGHT_FILES
