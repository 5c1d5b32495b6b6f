"""The tenant's facts: a short list that all its users share. They are scrubbed and screened, not gated or merged."""

from wellkept.core import limits
from wellkept.core.errors import BadInput
from wellkept.core.kinds import Kind, MemoryScope, MemoryType, Source, Status
from wellkept.core.records import Memory
from wellkept.core.results import Receipt
from wellkept.core.scope import TENANT_SPACE, Scope
from wellkept.core.statements import Candidate, Stance
from wellkept.engine import Engine
from wellkept.governance.erasure.forget import erase
from wellkept.governance.erasure.selection import everything_in
from wellkept.governance.ledger import open_ledger
from wellkept.intake.drafts import Origin, as_memory
from wellkept.safety.screen import screen
from wellkept.safety.scrubbed import REDACTED

KEPT = 50
SPACES = (TENANT_SPACE,)


def facts(engine: Engine, scope: Scope) -> list[Memory]:
    """Oldest first."""
    with engine.store.reading(scope.tenant) as tx:
        return tx.memories.page(SPACES, [Status.CURRENT])


def add_fact(engine: Engine, scope: Scope, fact: str) -> None:
    """One that is empty, or wholly redacted, is skipped."""
    text = engine.fields.scrub(limits.check_text(fact, "The fact", limits.TEXT_BYTES)).strip()
    if not text.replace(REDACTED, "").strip():
        return
    if threat := screen(text):
        raise BadInput(f"The fact was not kept. {threat.reason}")
    now, (derived,) = engine.now(), engine.derive([text])
    candidate = Candidate(text, text, Stance.ASSERTED, MemoryType.SEMANTIC, Kind.FACT, confidence=0.9, importance=0.5)
    origin = Origin(source=Source.USER, at=now, session=None)
    with open_ledger(engine, scope, now, SPACES) as ledger:
        # Made under the lock, so that the order of ids is the order of arrival.
        memory = as_memory(
            engine, scope, candidate, origin, MemoryScope.TENANT, "It is one of the tenant's facts.", now
        )
        ledger.audit("created", ledger.add(memory, derived).id, "tenant-fact")
        ledger.discard(ledger.tx.memories.page(SPACES, [Status.CURRENT])[:-KEPT])


def clear_facts(engine: Engine, scope: Scope) -> Receipt:
    return erase(engine, scope, (SPACES, lambda tx: everything_in(tx, SPACES)), "tenant-facts")
