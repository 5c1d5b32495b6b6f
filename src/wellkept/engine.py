"""The parts that every flow draws on, shared by all the handles of one open store."""

import threading
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from wellkept.core.config import Config
from wellkept.core.errors import BadInput, Unavailable
from wellkept.core.ids import keyed_digest
from wellkept.core.results import Check
from wellkept.core.scope import Scope, Space
from wellkept.core.time import Clock, read_moment, system_clock
from wellkept.index.cache import IndexCache
from wellkept.language.embedder import Embedder
from wellkept.language.terms import forget_stems, packed_terms, traits
from wellkept.safety.fields import Fields
from wellkept.safety.scrubber import Scrubber
from wellkept.storage.store import Store, open_backend
from wellkept.storage.tables.erasures import Job
from wellkept.storage.tables.shelf import Derived

if TYPE_CHECKING:
    from wellkept.language.advisor import Advisor


class Place(Protocol):
    """Somewhere outside the database that holds copies of its text."""

    note: str  # for the receipt: what is beyond its reach, if anything

    def clean(self, job: Job, erased: Collection[str] | None) -> Check | None:
        """Bring the job's spaces in line with the database, then look for `erased` there.

        It runs again after a crash or an outage, when the erased texts are no longer known.
        `None` means that the place holds nothing of these spaces.
        """


@dataclass(frozen=True)
class Pace:
    """How long a caller can wait."""

    patience: float = 30.0  # seconds, for another writer
    hurried: bool = False  # never download, leave history's vectors for later, and do no housekeeping


class Engine:
    def __init__(
        self, place: Path | str, config: Config, clock: Clock | None, pace: Pace, redis_url: str | None = None
    ) -> None:
        self.config = config
        self.policy = config.retention
        self.pace = pace
        self.scrubber = Scrubber(config.scrub)
        self.fields = Fields(self.scrubber)
        self.embedder = Embedder(config.embedder, download=not pace.hurried)
        self.embedder_code = zlib.crc32(self.embedder.name.encode())
        self.store = Store(open_backend(place, patience=pace.patience), redis_url)
        budget, scans = int(config.cache_mb * 2**20), self.store.backend.scans_vectors
        self.index = IndexCache(self.embedder_code, budget, database_scans=scans)
        self.places: list[Place] = [self.store.redis] if self.store.redis else []
        self.keeps_house = clock is None and not pace.hurried
        self.next_sweep: dict[str, datetime] = {}
        self._clock = clock or system_clock
        self._tallies: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._tally_lock = threading.Lock()

    def now(self) -> datetime:
        now = self._clock()
        if not isinstance(now, datetime) or now.utcoffset() is None:
            raise BadInput("The clock must return a datetime with a time zone.")
        return now

    def moment(self, value: object, name: str, *, end_of_day: bool = False) -> datetime | None:
        return None if value is None else read_moment(value, name, self.config.zone, end_of_day=end_of_day)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.config.zone)

    @cached_property
    def advisor(self) -> "Advisor | None":
        """The language model, if one is configured and the caller can wait for it."""
        if not self.config.llm.url or self.pace.hurried:
            return None
        from wellkept.language.advisor import Advisor

        return Advisor(self.config.llm)

    def key_of(self, person: str) -> str:
        """Keys a person's digests. It travels with their export, which the store's own secret must not."""
        return keyed_digest(self.store.secret, person)

    def derive(self, texts: Sequence[str], *, embed: bool = True) -> list[Derived]:
        vectors = self.embedder.vectors(texts) if embed else [None] * len(texts)
        return [
            Derived(packed_terms(text), traits(text), None if vector is None else self.embedder_code, vector)
            for text, vector in zip(texts, vectors, strict=True)
        ]

    def forget_cached(self, tenant: str, spaces: Collection[Space]) -> None:
        """Drop what this process remembers of erased text."""
        from wellkept.language.comparison import forget_parses

        self.index.drop(tenant, spaces)
        forget_parses()
        forget_stems()

    def tally(self, scope: Scope, **counts: int) -> None:
        """Count something for `metrics`, without a write on the caller's path."""
        with self._tally_lock:
            self._tallies[scope.tenant, scope.person].update(counts)

    def unsaved_tallies(self, scope: Scope) -> Counter[str]:
        with self._tally_lock:
            return Counter(self._tallies.get((scope.tenant, scope.person)))

    def save_tallies(self) -> None:
        with self._tally_lock:
            tallies, self._tallies = self._tallies, defaultdict(Counter)
        for (tenant, person), counts in tallies.items():
            # Statistics are not worth waiting for a busy store, nor failing on a read-only one.
            with suppress(Unavailable), self.store.writing(tenant, (), casual=True) as tx:
                tx.people.add_tallies(person, counts)

    def close(self) -> None:
        self.save_tallies()
        self.store.close()
