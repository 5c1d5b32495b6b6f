"""The learned parts: embedder, reader, relater, query model, injection screen and the optional language model."""
