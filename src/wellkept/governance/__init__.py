"""Access, retention, erasure, audit, metrics and backups."""
