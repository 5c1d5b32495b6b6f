"""The injection screen."""
