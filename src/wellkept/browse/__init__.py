"""Reading records without ranking them: listings, sessions and subjects."""
