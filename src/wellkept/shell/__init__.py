"""Understanding an agent's tool calls: command lines, and their errors."""
