"""Records, scope, errors, settings and time. Imports nothing else of ours."""
