"""Hooks as thin clients of a running `wellkept mcp`."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from serving import Server

import wellkept
from wellkept.core.location import default_store
from wellkept.interfaces.hooks import channel
from wellkept.interfaces.hooks.run import Hook
from wellkept.interfaces.hooks.state import HookState
from wellkept.open import connect

pytestmark = pytest.mark.skipif(not channel.IS_AVAILABLE, reason="It needs Unix sockets.")

FACT, QUESTION = "Our staging database is PostgreSQL 16.", "Which database does staging use?"


@pytest.fixture
def project(folder, repository):
    return folder.open(project=repository)


@pytest.fixture
def sockets(folder):
    return folder.location / "hooks" / channel.FOLDER


@pytest.fixture
def was_warm(folder):
    return lambda store=folder.location: HookState(store).ran_warm("claude-code")


def texts(mem):
    return [message.text for message in mem.history()]


def test_a_session_is_served_and_nothing_is_left_when_the_agent_ends(mcp_server, hook, project, sockets, was_warm):
    server = mcp_server()
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o77 for path in (sockets, *sockets.iterdir()))
    assert "remembered" in hook("UserPromptSubmit", prompt=FACT)["systemMessage"] and was_warm()
    assert hook("PostToolUse", tool_name="Read", tool_response="Fed.") == hook("Stop", text="Done.") == {}
    assert texts(project) == [FACT, "Fed.", "Done."] and was_warm()
    assert FACT in str(hook("UserPromptSubmit", session_id="s2", prompt=QUESTION))
    assert hook("UserPromptSubmit", session_id="s2", prompt=QUESTION) == {}
    project.forget(project.list()[0].id)
    assert FACT not in str(hook("UserPromptSubmit", session_id="s3", prompt=QUESTION)) and was_warm()
    server.stdin.close()
    assert server.wait(30) == 0 and not any(sockets.iterdir()) and not (sockets.parent / "hooks.log").exists()
    server.stdin = None


def test_a_served_hook_imports_next_to_nothing(mcp_server, environment):
    mcp_server()
    script = "import sys; sys.argv[1:] = ['hook', 'codex']; from wellkept.interfaces.main import main; main()"
    source = Path(wellkept.__file__).parents[1]
    command, variables = [sys.executable, "-S", "-X", "importtime", "-c", script], {"PYTHONPATH": str(source)}
    report = subprocess.run(command, input=b"{}", env=environment | variables, capture_output=True).stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "_socket" in loaded and not loaded & {"re", "json", "typing", "pathlib", "collections"}


def test_each_event_has_its_own_hooks_options(mcp_server, hook, folder, environment, repository, home, was_warm):
    mcp_server("--user", "server", "--project", "other", CLAUDE_PROJECT_DIR=str(home / "elsewhere"))
    (home / "short.toml").write_text("[scrub]\nextra_patterns = ['Zanzibar']\n")
    hook("Stop", "claude-code", "--user", "ana", "--project", "shop", "--config", "short.toml", text="Hi Zanzibar.")
    assert was_warm() and texts(folder.open(user="ana", project="shop")) == ["Hi [REDACTED]."]
    environment.update(WELLKEPT_USER="ben", CLAUDE_PROJECT_DIR=str(repository))
    hook("Stop", cwd=str(home), text="Hi Zanzibar.")
    assert was_warm() and texts(folder.open(user="ben", project=repository)) == ["Hi Zanzibar."]
    shutil.copy(home / "short.toml", folder.location / "config.toml")
    hook("Stop", text="Bye Zanzibar.")
    assert was_warm() and texts(folder.open(user="ben", project=repository))[-1] == "Bye [REDACTED]."


def test_another_store_environment_or_installation_is_not_served(
    mcp_server, hook, environment, project, tmp_path, was_warm
):
    mcp_server()
    hook("Stop", "claude-code", "--store", tmp_path / "second", text="Elsewhere.")
    assert not was_warm(tmp_path / "second")
    environment["TZ"] = "Asia/Tokyo"
    hook("Stop", text="In Tokyo.")
    assert not was_warm()
    del environment["TZ"]
    shutil.copytree(Path(wellkept.__file__).parent, tmp_path / "wellkept", ignore=shutil.ignore_patterns("*.onnx"))
    environment["PYTHONPATH"] = str(tmp_path)
    hook("Stop", text="Upgraded.")
    assert not was_warm() and texts(project) == ["In Tokyo.", "Upgraded."]


def test_a_store_behind_a_url_is_served_only_for_the_same_token(
    mcp_server, hook, environment, folder, repository, home
):
    server = Server(folder.location)
    try:
        environment.update(WELLKEPT_STORE=server.url, WELLKEPT_TOKEN=server.token(user="ana"))
        mcp_server()
        hook("Stop", text="By Ana.")
        (ran,) = home.rglob("claude-code.ran")
        assert ran.read_text() == "warm"
        environment["WELLKEPT_TOKEN"] = server.token(user="ben")
        hook("Stop", text="By Ben.")
        assert ran.read_text() == "cold"
    finally:
        server.stop()
    kept = [texts(folder.open(tenant="acme", user=user, project=repository)) for user in ("ana", "ben")]
    assert kept == [["By Ana."], ["By Ben."]]


def test_a_teams_store_is_served(mcp_server, hook, environment, team_store, repository, home):
    environment.update(WELLKEPT_STORE=team_store.location, WELLKEPT_REDIS_URL=os.environ["WELLKEPT_REDIS_URL"])
    mcp_server()
    hook("UserPromptSubmit", prompt="Never force-push.")
    assert "deny" in str(hook("PreToolUse", tool_name="Bash", tool_input={"command": "git push -f"}))
    assert next(home.rglob("claude-code.ran")).read_text() == "warm" and not any(home.rglob("hooks.log"))


def test_the_default_store_is_found_however_long_its_path(mcp_server, hook, environment, home, monkeypatch, was_warm):
    assert Path(channel.default_store()) == default_store()
    del environment["WELLKEPT_STORE"]
    environment["HOME"] = str(home / ("long" * 40))
    monkeypatch.setenv("HOME", environment["HOME"])
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    mcp_server()
    hook("Stop", text="Done.")
    assert was_warm(default_store())


def test_hooks_go_on_while_servers_stop_and_die(mcp_server, hook, project, sockets, was_warm):
    first, second = mcp_server(), mcp_server()
    first.send_signal(signal.SIGSTOP)
    hook("Stop", text="One.")
    assert not was_warm()
    hook("Stop", text="Two.")
    assert was_warm()
    first.send_signal(signal.SIGCONT)
    with ThreadPoolExecutor(4) as pool:
        burst = [pool.submit(hook, "Stop", text=f"Burst {number}.") for number in range(12)]
        burst[3].result()
        second.kill()
    assert [each.result() for each in burst] == [{}] * 12 and len(list(sockets.iterdir())) == 1
    assert sorted(texts(project)) == sorted(["One.", "Two.", *(f"Burst {number}." for number in range(12))])


@pytest.mark.parametrize("is_busy", [False, True], ids=["stored", "deferred"])
def test_a_server_that_dies_after_the_work_costs_no_context_and_stores_nothing_twice(hook, project, sockets, is_busy):
    project.remember(FACT)
    sockets.mkdir(parents=True)

    def work_and_die():
        with listener.accept()[0] as connection:
            request = channel.receive(connection)
            connection.sendall(channel.READY)
            assert connection.recv(1) == channel.GO
            with connect(sockets.parents[1]) as other, other._engine.store.writing("default", ()):
                if is_busy:
                    work(request)
            if not is_busy:
                work(request)

    def work(request):
        Hook(request).run(lambda store, config, options: connect(store, config=config, run_options=options))
        worked.append(request)

    worked = []
    with socket.socket(socket.AF_UNIX) as listener, pytest.MonkeyPatch.context() as patch:
        patch.chdir(sockets)
        listener.bind(f"{channel.BUILD}-dying")
        listener.listen()
        threading.Thread(target=work_and_die, daemon=True).start()
        assert FACT in json.dumps(hook("UserPromptSubmit", prompt=QUESTION))
    assert worked and texts(project) == [QUESTION]


def test_a_socket_of_another_user_is_never_asked(sockets, monkeypatch):
    sockets.mkdir(parents=True)
    (sockets / f"{channel.BUILD}-a").touch()
    assert channel.servers(str(sockets))
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert not channel.servers(str(sockets))
