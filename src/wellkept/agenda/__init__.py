"""Deadlines and tasks: reading news of them, telling which one is meant, and listing those that are open."""
