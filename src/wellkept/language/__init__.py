"""Reading text: vectors, terms, sentences, dates and names."""
