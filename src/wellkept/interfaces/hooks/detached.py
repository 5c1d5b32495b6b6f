"""Starting the one process that may outlive the agent: a run that distils its sessions, and then ends."""

import os
import subprocess
import sys


def start_distilling(options: dict[str, str], folder: str, arguments: list[str]) -> None:
    # A store's URL may hold a password, which other users could read on a command line.
    variables = {f"WELLKEPT_{name.upper()}": value for name, value in options.items() if name != "session"}
    command = [sys.executable, "-P", "-m", "wellkept", "distill-for-hook", *arguments]
    subprocess.Popen(
        command + (["--project="] if options.get("project") == "" else []),
        cwd=folder,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
