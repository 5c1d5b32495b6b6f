"""Reading the log of requests. A session's start does, so this imports little."""

from datetime import datetime

from wellkept.core.results import Distillation
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.storage.tables.distillations import Attempt


def logged_since(engine: Engine, scope: Scope, since: datetime) -> list[Distillation]:
    with engine.store.reading(scope.tenant) as tx:
        attempts = tx.distillations.since(scope.person, since)
    return [logged(one) for one in attempts if scope.all_projects or one.space == scope.history_spaces[-1]]


def logged(attempt: Attempt) -> Distillation:
    return Distillation(
        id=attempt.id,
        at=attempt.at,
        agent=attempt.agent,
        messages=attempt.messages,
        tokens=attempt.tokens,
        learned=list(attempt.learned),
        error=attempt.error,
        is_running=attempt.holder is not None,
    )
