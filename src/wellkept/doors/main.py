"""The `wellkept` command."""

import sys


def main() -> None:
    from wellkept.doors.cli.app import run

    run(sys.argv[1:])
