"""What only PostgreSQL and Redis have: row-level security, outages, failover and clusters."""

import itertools
import logging
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import servers
from servers import eventually

import wellkept
from wellkept.storage import redis as redis_shelf
from wellkept.storage.migrations import TENANT_TABLES

WORKING = "I am currently working on the quokkaville report."


@pytest.fixture
def own_postgres(postgres):
    server = servers.Postgres()
    yield server
    server.remove()


def test_row_level_security_backs_up_the_tenant_filter(team_store):
    mem = team_store.open()
    for tenant in ("one", "other"):
        mem.scoped(tenant=tenant).remember(f"The {tenant} office is in Oslo.")
    with psycopg.connect(team_store.location) as connection:
        assert connection.execute("SELECT * FROM wellkept.memories").fetchall() == []
    with mem._engine.store.backend.reading("one") as connection:
        assert connection.rows("SELECT tenant FROM memories") == [("one",)]
    assert "in force" in [check.detail for check in mem.doctor()]


def test_every_key_leads_with_the_tenant(team_store, postgres):
    team_store.open()
    query = "SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'wellkept' AND tablename != 'settings'"
    indexes = postgres.sql(query, team_store.location.rsplit("/", 1)[1])
    assert {table for table, _ in indexes} == set(TENANT_TABLES)
    assert all("btree (tenant" in definition for _, definition in indexes)


def test_servers_that_start_at_once_migrate_safely_and_a_newer_store_is_refused(team_store, postgres):
    with ThreadPoolExecutor(6) as pool:
        handles = list(pool.map(lambda _: team_store.open(), range(6)))
    assert len({handle._engine.store.secret for handle in handles}) == 1
    postgres.sql(
        "UPDATE wellkept.settings SET value = '99' WHERE name = 'version'", team_store.location.rsplit("/", 1)[1]
    )
    with pytest.raises(wellkept.Unavailable, match="newer wellkept"):
        team_store.open()


@pytest.mark.parametrize(
    "shape", ["app:{}@127.0.0.1:{}/postgres", "app:{}%zz@127.0.0.1:{}/a", "app:{}@127.0.0.1:{}/a?no=1"]
)
def test_a_password_reaches_no_error_or_log(postgres, caplog, shape):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(wellkept.WellkeptError) as caught:
        wellkept.open("postgresql://" + shape.format("otterlantern", postgres.port))
    assert "otterlantern" not in f"{caught.value} {caught.value.__cause__} {caplog.text}"


def test_a_large_scopes_vectors_are_scanned_in_the_database(team_store, monkeypatch):
    mem = team_store.open()
    lines = ["My dog is a beagle.", "The kiln is in the shed.", "Invoices go out on Mondays."]
    mem.observe_many({"text": text, "session": text} for text in lines)
    mem.scoped(user="other").observe_many([{"text": "A puppy, a puppy!", "role": "tool"}] * 50)
    monkeypatch.setattr("wellkept.index.cache.LARGE_SCOPE", 1)
    scanning = team_store.open()
    assert scanning.search("puppy")[0].text == lines[0]
    assert not any(view.holds_vectors for view in scanning._engine.index._views.values())


