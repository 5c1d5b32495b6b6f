"""Putting the server together."""

import os
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse
from mcp.server.mcpserver import Context
from mcp.server.request_state import RequestStateSecurity
from mcp.server.transport_security import TransportSecuritySettings
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

import wellkept
from wellkept.core.errors import Denied, WellkeptError
from wellkept.handle import Handle
from wellkept.interfaces.http import api, limits, transfer
from wellkept.interfaces.http.guard import CONSOLE, PUBLIC, Guard
from wellkept.interfaces.http.identity import bearer_of
from wellkept.interfaces.http.problems import documented, problem, problem_for
from wellkept.interfaces.http.rest import rest_router
from wellkept.interfaces.http.routes import HEADERS
from wellkept.interfaces.mcp.server import build_server
from wellkept.service import Service

PAGES = Path(__file__).with_name("console")
SHARED_METRICS = "PROMETHEUS_MULTIPROC_DIR"  # if it is set, all workers count in that folder
THREADS = 10  # as many as PostgreSQL connections

# An upload is not scrubbed yet, so it must not spill into a temporary file.
MultiPartParser.spool_max_size = limits.UPLOAD_BYTES


def create_app(
    service: Service,
    *,
    hosts: Collection[str] = (),
    rate: int = limits.REQUESTS_A_MINUTE,
    on_stop: Callable[[], None] = lambda: None,
) -> ASGIApp:
    # The user's answer to a question may reach another server than the one that asked.
    sealing = RequestStateSecurity(keys=[service.shared_key("mcp")])
    mcp = build_server(_handle_for, budgets=service.config.context, request_state_security=sealing)
    # The guard checks Host and Origin for every route. Without sessions, any server can answer any request.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp_app = mcp.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = THREADS
        with service.running_chores():
            async with mcp.session_manager.run():
                yield
        on_stop()

    app = FastAPI(lifespan=lifespan, docs_url=None, redoc_url=None, redirect_slashes=False)
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    # Rankings beyond the cores only fight over Python's lock, unless they wait for an embedding endpoint.
    rankings = THREADS if service.config.embedder.url else min((os.cpu_count() or 1) + 1, THREADS)
    for router in (rest_router(rankings), transfer.router, api.router, _operations(service, registry)):
        app.include_router(router)
    app.router.routes.extend(mcp_app.routes)
    app.mount(CONSOLE.rstrip("/"), StaticFiles(directory=PAGES))
    for kind in (WellkeptError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _as_problem)
    app.openapi = cache(partial(_described, app))  # type: ignore[method-assign]
    return Guard(app, service, hosts, rate, registry)


def _handle_for(context: Context) -> Handle:
    request = context.request_context.request
    if not isinstance(request, Request):
        raise Denied("The request carries no token.")
    return bearer_of(request).mem


def _operations(service: Service, registry: CollectorRegistry) -> APIRouter:
    router = APIRouter(responses=documented())
    if folder := os.environ.get(SHARED_METRICS):
        registry = CollectorRegistry()
        MultiProcessCollector(registry, folder)  # type: ignore[no-untyped-call]

    @router.get("/healthz")
    async def healthz() -> dict[str, str]:
        """The process is up."""
        return {"status": "ok"}

    @router.get("/readyz")
    def readyz() -> dict[str, str]:
        """The database answers."""
        service.check_ready()
        return {"status": "ready"}

    @router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    def prometheus() -> Response:
        """Requests and their times by route, for Prometheus. Any token may read them."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @router.get("/", include_in_schema=False)
    def console() -> FileResponse:
        return FileResponse(PAGES / "index.html")

    return router


async def _as_problem(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, RequestValidationError):  # its own text repeats the input
        faults = (
            f"{'.'.join(str(part)[:60] for part in problem['loc'])}: {problem['msg']}" for problem in error.errors()[:5]
        )
        return problem(path, 422, "; ".join(faults))
    if isinstance(error, HTTPException):
        return problem(path, error.status_code, error.detail, error.headers)
    assert isinstance(error, WellkeptError)
    return problem_for(path, error)


def _described(app: FastAPI) -> dict[str, Any]:
    """OpenAPI, with what the guard reads before any route does."""
    schema = get_openapi(
        title="wellkept", version=wellkept.__version__, summary="Memory for AI agents.", routes=app.routes
    )
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items() if path not in PUBLIC else ():
            names = [f"Wellkept-{name.title()}" for name in HEADERS] + ["Idempotency-Key"] * (method != "get")
            headers = [{"name": name, "in": "header", "schema": {"type": "string"}} for name in names]
            operation.update(security=[{"token": []}], parameters=operation.get("parameters", []) + headers)
    return schema
