import json
import os
import subprocess
import sys

import pytest

from wellkept.models.embedder import _hub_cache


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def environment(home, folder):
    """Nothing of this machine's but the downloaded model."""
    system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    own = {"HOME": home, "USERPROFILE": home, "WELLKEPT_STORE": folder.location, "HF_HUB_CACHE": _hub_cache()}
    return system | {name: str(value) for name, value in own.items()} | {"HF_HUB_OFFLINE": "1"}


@pytest.fixture
def wellkept_command(environment, home):
    def run(*arguments, given=b"", **variables):
        command = [sys.executable, "-m", "wellkept", *map(str, arguments)]
        options = {"input": given, "capture_output": True, "cwd": home, "timeout": 60}
        return subprocess.run(command, env=environment | variables, **options)

    return run


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "work" / "app" / ".git").mkdir(parents=True)
    return tmp_path / "work" / "app"


@pytest.fixture
def hook(wellkept_command, repository):
    def run(event, agent="claude-code", **fields):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(repository), **fields}
        done = wellkept_command("hook", agent, given=json.dumps(payload).encode())
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    return run
