"""The write flow's first step: check each request against the limits, and scrub every field of it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from wellkept.core import limits
from wellkept.core.errors import BadInput
from wellkept.core.ids import keyed_digest, new_id
from wellkept.core.kinds import Learner, MemoryScope, MemoryType, Role, Source, member
from wellkept.core.options import NO_END_DATE
from wellkept.core.records import CATEGORIES, Memory, Message
from wellkept.core.scope import Scope, person_id
from wellkept.core.time import to_micros
from wellkept.engine import Engine
from wellkept.secrets.fields import command_of
from wellkept.secrets.scrubber import has_private_part
from wellkept.text.injected import without_injected
from wellkept.text.splitting import passages
from wellkept.write.items import Item, Judging, Origin, Piece
from wellkept.write.requests import (
    DistilledStatement,
    ExportedRecord,
    IncomingMessage,
    IncomingStatement,
    Request,
    UnreadMessage,
    WriteOptions,
)

EDITED = "Its file was edited."


def scrub_requests(
    engine: Engine, scope: Scope, requests: Sequence[Request], options: WriteOptions, now: datetime
) -> list[Item]:
    """One item a request. Unless the options take the error, a bad request stops them all."""
    items = []
    for index, request in enumerate(requests):
        try:
            if isinstance(request, IncomingMessage):
                items.append(_message(engine, scope, request, options, now))
            elif isinstance(request, IncomingStatement):
                items.append(_statement(engine, scope, request, now))
            elif isinstance(request, DistilledStatement):
                items.append(_distilled(engine, request))
            elif isinstance(request, UnreadMessage):
                items.append(_unread(engine, scope, request))
            else:
                items.append(_exported(engine, request, now))
        except BadInput as error:
            if options.on_bad_input:
                options.on_bad_input(index, error)
                items.append(Item("", Judging.NOTHING, Origin(options.source, now, None)))
            elif isinstance(request, IncomingMessage) and len(requests) > 1:
                raise type(error)(f"Message {index + 1}: {error}") from None
            else:
                raise
    return items


def _statement(engine: Engine, scope: Scope, request: IncomingStatement, now: datetime) -> Item:
    asked, fields = request.options, engine.fields
    text, metadata = fields.text(request.text), fields.metadata(asked.metadata)
    origin = Origin(
        source=member(Source, asked.source, "source"),
        at=engine.moment(asked.at, "at") or now,
        session=scope.session,
        type=None if asked.type is None else member(MemoryType, asked.type, "type"),
        scope=request.layer or checked_layer(asked.scope),
        expires=None if asked.expires == NO_END_DATE else _end_date(engine, asked.expires, now),
        clears_end_date=asked.expires == NO_END_DATE,
        sensitive=bool(asked.sensitive),
        pinned=bool(asked.pinned),
        replaces=asked.replaces,
        reason=fields.label(asked.reason, "reason"),
        metadata=metadata,
        quote=fields.text(asked.quote, "quote") if asked.quote else None,
        from_message=asked.from_message,
    )
    judging = Judging.VERBATIM if request.verbatim else Judging.APPRAISE
    redactions = text.redactions + metadata.redactions
    return Item(without_injected(text).strip(), judging, origin, redactions=redactions, labels=request.labels)


def _distilled(engine: Engine, request: DistilledStatement) -> Item:
    fields, first = engine.fields, request.sources[0]
    text, quote = fields.text(request.text), fields.scrub("\n".join(request.quotes))
    origin = Origin(
        request.source,
        request.at,
        first.session and fields.identifier(first.session, "session"),
        type=request.type,
        sensitive=request.sensitive,
        replaces=request.replaces,
        reason="A language model worded it from what was said.",
        metadata=fields.metadata(
            first.metadata | ({CATEGORIES: list(request.categories)} if request.categories else {})
        ),
        quote=quote,
        quoted=tuple(dict.fromkeys(message.id for message in request.sources)),
        learned_by=Learner.MODEL,
        distilled=request,
    )
    return Item(without_injected(text).strip(), Judging.APPRAISE, origin, redactions=text.redactions, labels=(quote,))


def checked_layer(asked: object) -> MemoryScope | None:
    """The `scope` argument of a write."""
    if asked is None:
        return None
    if str(asked).lower() not in (MemoryScope.PERSONAL, MemoryScope.PROJECT):
        raise BadInput("scope must be one of: personal, project.")
    return member(MemoryScope, asked, "scope")


def _end_date(engine: Engine, expires: object, now: datetime) -> datetime | None:
    if not isinstance(expires, timedelta):
        return engine.moment(expires, "expires", end_of_day=True)
    if abs(expires.days) > 300_000:
        raise BadInput("expires is too far away.")
    return now + expires


def _message(engine: Engine, scope: Scope, request: IncomingMessage, options: WriteOptions, now: datetime) -> Item:
    given, fields = request.fields, engine.fields
    if not isinstance(given, Mapping):
        raise BadInput(f"A message must be a dict with text or content, not {type(given).__name__}.")
    said = _text_of(given)
    limit = limits.SPLIT_TEXT_BYTES if request.split else limits.TEXT_BYTES
    clean = fields.text(said, limit=limit, command=command_of(given.get("role"), given.get("metadata")))
    own_words = without_injected(clean)
    text = clean if own_words == clean else fields.scrub(own_words.strip())
    metadata = fields.metadata(given.get("metadata"))
    ref, session = given.get("ref"), given.get("session")
    said_at = engine.moment(given.get("at"), "at")
    days = engine.policy.history_days if options.history_days is None else options.history_days
    message = Message(
        id=new_id("h"),
        tenant=scope.tenant,
        user=scope.user,
        project=scope.project.name if scope.project else None,
        project_id=scope.project.id if scope.project else None,
        session=scope.session if session in (None, "") else fields.identifier(session, "session"),
        role=member(Role, given.get("role") or Role.USER, "role"),
        speaker=fields.label(given.get("speaker"), "speaker"),
        text=text,
        ref=None if ref in (None, "") else fields.reference(ref, "ref", engine.key_of(scope.person)),
        at=said_at or now,
        created_at=now,
        expires_at=now + timedelta(days=days),
        metadata=metadata,
    )
    expires = engine.moment(request.expires, "Its end date", end_of_day=True)
    origin = Origin(
        options.source, message.at, message.session, message.speaker, message.ref, expires=expires, metadata=metadata
    )
    origin = origin._replace(
        scope=request.layer,
        replaces=request.replaces,
        reason=EDITED if request.replaces else None,
        learned_by=Learner.CALLER if request.is_statement else Learner.READER,
    )
    pieces = tuple(
        _keyed(engine, scope, request, part, said_at, _position(request, part, options))
        for part in _split_for_storage(engine, message, request.is_document)
    )
    redactions = clean.redactions + metadata.redactions
    # A text in several pieces can be judged whole only now.
    judging = _judging(request, message, later=not options.learn and len(pieces) == 1)
    return Item(
        text,
        judging,
        origin,
        pieces,
        redactions,
        is_document=request.is_document,
        is_instruction=bool(request.layer),
        has_private_part=bool(clean.redactions) and has_private_part(str(said)),
    )


def _judging(request: IncomingMessage, message: Message, *, later: bool) -> Judging:
    if request.is_statement:
        return Judging.APPRAISE
    if message.role is not Role.USER:
        return Judging.NOTHING
    return Judging.READ_LATER if later else Judging.READ


def _unread(engine: Engine, scope: Scope, request: UnreadMessage) -> Item:
    message = engine.fields.record(request.message, engine.key_of(scope.person))
    origin = Origin(
        request.source, message.at, message.session, message.speaker, message.ref, metadata=message.metadata
    )
    return Item(
        message.text, Judging.READ, origin._replace(learned_by=Learner.READER), (Piece(message),), is_stored=True
    )


def _text_of(given: Mapping[str, object]) -> object:
    content = given.get("text") if given.get("text") is not None else given.get("content")
    if content is None:
        raise BadInput("A message needs text or content.")
    if isinstance(content, list):
        from wellkept.formats.messages import text_of_parts

        return text_of_parts(content)
    return content


def _split_for_storage(engine: Engine, message: Message, is_document: bool) -> list[Message]:
    """Only what is stored is split. The judge reads the whole, so that it sees what a long text is."""
    if not message.text.strip() or (not is_document and len(message.text.encode()) <= limits.TEXT_BYTES):
        return [message]
    pieces = passages(message.text, limits.TEXT_BYTES)
    return [replace(message, id=new_id("h"), text=engine.fields.scrub(piece)) for piece in pieces]


def _position(request: IncomingMessage, message: Message, options: WriteOptions) -> object:
    """In a file, how often the same thing came before. Lines that are added elsewhere do not change that."""
    if options.occurrences is None or request.is_statement:
        return request.fields.get("position")
    if request.may_recur:
        return 0
    likeness = ascii((message.session, message.ref, request.fields.get("at"), message.text))
    digest = hashlib.blake2b(likeness.encode(), digest_size=12).digest()
    options.occurrences[digest] += 1
    return options.occurrences[digest] - 1


def _keyed(
    engine: Engine, scope: Scope, request: IncomingMessage, message: Message, said_at: datetime | None, position: object
) -> Piece:
    """A message with a ref or a position gets a key, by which it is known when it comes again."""
    if not message.text.strip():
        return Piece(message, is_new=False)
    if message.ref is None and position is None:
        return Piece(message)
    where = f"{message.ref or ''}#{position or 0}"
    # A position that is a string is an event's id, which is enough. The event gains a time if it is deferred.
    when = str(to_micros(said_at)) if said_at and not isinstance(position, str) else ""
    project, session = message.project_id or "", message.session or ""
    identity, former = (project, session, where, when, message.text), None
    if request.may_recur:
        identity, former = (project, "", where, "" if message.ref else when, message.text), identity
    elif request.formerly:
        former = (project, session, f"{request.formerly[0]}#0", when, engine.fields.scrub(request.formerly[1]))
    return Piece(replace(message, key=keyed_digest(engine.key_of(scope.person), *identity)), identity, former)


def _exported(engine: Engine, request: ExportedRecord, now: datetime) -> Item:
    key = engine.key_of(person_id(request.record.tenant, request.record.user))
    record = engine.fields.record(request.record, key)  # type: ignore[type-var]
    judging = Judging.SCREEN_RECORD if isinstance(record, Memory) and not request.is_trusted else Judging.NOTHING
    return Item(record.text, judging, Origin(Source.IMPORT, now, None), (Piece(record),), is_exported=True)
