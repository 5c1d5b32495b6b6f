"""The SQL for each table, written once for every backend."""
