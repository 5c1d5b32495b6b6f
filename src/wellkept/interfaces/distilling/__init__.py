"""Distilling from the user's machine: with a coding agent's own model, by consent, and in the background."""
