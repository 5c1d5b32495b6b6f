"""What every request passes first: Host and Origin, the token, the rate, the body's size and nesting."""

import hashlib
import logging
import math
import time
from collections.abc import Collection
from urllib.parse import urlsplit

from anyio import to_thread
from prometheus_client import CollectorRegistry, Counter, Histogram
from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from token_bucket import Limiter, MemoryStorage

from wellkept.core.errors import WellkeptError
from wellkept.interfaces.http import limits
from wellkept.interfaces.http.idempotency import Attempt
from wellkept.interfaces.http.identity import identify
from wellkept.interfaces.http.problems import Refusal, problem, problem_for
from wellkept.interfaces.http.routes import CHECK_MESSAGES, HEADERS, IMPORT_STREAM, ROUTES
from wellkept.service import Bearer, Service

log = logging.getLogger("wellkept.http")

LOOPBACK = ("localhost", "127.0.0.1", "::1")
PUBLIC = ("/", "/healthz", "/readyz", "/openapi.json")
CONSOLE = "/console/"
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_NO_REPLAY = {
    "/mcp",
    CHECK_MESSAGES,
    IMPORT_STREAM,
    *(route.path for route in ROUTES.values() if not route.writes and route.method == "POST"),
}
_ALWAYS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(
        self, app: ASGIApp, service: Service, hosts: Collection[str], rate: int, registry: CollectorRegistry
    ) -> None:
        self._app, self._service, self._rate = app, service, rate
        # A bucket for each token holds a minute's requests. Each server counts its own.
        self._limiter = Limiter(rate / 60, rate, MemoryStorage())
        self._hosts = {*LOOPBACK, *(host.lower() for host in hosts)}
        self._requests = Counter("wellkept_requests", "Requests.", ["method", "route", "status"], registry=registry)
        self._seconds = Histogram("wellkept_request_seconds", "Time to answer.", ["route"], registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in _ALWAYS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self._admit(scope, receive, send_with_headers)
        except (Refusal, WellkeptError) as error:
            await problem_for(scope["path"], error)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:  # its message or its traceback's values might hold content
            log.error("%s while answering a request", type(error).__name__)
            if not status:
                await problem(scope["path"], 500, "The server failed.")(scope, receive, send_with_headers)
        return self._record(scope, status, time.perf_counter() - started)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, path = Headers(scope=scope), scope["path"]
        if path not in ("/healthz", "/readyz"):  # a load balancer probes by address
            self._check_host(headers)
        if scope["method"] in ("GET", "HEAD") and (path in PUBLIC or path.startswith(CONSOLE)):
            return await self._app(scope, receive, send)
        bearer = scope["wellkept.bearer"] = await to_thread.run_sync(identify, self._service, headers)
        if not self._limiter.consume(bearer.token.id):
            detail = f"A token may make {self._rate} requests a minute."
            raise Refusal(429, detail, {"Retry-After": str(math.ceil(60 / self._rate))})
        body = await _body(Request(scope, receive), limits.body_limit(path))
        if "json" in headers.get("content-type", "json") and path not in limits.FILE_AS_BODY and limits.too_deep(body):
            raise Refusal(422, f"The body is nested over the limit of {limits.NESTING} levels.")
        if "idempotency-key" in headers and scope["method"] not in ("GET", "HEAD") and path not in _NO_REPLAY:
            return await self._once(bearer, headers, body, scope, _replaying(body, receive), send)
        return await self._app(scope, _replaying(body, receive), send)

    def _check_host(self, headers: Headers) -> None:
        """Against DNS rebinding, and other sites' pages."""
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            name, origin_host = urlsplit(f"//{host}").hostname, urlsplit(origin or "").netloc
        except ValueError:
            raise Refusal(400, "The Host or Origin header cannot be read.") from None
        if name not in self._hosts:
            raise Refusal(400, "This server does not answer to that Host. Start it with --allow-host.")
        if origin is not None and origin_host.lower() != host.lower():
            raise Refusal(403, "Pages of other origins may not call this server.")

    async def _once(
        self, bearer: Bearer, headers: Headers, body: bytes, scope: Scope, receive: Receive, send: Send
    ) -> None:
        # A client picks a new boundary for a form each time.
        boundary = parse_options_header(headers.get("content-type"))[1].get(b"boundary")
        content = hashlib.sha256(body.replace(boundary, b"") if boundary else body).hexdigest()
        where = [
            scope["method"],
            scope["path"],
            scope["query_string"].hex(),
            *(headers.get(f"wellkept-{h}", "") for h in HEADERS),
        ]
        attempt = Attempt(bearer, headers["idempotency-key"], content, *where)
        if earlier := await to_thread.run_sync(attempt.earlier_reply):
            return await earlier(scope, receive, send)
        held: list[Message] = []

        async def hold(message: Message) -> None:
            held.append(message)

        await self._app(scope, receive, hold)
        await to_thread.run_sync(
            attempt.finish, held[0]["status"], b"".join(message.get("body", b"") for message in held)
        )
        for message in held:
            await send(message)
        return None

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """The route's pattern, never its path or query: those may hold a user's words."""
        route = getattr(scope.get("route"), "path", "-")
        method = scope["method"] if scope["method"] in METHODS else "-"
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)
        log.info("%s %s %d %.0f ms", method, route, status, seconds * 1000)


async def _body(request: Request, limit: int) -> bytes:
    refusal = Refusal(413, f"The body is over the limit of {limit // 2**20} MiB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise refusal
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
