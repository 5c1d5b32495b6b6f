"""The git repositories, as a place that erasure reaches."""

from collections.abc import Collection

from wellkept.core.results import Check
from wellkept.engine import Engine
from wellkept.storage.tables.erasures import Job


class GitPlace:
    note = ""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def clean(self, job: Job, erased: Collection[str] | None) -> Check | None:
        return None
