"""The store on a laptop: one SQLite file in a private folder."""
