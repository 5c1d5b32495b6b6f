"""The in-memory index of a scope: derived from the store, and never the truth."""
