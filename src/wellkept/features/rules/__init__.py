"""Telling whether a command or an edit breaks one of the user's own rules."""
