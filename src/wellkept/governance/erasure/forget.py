"""`forget`: who may erase what, and the flow from selection to receipt."""

from collections.abc import Callable, Sequence

from wellkept.core.errors import BadInput
from wellkept.core.ids import new_id
from wellkept.core.kinds import MemoryScope
from wellkept.core.records import Memory, Message
from wellkept.core.results import Receipt
from wellkept.core.scope import TENANT_SPACE, Scope, Space, person_id, space_of
from wellkept.engine import Engine
from wellkept.governance import access
from wellkept.governance.access import Action
from wellkept.governance.erasure import proof, selection
from wellkept.governance.erasure.removal import remove, spaces_of
from wellkept.governance.erasure.selection import Selection
from wellkept.governance.ledger import open_ledger
from wellkept.language.names import name_key
from wellkept.storage.store import Transaction
from wellkept.storage.tables.erasures import Job

PREVIEWED = 200

Select = Callable[[Transaction], Selection]
Target = tuple[Sequence[Space], Select]  # the spaces to lock, and how to choose within them


def forget(engine: Engine, scope: Scope, selectors: dict[str, object], *, dry_run: bool) -> Receipt:
    given = {name: value for name, value in selectors.items() if value is not None}
    if len(given) != 1:
        raise BadInput("Give exactly one of id, about, project, user and session.")
    ((selector, value),) = given.items()
    targets = {"id": _by_id, "about": _by_subject, "project": _by_project, "user": _by_user, "session": _by_session}
    return erase(engine, scope, targets[selector](engine, scope, value), selector, dry_run=dry_run)


def erase(engine: Engine, scope: Scope, target: Target, code: str, *, dry_run: bool = False) -> Receipt:
    spaces, select = target
    if dry_run:
        with engine.store.reading(scope.tenant) as tx:
            return _preview(scope, select(tx))
    with open_ledger(engine, scope, engine.now(), spaces) as ledger:
        chosen = select(ledger.tx)
        remove(engine, ledger, chosen)
        job = Job(scope.tenant, new_id("e"), scope.person, tuple(sorted({*spaces, *spaces_of(chosen)})))
        ledger.tx.erasures.begin(job)
        ledger.bury("erasure", [job.id])
        ledger.audit("erased", job.id, code)
    return prove(engine, job, chosen.counts(), chosen.ids(), chosen.words())


def prove(engine: Engine, job: Job, counts: dict[str, int], ids: list[str], words: set[str]) -> Receipt:
    checks = proof.look_in_tables(engine, job, ids)
    elsewhere = proof.clean_everywhere(engine, [job._replace(records=frozenset(ids))], words)
    checks += elsewhere.checks
    verified = all(check.ok for check in checks)
    if verified:
        proof.close(engine, job)
        proof.finish_interrupted(engine, job.person)
    return Receipt(job.id, verified, counts, checks, elsewhere.notes)


def _preview(scope: Scope, chosen: Selection) -> Receipt:
    """Others' private records are counted, not shown."""
    records: list[Memory | Message] = [*chosen.memories.values(), *chosen.messages.values()]
    readable = {*access.all_spaces(scope), TENANT_SPACE}
    texts = [each.text for each in records if space_of(each) in readable]
    texts += sorted({f"File: {each.name}" for each in chosen.files.values() if space_of(each) in readable})
    return Receipt(None, False, chosen.counts(), preview=texts[:PREVIEWED])


def _by_id(engine: Engine, scope: Scope, given: object) -> Target:
    id = access.checked_id(given)
    with engine.store.reading(scope.tenant) as tx:
        message = tx.messages.get(scope.history_spaces, [id]).get(id)
        file = str(message.ref) if message and message.is_file_passage else id
        if file.startswith("f") and (versions := tx.files.versions(scope.history_spaces, file)):
            return scope.own_spaces, lambda tx: selection.one_file(
                tx, tx.files.versions(scope.history_spaces, file) or versions
            )
        memory = None if message else access.visible_memory(tx, scope, id)
    if message:
        return scope.own_spaces, lambda tx: selection.messages(tx, scope.own_spaces, [message])
    assert memory
    if scope.user not in (memory.user, memory.owner):
        if memory.scope is not MemoryScope.TENANT:
            access.refuse(engine, scope, Action.DELETE, "Only its author or the project's owner may erase that memory.")
        access.require(engine, scope, Action.ADMINISTER)
    # A personal memory may have been said, and repeated, in any of the user's projects.
    spaces = {
        MemoryScope.PERSONAL: [space for space in access.all_spaces(scope) if space.person],
        MemoryScope.PROJECT: list(scope.own_spaces),
        MemoryScope.TENANT: [TENANT_SPACE],
    }[memory.scope]
    return spaces, lambda tx: selection.memory_and_derivatives(tx, spaces, access.visible_memory(tx, scope, id))


def _by_subject(engine: Engine, scope: Scope, given: object) -> Target:
    name = str(engine.fields.text(given, "about", 1024)).strip()
    if name != str(given).strip():
        raise BadInput("That subject holds a secret, which was never stored. See `wellkept doctor --rescrub`.")
    if not any(letter.isalnum() for letter in name_key(name)):
        raise BadInput("about must hold a name or a word.")
    with engine.store.reading(scope.tenant) as tx:
        # What the user kept in a project that they have since left is still theirs.
        spaces = sorted({*access.all_spaces(scope), *(each for each in tx.spaces() if each.person == scope.person)})
    return spaces, lambda tx: selection.about(tx, scope, spaces, name)


def _by_project(engine: Engine, scope: Scope, given: object) -> Target:
    project = access.project_called(engine, scope, given)
    members = [Space(person_id(scope.tenant, user), project.id) for user in project.shared_with]
    spaces = [scope.personal, *scope.spaces_in(project), *(members if project.owner == scope.user else ())]
    return spaces, lambda tx: selection.whole_project(tx, scope, project)


def _by_session(engine: Engine, scope: Scope, given: object) -> Target:
    session = engine.fields.identifier(given, "session")
    return scope.own_spaces, lambda tx: selection.whole_session(tx, scope, session)


def _by_user(engine: Engine, scope: Scope, given: object) -> Target:
    user = engine.fields.identifier(given, "user")
    if user != scope.user:
        access.require(engine, scope, Action.ADMINISTER)
    person = person_id(scope.tenant, user)
    with engine.store.reading(scope.tenant) as tx:
        # Every shared space, since a grant may have been revoked after they wrote there.
        spaces = sorted({Space(person), *(each for each in tx.spaces() if each.person in (person, ""))})
    return spaces, lambda tx: selection.whole_user(tx, spaces, user, tx.projects.of(person))
