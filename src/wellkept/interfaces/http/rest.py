"""The operations as routes. Their schemas come from the methods' own signatures."""

import base64
import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Query, Request, Response
from pydantic import (
    Base64Encoder,
    BaseModel,
    ConfigDict,
    EncodedBytes,
    Field,
    TypeAdapter,
    ValidationError,
    create_model,
)

from wellkept.core.codec import to_json
from wellkept.core.errors import BadInput
from wellkept.core.scope import Folder
from wellkept.handle import Handle
from wellkept.handle.arguments import Choice, Path
from wellkept.interfaces.http import limits
from wellkept.interfaces.http.identity import bearer_of
from wellkept.interfaces.http.problems import documented, json_reply
from wellkept.interfaces.http.routes import CHECK_MESSAGES, PREFIX, ROUTES, Route


class _StrictBase64(Base64Encoder):
    """Either alphabet, in lines or not. Pydantic's own decoder skips what it cannot read, which corrupts a file."""

    @classmethod
    def decode(cls, data: bytes) -> bytes:
        return base64.b64decode(b"".join(data.split()), altchars=b"-_", validate=True)


PageSize = Annotated[int, Field(ge=0, le=limits.LARGEST_PAGE)]
# How the types that JSON lacks are sent. Times are ISO 8601 strings.
_WIRE: dict[Any, Any] = {
    Iterable[str]: Annotated[list[str], Field(max_length=10 * limits.BATCH)],
    Iterable[Mapping[str, Any]]: list[dict[str, Any]],
    Mapping[str, Any] | None: dict[str, Any] | None,
    Choice: str | list[str] | None,
    Path: str,
    bytes: Annotated[bytes, EncodedBytes(encoder=_StrictBase64)],
}
_IN_QUERY: dict[Any, Any] = {
    Choice: list[str] | None,
    Mapping[str, Any] | None: Annotated[str | None, Field(description="A JSON object.")],
}
_SPAN = TypeAdapter(timedelta)
_RANKING = ("recall", "search", "context", "context_with_ids")


class Identity(BaseModel):
    tenant: str
    user: str
    role: str


class Messages(BaseModel):
    messages: Annotated[list[dict[str, Any]], Field(max_length=limits.BATCH)]
    split: bool = False


def rest_router(rankings_at_once: int) -> APIRouter:
    router, rankings = APIRouter(responses=documented()), CapacityLimiter(rankings_at_once)
    for route in ROUTES.values():
        router.add_api_route(
            route.path,
            _endpoint(route, rankings if route.name in _RANKING else None),
            methods=[route.method],
            name=route.name,
            operation_id=route.name,
            description=inspect.getdoc(route.operation.body),
            response_model=_reply_model(route),
        )
    router.add_api_route(f"{PREFIX}/whoami", whoami, response_model=Identity, operation_id="whoami")
    router.add_api_route(f"{PREFIX}/scoped", scoped, response_model=Identity, operation_id="scoped")
    router.add_api_route(
        CHECK_MESSAGES, check_messages, methods=["POST"], status_code=204, operation_id="check_messages"
    )
    return router


def _endpoint(route: Route, limiter: CapacityLimiter | None) -> Callable[..., Any]:
    fields = _fields(route)
    in_path = [name for name in fields if f"{{{name}}}" in route.path]
    others = {name: field for name, field in fields.items() if name not in in_path}

    async def endpoint(request: Request, given: BaseModel | None = None, **path: str) -> Response:
        arguments = path | (dict(given) if given else {name: field[1] for name, field in others.items()})
        return json_reply(await to_thread.run_sync(_answer, route, bearer_of(request).mem, arguments, limiter=limiter))

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [
        inspect.Parameter(name, keyword, annotation=Request if name == "request" else str)
        for name in ("request", *in_path)
    ]
    if others:
        model: Any = create_model(f"{_title(route)}Request", __config__=ConfigDict(extra="forbid"), **others)
        optional = route.method != "GET" and all(default is not ... for _, default in others.values())
        annotation = Annotated[model, Query()] if route.method == "GET" else model
        default = None if optional else inspect.Parameter.empty
        parameters.append(inspect.Parameter("given", keyword, annotation=annotation, default=default))
    endpoint.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return endpoint


