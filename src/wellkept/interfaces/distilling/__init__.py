"""Distilling from the user's machine, such as with a coding agent's own command line as the model."""
