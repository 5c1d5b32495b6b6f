"""Keeping each message's mark: how one spreads through a session, and how stored ones are made stricter."""
