"""mem0 through `add(infer=False)` and `search`, with the shared model as its embedder."""

from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.factory import EmbedderFactory

from peer_systems.encoder import DIMENSIONS, embed, from_disk


class SharedModel(EmbeddingBase):
    encode = staticmethod(embed)

    def embed(self, text, memory_action=None):
        return self.embed_batch([text])[0]

    def embed_batch(self, texts, memory_action="add"):
        return self.encode(texts).tolist()


class Mem0:
    def __init__(self, folder, store="qdrant", hybrid=False):
        # mem0 accepts only its own providers' names, so the shared model takes the place of one.
        EmbedderFactory.provider_to_class["fastembed"] = f"{__name__}.SharedModel"
        settings = {"path": str(folder / store), "embedding_model_dims": DIMENSIONS}
        settings |= {"on_disk": True} if store == "qdrant" else {"distance_strategy": "cosine"}
        self.memory = Memory.from_config(
            {
                "vector_store": {"provider": store, "config": settings},
                "embedder": {"provider": "fastembed", "config": {}},
                "llm": {"provider": "openai", "config": {"api_key": "never used"}},
                "history_db_path": str(folder / "history.db"),
            }
        )
        if hybrid:
            self._turn_on_keywords(folder)

    def _turn_on_keywords(self, folder):
        """mem0's own BM25 encoder, given spaCy's stop words in place of the list that it would download."""
        from fastembed import SparseTextEmbedding
        from mem0.utils.spacy_models import get_nlp_lemma

        if (language := get_nlp_lemma()) is None:
            raise RuntimeError("mem0's hybrid search needs spaCy's en_core_web_sm.")
        self.memory.vector_store._bm25_encoder = SparseTextEmbedding(
            "Qdrant/bm25", specific_model_path=str(folder), stopwords=language.Defaults.stop_words
        )

    def add(self, messages):
        for each in messages:
            self.memory.add(each["document"], user_id="me", metadata={"ref": each["ref"]}, infer=False)

    def fill(self, messages):
        from unittest.mock import patch

        store = self.memory.vector_store
        # The FAISS store writes all of itself after each record; once at the end gives the same files.
        with patch.object(SharedModel, "encode", staticmethod(from_disk)), patch.object(store, "_save", create=True):
            self.add(messages)
        if hasattr(store, "_save"):
            store._save()

    def search(self, query, limit):
        found = self.memory.search(query, filters={"user_id": "me"}, top_k=limit)
        return [each["metadata"]["ref"] for each in found["results"]]
