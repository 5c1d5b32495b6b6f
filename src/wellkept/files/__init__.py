"""What is kept beside the database, and derived from it: git history, Markdown and skills."""
