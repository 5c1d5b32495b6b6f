"""wellkept through its public interface, and its embedder alone."""

from functools import partial

import wellkept


class Wellkept:
    def __init__(self, folder):
        self.memory = wellkept.open(folder)

    def add(self, messages):
        self.memory.observe_many(messages)

    def fill(self, messages):
        """The history alone, which is all that `search` reads."""
        from unittest.mock import patch

        from peer_systems.encoder import from_disk
        from wellkept.core.kinds import Mark
        from wellkept.models.encoder.judge import EncoderJudge
        from wellkept.models.onnx_model import OnnxModel
        from wellkept.models.protocol import Reading

        real = OnnxModel.__call__
        with (
            patch.object(OnnxModel, "__call__", lambda model, texts: from_disk(texts, partial(real, model))),
            patch.object(
                EncoderJudge, "read", lambda judge, utterances: [Reading([], Mark.ORDINARY)] * len(utterances)
            ),
        ):
            self.add(messages)

    def search(self, query, limit):
        return [hit.ref for hit in self.memory.search(query, limit=limit)]


class BareEmbedder:
    def __init__(self, folder):
        from wellkept.core.config import EmbedderSettings
        from wellkept.models.embedder import Embedder

        self.model = Embedder(EmbedderSettings()).model()

    def add(self, messages):
        self.model([message["text"] for message in messages])

    def search(self, query, limit):
        self.model([query])
        return []
