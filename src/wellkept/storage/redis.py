"""Redis or Valkey: where working and session memories rest, each under a key that expires with it."""

import json
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import redis
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, NoPermissionError, RedisClusterException, RedisError, ResponseError
from redis.retry import Retry

from wellkept.core.codec import from_json, to_json
from wellkept.core.errors import BadInput, Unavailable
from wellkept.core.forking import abandon, after_fork
from wellkept.core.ids import keyed_digest
from wellkept.core.records import Memory
from wellkept.core.results import Check
from wellkept.core.scope import Space, space_of
from wellkept.storage.tables.erasures import Job
from wellkept.storage.tables.records import Derived

TIMEOUT = 1.0
PAUSE = 3.0  # seconds without trying again, so that an outage does not slow every call


class RedisEntry(NamedTuple):
    memory: Memory
    derived: Derived
    revision: int


class RedisMemories:
    """All of a person's keys share a hash tag, so on Redis Cluster they lie in one slot."""

    note = "Redis snapshots, append-only files and replicas lie with the operator."

    def __init__(self, url: str, secret: str) -> None:
        self._url = url.replace("valkey", "redis", 1) if url.startswith("valkey") else url
        self._secret = secret
        self._options: dict[str, Any] = {
            "socket_timeout": TIMEOUT,
            "socket_connect_timeout": TIMEOUT,
            "retry": Retry(NoBackoff(), 1),
        }
        try:
            self._make_client()
        except ValueError:
            raise BadInput("WELLKEPT_REDIS_URL must look like redis://HOST:PORT/0.") from None
        after_fork(self._leave_parents_client)
        self._down_until, self._fault = 0.0, ""
        self._channel = f"wellkept:{keyed_digest(secret, 'erasures')}"

    def read(self, tenant: str, space: Space) -> dict[str, RedisEntry]:
        with self._connected() as client:
            keys = sorted(client.smembers(self._key(tenant, space)))
            values = client.mget(keys) if keys else []
        return {kept.memory.id: kept for kept in map(_decoded, filter(None, values))}

    def write(self, tenant: str, put: Iterable[RedisEntry], removed: Iterable[Memory]) -> None:
        with self._connected() as client, client.pipeline(transaction=False) as pipe:
            for memory in removed:
                members = self._key(tenant, space_of(memory))
                pipe.delete(f"{members}:{memory.id}")
                pipe.srem(members, f"{members}:{memory.id}")
            values = []
            for kept in put:
                memory, members = kept.memory, self._key(tenant, space_of(kept.memory))
                # Counted from the engine's clock, which need not be the server's.
                seconds = max(1, int(((memory.expires_at or memory.updated_at) - memory.updated_at).total_seconds()))
                _enlist(pipe, members, f"{members}:{memory.id}", seconds)
                values.append((f"{members}:{memory.id}", _encoded(kept), seconds))
            pipe.execute()  # if any of that is refused, no text is stored where an erasure could not find it
            for key, value, seconds in values:
                pipe.set(key, value, ex=seconds)
            pipe.execute()

    def examine(self) -> Check:
        """Try each command that is needed, on keys that hold nothing."""
        members = self._key("", Space())
        key = f"{members}:probe"
        try:
            with self._connected() as client:
                _enlist(client, members, key, 60)
                client.set(key, "", ex=60)
                client.mget([key, *client.smembers(members)])
                client.delete(key)
                client.srem(members, key)
            return Check("Redis", True, "it answers" + self._announce("", []))
        except Unavailable:
            return Check("Redis", False, self._fault)

    def clean(self, job: Job, erased: Collection[str] | None) -> Check:
        try:
            self.write(job.tenant, (), self._left_of(job))
            left = len(self._left_of(job))
            caveat = self._announce(job.tenant, job.spaces)
        except Unavailable:
            return Check(
                "Redis", False, f"{self._fault}; this finishes once that is mended, and until then it is not read"
            )
        return Check("Redis", not left, f"{left} of the erased memories remain under its keys{caveat}")

    def _announce(self, tenant: str, spaces: Sequence[Space]) -> str:
        """Tell idle servers of an erasure. If that is not allowed, returns a remark that says so."""
        with self._connected() as client:
            try:
                client.publish(self._channel, json.dumps([tenant, spaces]))
            except NoPermissionError:
                return "; its user may not publish on wellkept:*, so other servers drop an erased index at its next use"
        return ""

    def _left_of(self, job: Job) -> list[Memory]:
        """After an outage nobody knows what was to go, so all the short-term memory of the job's spaces does."""
        kept = (entry for space in job.spaces if space.person for entry in self.read(job.tenant, space).values())
        return [entry.memory for entry in kept if job.records is None or entry.memory.id in job.records]

    def listen(self, erased: Callable[[str, Sequence[Space]], None], stopped: Callable[[], bool]) -> None:
        """Until `stopped`, tell of other servers' erasures, so that even an idle one lets go of its index."""
        while not stopped():
            try:
                with self._connected() as client, client.pubsub(ignore_subscribe_messages=True) as subscription:
                    with suppress(NoPermissionError):  # the keys can be used all the same
                        subscription.subscribe(self._channel)
                        while not stopped():
                            if message := subscription.get_message(timeout=TIMEOUT / 2):
                                tenant, spaces = json.loads(message["data"])
                                erased(tenant, [Space(*pair) for pair in spaces])
                    return
            except Unavailable:
                time.sleep(TIMEOUT)

    def close(self) -> None:
        self._client.close()

    def _make_client(self) -> None:
        """It connects when it is first used."""
        self._client: Any = redis.Redis.from_url(self._url, **self._options)
        self._checked_for_cluster = False

    def _leave_parents_client(self) -> None:
        abandon(self._client)
        self._make_client()

    def _key(self, tenant: str, space: Space) -> str:
        return f"wellkept:{{{keyed_digest(self._secret, tenant, space.person)}}}:{space.project}"

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        if time.monotonic() < self._down_until:
            raise Unavailable(f"Redis cannot be used: {self._fault}.")
        try:
            if not self._checked_for_cluster:
                if _is_cluster(self._client):
                    self._client = redis.RedisCluster.from_url(self._url, **self._options)
                self._checked_for_cluster = True
            yield self._client
        except (RedisError, RedisClusterException, OSError) as error:
            self._down_until, self._fault = time.monotonic() + PAUSE, _fault(error)
            raise Unavailable(f"Redis cannot be used: {self._fault}.") from None


