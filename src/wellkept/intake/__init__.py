"""The write flow: detect, gate, reconcile, record."""
