"""PostgreSQL and Redis as others set them up: with other defaults, behind a pooler, and with few rights."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import servers
from support import need

import wellkept

WORKING = "I am currently working on the quokkaville report."
COMMANDS = ["mget", "set", "del", "sadd", "srem", "smembers", "expire"]


def use_at_once(url, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        handles = list(pool.map(lambda _: wellkept.open(url), range(4)))
        try:
            texts = [f"Step {number} is done." for number in range(24)]
            list(pool.map(lambda handle, text: handle.observe(text, role="tool"), handles * 6, texts))
            mem = handles[0]
            assert sorted(message.text for message in mem.history()) == sorted(texts)
            mem.remember("The staging host is quokkaville.")
            assert handles[1].recall("staging host") and mem.forget(about="quokkaville").verified
            mem.backup(tmp_path / "backup")
            assert wellkept.restore(tmp_path / "backup", url)["messages"] == 24
            assert all(check.ok for check in mem.doctor())
        finally:
            for handle in handles:
                handle.close()


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_the_servers_default_isolation_does_not_matter(team_store, postgres, tmp_path, level):
    postgres.sql(
        f"ALTER DATABASE {team_store.location.rsplit('/', 1)[1]} SET default_transaction_isolation = '{level}'"
    )
    use_at_once(team_store.location, tmp_path)


def test_behind_pgbouncer_in_transaction_mode(team_store, postgres, tmp_path):
    need(servers.program("pgbouncer"), "PgBouncer was not found (see CONTRIBUTING.md)")
    pooler = servers.PgBouncer(postgres)
    try:
        use_at_once(pooler.before(team_store.location), tmp_path)
    finally:
        pooler.remove()


@pytest.fixture
def limited(team_store, redis_server, monkeypatch):
    """Opens the store with a Redis user that may do only what the manual lists, less what the rules take away."""

    def open(*rules, password=servers.PASSWORD):
        needed = ["~wellkept:*", *(f"+{command}" for command in COMMANDS)]
        redis_server.client().execute_command(
            "ACL SETUSER", "app", "reset", "on", f">{servers.PASSWORD}", *needed, *rules
        )
        monkeypatch.setenv("WELLKEPT_REDIS_URL", redis_server.url.replace("//", f"//app:{password}@"))
        return team_store.open()

    return open


def redis_check(checks):
    return next(check for check in checks if check.place == "Redis")


@pytest.mark.parametrize("rules", [(), ("+@pubsub",)])
def test_redis_needs_neither_info_nor_channels(limited, redis_server, rules):
    mem = limited(*rules)
    listener = threading.Thread(target=mem._engine.store.redis.listen, args=(print, lambda: False), daemon=True)
    listener.start()
    listener.join(10)
    mem.remember(WORKING)
    assert not listener.is_alive() and b"quokkaville" in redis_server.dump()
    assert mem.forget(about="quokkaville").verified and b"quokkaville" not in redis_server.dump()
    assert redis_check(mem.doctor()).ok and "may not publish" in redis_check(mem.doctor()).detail


@pytest.mark.parametrize("command", COMMANDS)
def test_a_refused_command_is_named(limited, command):
    check = limited(f"-{command}")._engine.store.redis.examine()
    assert not check.ok and check.detail == f"its user may not run {command.upper()}"


def test_refused_keys_and_passwords_are_named_and_no_text_is_stranded(limited, redis_server):
    assert "may not use the keys" in redis_check(limited("resetkeys").doctor()).detail
    assert "password was refused" in redis_check(limited(password="wrong").doctor()).detail
    mem = limited("-sadd")
    mem.remember(WORKING)
    assert len(mem.list()) == 1 and b"quokkaville" not in redis_server.dump()
    assert "may not run SADD" in redis_check(mem.forget(about="quokkaville").checks).detail
