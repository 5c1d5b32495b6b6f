"""The optional language model: a function from messages to text, and what is asked of it between distillations."""