def _is_cluster(client: Any) -> bool:
    """Every user may say HELLO, where many may not ask for INFO."""
    try:
        greeting = client.execute_command("HELLO")
    except ResponseError:  # a proxy that does not know it
        return False
    return b"cluster" in (greeting.values() if isinstance(greeting, dict) else greeting)


def _enlist(client: Any, members: str, key: str, seconds: int) -> None:
    """Add the key to a set, which lives at least as long."""
    client.sadd(members, key)
    client.expire(members, seconds, nx=True)
    client.expire(members, seconds, gt=True)


def _fault(error: Exception) -> str:
    """In our own words: the client's may quote a command with its values."""
    for cause in filter(None, (error, error.__cause__)):
        if isinstance(cause, AuthenticationError):
            return "the user or the password was refused"
        if isinstance(cause, NoPermissionError):
            commands = re.findall(r"to run the '([\w|]+)' command", str(cause))
            refused = f"run {commands[-1].upper().replace('|', ' ')}" if commands else "use the keys wellkept:*"
            return f"its user may not {refused}"
    return f"it refused: {type(error).__name__}" if isinstance(error, ResponseError) else "it does not answer"


def _encoded(kept: RedisEntry) -> str:
    terms, traits, embedder, vector = kept.derived[:4]
    derived = [terms.hex(), traits, embedder, vector and vector.hex()]
    return json.dumps([to_json(kept.memory), derived, kept.revision], ensure_ascii=False)


def _decoded(value: bytes) -> RedisEntry:
    memory, (terms, traits, embedder, vector), revision = json.loads(value)
    derived = Derived(bytes.fromhex(terms), traits, embedder, vector and bytes.fromhex(vector))
    return RedisEntry(from_json(Memory, memory), derived, revision)
