"""`store` and `mem` run a test once on SQLite and once on PostgreSQL with Redis. `folder` and `local` are SQLite's."""

import os
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

import pytest
import servers
from huggingface_hub import constants
from hypothesis import HealthCheck, settings
from scripted_judge import ScriptedJudge
from support import bytes_in, need

import wellkept
from wellkept.core.config import EmbedderSettings
from wellkept.models.embedder import Embedder

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
HUB_CACHE = constants.HF_HUB_CACHE
LEFT_OUT = "PostgreSQL with pgvector, and Redis or Valkey, were not found (see CONTRIBUTING.md)"


class Clock:
    def __init__(self):
        self.now = datetime(2030, 1, 7, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


class Store:
    """A place to open, and a way to look at all that it holds."""

    def __init__(self, location, postgres=None, redis=None):
        self.location, self._postgres, self._redis = location, postgres, redis
        self.opened = []

    def open(self, **options):
        self.opened.append(wellkept.open(self.location, **options))
        return self.opened[-1]

    def contents(self):
        """Every byte of a folder; every row and key of a server."""
        if not self._postgres:
            return bytes_in(self.location)
        database = self.location.rsplit("/", 1)[1]
        tables = self._postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'wellkept'", database)
        rows = [self._postgres.sql(f"SELECT * FROM wellkept.{table}", database) for (table,) in tables]
        return repr(rows).encode() + self._redis.dump()

    def holds(self, text):
        return text.lower().encode() in self.contents().lower()


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    for name in [name for name in os.environ if name.startswith("WELLKEPT_") and "_TEST_" not in name]:
        monkeypatch.delenv(name)
    # `doctor` reads the agents' settings, so no test may see this machine's own.
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "PI_CODING_AGENT_DIR", "COPILOT_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_HUB_CACHE", HUB_CACHE)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("WELLKEPT_STORE", str(tmp_path_factory.getbasetemp() / "default-store"))


@pytest.fixture(scope="session", autouse=True)
def _model():
    """Downloaded once, before any test that may not download."""
    assert Embedder(EmbedderSettings()).model(), "the tests need the embedding model"


@pytest.fixture(scope="session")
def postgres():
    need(servers.available(), LEFT_OUT)
    server = servers.Postgres("fsync=off")
    yield server
    server.remove()


@pytest.fixture(scope="session")
def redis_server():
    need(servers.available(), LEFT_OUT)
    server = servers.Redis()
    yield server
    server.remove()


@pytest.fixture
def team_store(postgres, redis_server, monkeypatch):
    redis_server.client().flushall()
    monkeypatch.setenv("WELLKEPT_REDIS_URL", redis_server.url)
    store = Store(postgres.new_database(), postgres, redis_server)
    yield store
    for handle in store.opened:
        handle.close()
    postgres.sql(f"DROP DATABASE {store.location.rsplit('/', 1)[1]} WITH (FORCE)")


@pytest.fixture
def folder(tmp_path):
    store = Store(Path(tmp_path, "store"))
    yield store
    for handle in store.opened:
        handle.close()


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    return request.getfixturevalue("folder" if request.param == "sqlite" else "team_store")


@pytest.fixture
def scripted_judge(monkeypatch):
    """Stores that are opened after it get the judge of `scripted_judge.py`, in place of the trained one."""
    monkeypatch.setattr(import_module("wellkept.open"), "EncoderJudge", ScriptedJudge)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def system_clock(monkeypatch):
    """The machine's clock, for stores that are opened without one. It starts at the true time."""
    clock = Clock()
    clock.now = datetime.now(UTC)
    monkeypatch.setattr("wellkept.engine.system_clock", clock)
    return clock


@pytest.fixture
def mem(store, clock):
    return store.open(clock=clock)


@pytest.fixture
def local(folder, clock):
    return folder.open(clock=clock)


@pytest.fixture
def configured(tmp_path):
    """Writes a settings file, and returns its path."""

    def write(text):
        (tmp_path / "settings.toml").write_text(text, encoding="utf-8")
        return tmp_path / "settings.toml"

    return write
