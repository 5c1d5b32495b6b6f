"""Turning records into text for an agent: what may be shown, the budget and the fence. Start at `context.context`."""
