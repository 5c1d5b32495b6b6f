"""Finding the memories and messages that are relevant to a query. Start at `recall.find` and `search.search`."""
