"""An accent may be part of its letter or follow it. Either way it is the same user or tenant."""

import unicodedata
from collections.abc import Callable

from wellkept.core.scope import person_id
from wellkept.engine import Engine
from wellkept.storage.tables.people import People


def tenant_named(engine: Engine, given: object) -> str:
    return _as_stored(engine, given, "tenant", lambda name: name, lambda people, _: people.has_anyone())


def user_named(engine: Engine, tenant: str, given: object) -> str:
    return _as_stored(engine, given, "user", lambda _: tenant, lambda people, name: people.has(person_id(tenant, name)))


def _as_stored(
    engine: Engine, given: object, what: str, tenant_of: Callable[[str], str], is_known: Callable[[People, str], bool]
) -> str:
    """A new name is composed. An earlier release stored names as they came, and their ids follow from them."""
    name = engine.fields.identifier(given, what)
    composed, decomposed = (unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
    if composed == decomposed == name:
        return name
    for spelling in dict.fromkeys((name, composed, decomposed)):
        with engine.store.reading(tenant_of(spelling)) as tx:
            if is_known(tx.people, spelling):
                return engine.fields.identifier(spelling, what)
    return engine.fields.identifier(composed, what)
