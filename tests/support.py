"""Small things that many tests need."""

import os
import subprocess
import sys

import pytest


def bytes_in(folder):
    """Read by another process: closing a database file in this one would drop SQLite's locks on it."""
    script = (
        "import sys, pathlib\n"
        "for p in pathlib.Path(sys.argv[1]).rglob('*'): p.is_file() and sys.stdout.buffer.write(p.read_bytes())"
    )
    return subprocess.run([sys.executable, "-S", "-c", script, folder], capture_output=True, check=True).stdout


def need(present, reason):
    """Where everything is meant to be installed, a skip is a failure."""
    if not present:
        (pytest.fail if os.environ.get("WELLKEPT_TEST_EVERYTHING") else pytest.skip)(reason)
