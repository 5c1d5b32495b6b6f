"""Where records rest. Storage decides nothing."""
