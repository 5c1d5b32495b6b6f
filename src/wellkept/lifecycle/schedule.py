"""When retention runs, and what time it believes. Every call passes through here, so its imports are light."""

from contextlib import suppress
from datetime import datetime, timedelta

from wellkept.core.errors import Unavailable
from wellkept.core.kinds import Access
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.storage.store import Transaction
from wellkept.storage.tables.clocks import ClockState

SWEEP_INTERVAL = timedelta(hours=1)
RETRY_INTERVAL = timedelta(minutes=1)
MAX_CLOCK_JUMP = timedelta(days=7)  # a longer step forward is believed only once the new time has lasted as long
LONGEST_GAP = timedelta(days=365)  # a second leap of more than this casts doubt on the first as well


def sweep_if_due(engine: Engine, scope: Scope) -> None:
    """Do a bounded share of the tenant's retention, at most hourly. It never waits for a lock, and never fails."""
    if not engine.auto_sweep:
        return
    now = engine.now()
    if _is_recent(engine.swept_at.get(scope.tenant), now):
        return
    engine.swept_at[scope.tenant] = now - SWEEP_INTERVAL + RETRY_INTERVAL
    with suppress(Unavailable):
        with engine.store.reading(scope.tenant) as tx:
            stored = tx.clock.read()
        if stored and stored.swept_at and _is_recent(stored.swept_at, now):
            engine.swept_at[scope.tenant] = stored.swept_at
            return
        from wellkept.lifecycle.retention import sweep_some

        believed = trusted_time(engine, scope.tenant, now, best_effort=True)
        if believed and not sweep_some(engine, scope, believed):
            engine.swept_at.pop(scope.tenant, None)  # the next call goes on with it
            return
        with engine.store.writing(scope.tenant, (), best_effort=True) as tx:
            tx.clock.save(_last_state(tx, now)._replace(swept_at=now))
        engine.swept_at[scope.tenant] = now


def sweep_every_tenant(engine: Engine) -> None:
    """For a server, whose tenants may never call again."""
    with suppress(Unavailable):
        for tenant in engine.store.tenants():
            scope = Scope(tenant, "", None, Access.ADMIN, None, ())
            sweep_if_due(engine, scope)
            while engine.auto_sweep and tenant not in engine.swept_at:
                sweep_if_due(engine, scope)


def trusted_time(engine: Engine, tenant: str, now: datetime, *, best_effort: bool = False) -> datetime | None:
    """The time up to which retention may act, or `None` while it waits to see whether a leap lasts.

    A clock that the caller gave is taken at its word.
    """
    if not engine.has_system_clock:
        return now
    with engine.store.writing(tenant, (), best_effort=best_effort) as tx:
        before = _last_state(tx, now)
        after = advanced(before, now)
        tx.clock.save(after)
    return None if after.leapt_to and after.believed == before.believed else after.believed


def advanced(clock_state: ClockState, now: datetime) -> ClockState:
    """The state after the clock has said `now`. A long absence looks like a leap, and is treated as one."""
    if now <= clock_state.believed + MAX_CLOCK_JUMP:
        return clock_state._replace(believed=now, leapt_to=None)
    leapt_to = clock_state.leapt_to
    if leapt_to is None or not leapt_to - MAX_CLOCK_JUMP <= now <= leapt_to + LONGEST_GAP:
        return clock_state._replace(leapt_to=now)
    if now < leapt_to + MAX_CLOCK_JUMP:
        return clock_state
    return advanced(clock_state._replace(believed=leapt_to + MAX_CLOCK_JUMP, leapt_to=None), now)


def _last_state(tx: Transaction, now: datetime) -> ClockState:
    return tx.clock.read() or ClockState(tx.clock.last_stored() or now)


def _is_recent(swept_at: datetime | None, now: datetime) -> bool:
    return swept_at is not None and abs(now - swept_at) < SWEEP_INTERVAL
