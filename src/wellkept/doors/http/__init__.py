"""The server, its client and the console."""