def test_a_whole_store_moves_from_a_laptop_to_a_server_and_back(team_store, tmp_path, clock, monkeypatch):
    def exported(mem, name):
        mem.export(tmp_path / name, everything=True)
        return [
            line for line in (tmp_path / name).read_text().splitlines() if line.split('"')[1] not in ("person", "end")
        ]

    server = team_store.open(clock=clock, user="operator")
    monkeypatch.delenv("WELLKEPT_REDIS_URL")
    with wellkept.open(tmp_path / "laptop", clock=clock, user="operator") as laptop:
        for tenant, user in itertools.product(["one", "other"], ["ana", "ben"]):
            mem = laptop.scoped(tenant=tenant, user=user, project="site")
            mem.observe_many(
                {"text": text, "ref": "r"} for text in ["I live in Lisbon.", "I moved to Berlin.", "Hi, Kim."]
            )
            mem.remember_many(["The default branch is main.", "The default branch is develop."])
            mem.upload_file("chat", "a.md", b"Hello.")
            mem.share_project("site", "eve")
            mem.forget(about="Kim")
        before = exported(laptop, "1.jsonl")
    server.import_from(tmp_path / "1.jsonl")
    exported(server, "2.jsonl")
    with wellkept.open(tmp_path / "back", clock=clock, user="operator") as back:
        back.import_from(tmp_path / "2.jsonl")
        after = exported(back, "3.jsonl")
        assert not back.scoped(tenant="one", user="ana", project="site").observe("Hi, Kim.", ref="r").new
    assert [line for line in after if '"imported"' not in line and '"exported"' not in line] == before


class Load:
    """Writers that note which of their writes were acknowledged."""

    def __init__(self, mem):
        self.acknowledged, self.refused = [], 0
        self._mem, self._numbers, self._stop = mem, itertools.count(), threading.Event()
        self._pool = ThreadPoolExecutor(3)
        self._writers = [self._pool.submit(self._write) for _ in range(3)]

    def _write(self):
        while not self._stop.wait(0.01):
            try:
                text = f"Step {next(self._numbers)} is done."
                self._mem.observe(text, role="tool")
                self.acknowledged.append(text)
            except wellkept.Unavailable:
                self.refused += 1

    def goes_on(self):
        count = len(self.acknowledged)
        eventually(lambda: len(self.acknowledged) > count + 10, seconds=90)

    def finish(self):
        self._stop.set()
        for writer in self._writers:
            writer.result()
        stored = [message.text for message in self._mem.history()]
        assert set(self.acknowledged) <= set(stored) and len(stored) == len(set(stored))
        assert all(check.ok for check in self._mem.doctor())


def test_a_restart_under_load_loses_and_doubles_nothing(own_postgres):
    with wellkept.open(own_postgres.new_database()) as mem:
        load = Load(mem)
        try:
            load.goes_on()
            own_postgres.stop()
            own_postgres.start()
            load.goes_on()
        finally:
            load.finish()


def test_failover_to_a_promoted_replica_through_a_multi_host_url(own_postgres):
    url, replica = own_postgres.new_database(), servers.Postgres(replica_of=own_postgres)
    try:
        own_postgres.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        own_postgres.sql("SELECT pg_reload_conf()")
        eventually(lambda: own_postgres.sql("SELECT sync_state FROM pg_stat_replication") == [("sync",)])
        with wellkept.open(url.replace("@", f"@127.0.0.1:{replica.port},")) as mem:
            load = Load(mem)
            try:
                load.goes_on()
                own_postgres.stop()
                replica.promote()
                load.goes_on()
            finally:
                load.finish()
    finally:
        replica.remove()


def test_two_processes_superseding_one_memory_leave_one_current_version(store):
    mem = store.open()
    id = mem.remember("The API listens on port 3000.").memory.id
    script = (
        "import sys, wellkept\nmem = wellkept.open(sys.argv[1])\n"
        "mem.recall('port')\nprint(flush=True)\nsys.stdin.read()\n"
        "for n in range(5): mem.correct(sys.argv[2], f'The API listens on port {sys.argv[3]}{n}.')"
    )
    commands = ([sys.executable, "-c", script, store.location, id, port] for port in ("400", "500"))
    writers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for command in commands]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
        writer.stdin = None
    for writer in writers:
        writer.communicate()
    assert [writer.returncode for writer in writers] == [0, 0]
    assert [(memory.version, memory.status) for memory in mem.versions(id)] == [
        *((number, "superseded") for number in range(1, 11)),
        (11, "current"),
    ]


