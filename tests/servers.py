"""Real PostgreSQL and Redis servers on loopback, started and stopped by the tests and the benchmarks."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

SEARCH_PATH = os.pathsep.join([os.environ.get("WELLKEPT_TEST_SERVERS", ""), os.environ.get("PATH", ""), "/usr/sbin"])
# PostgreSQL refuses to run as root.
AS_USER = {"user": "nobody", "group": 65534, "extra_groups": []} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
PASSWORD = os.urandom(8).hex()


def program(*names):
    return next(filter(None, (shutil.which(name, path=SEARCH_PATH) for name in names)), None)


def available():
    pg_ctl = program("pg_ctl")
    has_vector = pg_ctl and any(Path(pg_ctl).resolve().parents[1].glob("share/**/extension/vector.control"))
    return bool(has_vector and program("valkey-server", "redis-server"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=30):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "it did not happen in time"
        time.sleep(0.05)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _scratch():
    folder = Path(tempfile.mkdtemp(prefix="wellkept-server-"))
    if AS_USER:
        shutil.chown(folder, AS_USER["user"])
    return folder


class Postgres:
    """Its databases belong to an ordinary role, so that row-level security is in force."""

    def __init__(self, *settings, replica_of=None):
        self.folder, self.port = _scratch(), free_port()
        self._settings, self._names = settings, itertools.count()
        if replica_of:
            self._run("pg_basebackup", "-R", "-c", "fast", "-D", "data", "-d", replica_of.admin_url())
            self.start()
            return
        self._run("initdb", "-D", "data", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync", "-A", "trust")
        rules = self.folder / "data" / "pg_hba.conf"
        rules.write_text("host all app 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
        self.start()
        self.sql(f"CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'")
        self.sql("CREATE EXTENSION vector", "template1")

    def start(self):
        settings = ("listen_addresses=127.0.0.1", "unix_socket_directories=''", f"port={self.port}", *self._settings)
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", " ".join(f"-c {setting}" for setting in settings))

    def stop(self):
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate", check=False)

    def promote(self):
        self._run("pg_ctl", "promote", "-D", "data")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def admin_url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def sql(self, statement, database="postgres"):
        import psycopg

        with psycopg.connect(self.admin_url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def new_database(self):
        name = f"store{next(self._names)}"
        self.sql(f"CREATE DATABASE {name} OWNER app")
        return f"postgresql://app:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def _run(self, name, *arguments, check=True):
        command = [Path(program("pg_ctl")).resolve().with_name(name), *arguments]
        subprocess.run(command, cwd=self.folder, check=check, stdout=subprocess.DEVNULL, **AS_USER)


class PgBouncer:
    """In transaction mode, with few connections, and wiping each after every transaction."""

    def __init__(self, postgres):
        self.folder, self.port, self._behind = _scratch(), free_port(), postgres.port
        (self.folder / "users").write_text(f'"app" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nserver_reset_query_always = 1\n"
        )
        command = [program("pgbouncer"), "--quiet", "pgbouncer.ini"]
        self._process = subprocess.Popen(command, cwd=self.folder, **AS_USER)
        eventually(lambda: listening(self.port))

    def before(self, url):
        return url.replace(f":{self._behind}/", f":{self.port}/")

    def remove(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self, *options):
        self.folder, self.port, self._options = _scratch(), free_port(), options
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = [program("valkey-server", "redis-server"), "--bind", "127.0.0.1", "--port", str(self.port)]
        self._process = subprocess.Popen(
            [*command, "--save", "", *self._options], cwd=self.folder, stdout=subprocess.DEVNULL, **AS_USER
        )
        eventually(lambda: listening(self.port))

    def stop(self):
        self._process.kill()
        self._process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def client(self):
        import redis

        return redis.Redis.from_url(self.url)

    def dump(self):
        with self.client() as client:
            return b" ".join(key + (client.get(key) or b"") for key in client.scan_iter(_type="string"))
