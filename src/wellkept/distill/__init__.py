"""Learning what a session taught, with a language model. It proposes, and wellkept decides. Start at `flow.py`."""
