import json
import os
import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HUB_CACHE


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def environment(home, folder):
    """Nothing of this machine's but the downloaded model."""
    system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    own = {"HOME": home, "USERPROFILE": home, "WELLKEPT_STORE": folder.location, "HF_HUB_CACHE": HF_HUB_CACHE}
    return system | {name: str(value) for name, value in own.items()} | {"HF_HUB_OFFLINE": "1"}


@pytest.fixture
def wellkept_command(environment, home):
    def run(*arguments, given=b"", **variables):
        command = [sys.executable, "-m", "wellkept", *map(str, arguments)]
        options = {"input": given, "capture_output": True, "cwd": home, "timeout": 60}
        return subprocess.run(command, env=environment | variables, **options)

    return run


@pytest.fixture
def mcp_server(environment, home):
    """Starts `wellkept mcp`, and returns its process once it answers."""
    started = []

    def start(*arguments, **variables):
        command = [sys.executable, "-m", "wellkept", "mcp", *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(server := subprocess.Popen(command, env=environment | variables, cwd=home, **pipes))
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert server.stdout.readline()
        return server

    yield start
    for server in started:
        server.kill()
        server.communicate()


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "work" / "app" / ".git").mkdir(parents=True)
    return tmp_path / "work" / "app"


@pytest.fixture
def hook(wellkept_command, repository):
    def run(event, agent="claude-code", *options, **fields):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(repository), **fields}
        done = wellkept_command("hook", agent, *options, given=json.dumps(payload).encode())
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    return run