def test_short_term_memory_lives_in_redis_with_a_ttl(team_store, redis_server, postgres):
    mem = team_store.open(session="s")
    mem.remember(WORKING)
    client = redis_server.client()
    assert (
        all(86_000 < client.ttl(key) <= 86_400 for key in client.scan_iter()) and b"quokkaville" in redis_server.dump()
    )
    assert postgres.sql("SELECT * FROM wellkept.memories", team_store.location.rsplit("/", 1)[1]) == []
    assert team_store.open(session="s").recall("quokkaville report")


def test_with_redis_down_memory_goes_on_and_erasure_waits_for_it(team_store, monkeypatch):
    monkeypatch.setattr(redis_shelf, "PAUSE", 0.5)
    redis = servers.Redis()
    try:
        monkeypatch.setenv("WELLKEPT_REDIS_URL", redis.url)
        mem = team_store.open()
        mem.remember(WORKING)
        redis.client().save()
        redis.stop()
        mem.remember_many(["The brand colour is teal.", "I am currently working on a proposal."])
        assert mem.recall("brand colour") and mem.recall("proposal")
        receipt = mem.forget(about="quokkaville")
        assert not receipt.verified and [check.place for check in receipt.checks if not check.ok] == ["Redis"]
        assert "snapshots" in str(receipt.notes) and "dead tuples" in str(receipt.notes)
        redis.start()
        eventually(lambda: b"quokkaville" in redis.dump())
        assert mem.recall("quokkaville report") == []
        assert team_store.open().metrics().deletion_completion_rate == 1
        assert b"quokkaville" not in redis.dump()
    finally:
        redis.remove()


@pytest.mark.parametrize("scheme", ["redis", "valkey"])
def test_keys_work_on_redis_cluster(team_store, monkeypatch, scheme):
    redis = servers.Redis(
        "--cluster-enabled", "yes", "--cluster-port", str(servers.free_port()), "--cluster-announce-ip", "127.0.0.1"
    )
    try:
        redis.client().execute_command("CLUSTER ADDSLOTSRANGE 0 16383")
        eventually(lambda: "ok" in str(redis.client().execute_command("CLUSTER INFO"))[:40])
        rights = "+mget +set +del +sadd +srem +smembers +expire +publish +cluster|slots +command"
        redis.client().execute_command(f"ACL SETUSER app on nopass ~wellkept:* &wellkept:* {rights}")
        monkeypatch.setenv("WELLKEPT_REDIS_URL", redis.url.replace("redis://", f"{scheme}://app:any@"))
        mem = team_store.open()
        mem.remember_many([WORKING, "I am currently working on a proposal."])
        assert len(mem.list()) == 2 and b"quokkaville" in redis.dump()
        assert mem.forget(about="quokkaville").verified and b"quokkaville" not in redis.dump()
    finally:
        redis.remove()


def test_an_idle_server_drops_its_index_when_another_erases(team_store, redis_server):
    busy, idle, stop = team_store.open(), team_store.open(), threading.Event()
    id = busy.remember("The staging host is quokkaville.").memory.id
    assert idle.recall("staging host") and idle._engine.index.holds("default", [id])
    listener = threading.Thread(target=idle._engine.store.redis.listen, args=(idle._engine.clear_caches, stop.is_set))
    listener.start()
    try:
        eventually(redis_server.client().pubsub_channels)
        busy.forget(id)
        eventually(lambda: not idle._engine.index.holds("default", [id]))
    finally:
        stop.set()
        listener.join()


def test_a_read_only_database_can_be_exported(team_store, tmp_path):
    team_store.open().remember("The brand colour is teal.")
    url = f"{team_store.location}?target_session_attrs=any&options=-c%20default_transaction_read_only%3Don"
    with wellkept.open(url) as mem:
        mem.export(tmp_path / "out.jsonl")
        with pytest.raises(wellkept.Unavailable, match="ReadOnly"):
            mem.remember("The logo is round.")
    assert "teal" in (tmp_path / "out.jsonl").read_text()
