"""The tenant's facts: a short list that all its users share. They are scrubbed and screened, but never merged."""

from wellkept.core import limits
from wellkept.core.errors import BadInput
from wellkept.core.kinds import MemoryScope, Status
from wellkept.core.records import Memory
from wellkept.core.results import Receipt
from wellkept.core.scope import TENANT_SPACE, Scope
from wellkept.engine import Engine
from wellkept.erase.flow import erase
from wellkept.erase.requests import Request
from wellkept.erase.select import everything_in
from wellkept.secrets.scrubbed import REDACTED
from wellkept.text.injected import without_injected
from wellkept.write.flow import write
from wellkept.write.requests import IncomingStatement

SPACES = (TENANT_SPACE,)


def facts(engine: Engine, scope: Scope) -> list[Memory]:
    """The facts, oldest first."""
    with engine.store.reading(scope.tenant) as tx:
        return tx.memories.page(SPACES, [Status.CURRENT])


def add_fact(engine: Engine, scope: Scope, fact: str) -> Memory | None:
    """Add a fact. One that is empty, or wholly redacted, is skipped."""
    text = engine.fields.scrub(limits.check_text(fact, "The fact", limits.TEXT_BYTES))
    if not without_injected(text).replace(REDACTED, "").strip():
        return None
    (written,) = write(engine, scope, [IncomingStatement(fact, verbatim=True, layer=MemoryScope.TENANT)])
    (outcome,) = written.observed.outcomes
    if outcome.memory is None:
        raise BadInput(f"The fact was not kept. {outcome.reason}")
    return outcome.memory


def clear_facts(engine: Engine, scope: Scope) -> Receipt:
    return erase(engine, scope, Request("tenant-facts", SPACES, lambda tx: everything_in(tx, SPACES)))
