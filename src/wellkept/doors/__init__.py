"""Ways in. A door only translates."""