def _fields(route: Route) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, parameter in route.operation.signature.parameters.items():
        if name not in ("self", "progress"):
            hint, default = route.hints[name], ... if parameter.default is parameter.empty else parameter.default
            wire = (_IN_QUERY if route.method == "GET" else _WIRE).get(
                hint, str | None if "date" in str(hint) else hint
            )
            fields[name] = (wire, [default] if route.method == "GET" and hint == Choice and default else default)
    if route.cursor:
        fields["limit"] = (PageSize, limits.PAGE)
        fields.setdefault("after", (str | None, None))
    return fields


def _reply_model(route: Route) -> Any:
    result = route.hints["return"]
    if route.envelope is None:
        return result
    fields: dict[str, Any] = {
        route.envelope: (Annotated[str, Field(description="Base64.")] if result is bytes else result, ...)
    }
    if route.cursor:
        fields["next"] = (Annotated[str | int | None, Field(description="The next page's `after`.")], ...)
    return create_model(f"{_title(route)}Reply", **fields)


def _title(route: Route) -> str:
    return route.name.title().replace("_", "")


def _answer(route: Route, mem: Handle, arguments: dict[str, Any]) -> Any:
    arguments = {name: _argument(name, value) for name, value in arguments.items()}
    if route.cursor:
        return _page(route, mem, arguments)
    result = to_json(getattr(mem, route.name)(**arguments))
    return {route.envelope: result} if route.envelope else result


def _argument(name: str, value: Any) -> Any:
    if name in ("texts", "messages") and len(value) > limits.BATCH:
        raise BadInput(f"The batch is over the limit of {limits.BATCH}.")
    if name == "folder":  # on the client's machine, so it is not looked for on this one
        return Folder(value, None)
    if name == "expires" and isinstance(value, str) and value.startswith(("P", "-P")):  # a span, by the server's clock
        try:
            return _SPAN.validate_python(value)
        except ValidationError:
            raise BadInput("expires must be an ISO 8601 time, or a span such as P7D.") from None
    if name == "status" and value == ["all"]:
        return None
    if name == "metadata" and isinstance(value, str):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            raise BadInput("metadata must be a JSON object.") from None
    return value


def _page(route: Route, mem: Handle, arguments: dict[str, Any]) -> dict[str, Any]:
    cursor, limit = str(route.cursor), arguments["limit"]
    if "after" in route.operation.signature.parameters:
        items = getattr(mem, route.name)(**arguments | {"limit": limit + 1})
    else:
        after = arguments["after"] or ""
        everything = getattr(mem, route.name)(**{k: v for k, v in arguments.items() if k not in ("limit", "after")})
        items = sorted(
            (item for item in everything if getattr(item, cursor) > after), key=lambda item: getattr(item, cursor)
        )
    return {
        "items": to_json(items[:limit]),
        "next": getattr(items[limit - 1], cursor) if 0 < limit < len(items) else None,
    }


def whoami(request: Request) -> Identity:
    """The identity that this request acts as."""
    caller = bearer_of(request).caller
    return Identity(tenant=caller.tenant, user=caller.user, role=caller.access)


def scoped(request: Request, tenant: str | None = None, user: str | None = None, role: str | None = None) -> Identity:
    """The identity that this request's could change to. Only an admin may change its user, or take a higher role."""
    changes = {name: value for name, value in (("user", user), ("role", role)) if value is not None}
    caller = bearer_of(request).scoped(tenant=tenant, **changes).caller
    return Identity(tenant=caller.tenant, user=caller.user, role=caller.access)


def check_messages(request: Request, given: Messages) -> None:
    """Refuse a batch if `/messages/batch` would, and store nothing. Check several, and then send them."""
    bearer_of(request).check_messages(given.messages, split=given.split)
