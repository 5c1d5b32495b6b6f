"""The routes whose body or reply is a file: ingest, import and export."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from wellkept.core.codec import to_json
from wellkept.core.errors import WellkeptError
from wellkept.core.limits import FILE_BYTES
from wellkept.core.results import Progress, Report
from wellkept.formats.sources import Upload
from wellkept.interfaces.http.identity import bearer_of
from wellkept.interfaces.http.limits import IMPORT_BYTES
from wellkept.interfaces.http.problems import documented, json_reply, problem_for
from wellkept.interfaces.http.routes import IMPORT_STREAM, PREFIX
from wellkept.service import Bearer

PROGRESS_INTERVAL = 0.25  # seconds
JSON_LINES = "application/x-ndjson"
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_RAW_BODY = {"requestBody": {"required": True, "content": _BINARY}}

router = APIRouter(responses=documented())


class ImportQuery(BaseModel):
    name: str
    dry_run: bool = False
    keep_days: Annotated[float | None, Field(gt=0, le=36500)] = None
    encoding: str | None = None
    from_user: str | None = None


class SizeLimits(BaseModel):
    file_bytes: int = FILE_BYTES
    import_bytes: int = IMPORT_BYTES


@router.get(f"{PREFIX}/limits")
def size_limits() -> SizeLimits:
    """The largest file that can be uploaded, and imported. A client can check before it sends one."""
    return SizeLimits()


@router.get(f"{PREFIX}/export", response_class=Response, responses={200: {"content": _BINARY}})
def export(
    request: Request, format: Literal["jsonl", "markdown", "csv", "tombstones"] = "jsonl", everything: bool = False
) -> Response:
    """The user's records; with `everything`, an admin gets the whole tenant's."""
    content = bearer_of(request).export(format, everything=everything)
    return Response(content, media_type="application/octet-stream", headers={"Content-Disposition": "attachment"})


@router.post(f"{PREFIX}/ingest", response_model=Report, openapi_extra=_RAW_BODY)
async def ingest(
    request: Request, name: str | None = None, role: str | None = None, encoding: str | None = None
) -> Response:
    """The body is a file of messages or a document. Its `name` stands in for a session."""
    upload = Upload(name, await request.body())
    report = await to_thread.run_sync(partial(bearer_of(request).ingest, upload, role=role, encoding=encoding))
    return json_reply(to_json(report))


@router.post(f"{PREFIX}/import", response_model=Report, openapi_extra=_RAW_BODY)
async def import_from(request: Request, asked: Annotated[ImportQuery, Query()]) -> Response:
    """The body is an export, an archive or another tool's file, and `name` is its name."""
    return json_reply(to_json(await to_thread.run_sync(_import, bearer_of(request), await request.body(), asked)))


@router.post(
    IMPORT_STREAM, response_class=Response, responses={200: {"content": {JSON_LINES: {}}}}, openapi_extra=_RAW_BODY
)
async def import_with_progress(request: Request, asked: Annotated[ImportQuery, Query()]) -> Response:
    """As `/import`, in JSON Lines: `{"done", "total"}` as it goes, and at the end `{"report"}` or `{"problem"}`."""
    latest: dict[str, int] = {}

    def note(done: int, total: int) -> None:
        latest.update(done=done, total=total)

    # It runs to its end even if the client leaves.
    work = asyncio.create_task(to_thread.run_sync(_import, bearer_of(request), await request.body(), asked, note))
    work.add_done_callback(lambda task: task.cancelled() or task.exception())  # or asyncio would log its words
    while not (latest or work.done()):
        await asyncio.wait([work], timeout=PROGRESS_INTERVAL)
    if work.done():
        work.result()  # what fails at once gets its own status

    async def lines() -> AsyncIterator[str]:
        if latest:
            yield _line(latest)
        while not (await asyncio.wait([work], timeout=PROGRESS_INTERVAL))[0]:
            yield _line(latest)
        try:
            yield _line({"report": to_json(work.result())})
        except WellkeptError as error:
            yield _line({"problem": json.loads(bytes(problem_for(IMPORT_STREAM, error).body))})

    return StreamingResponse(lines(), media_type=JSON_LINES)


def _line(value: Any) -> str:
    return json.dumps(value) + "\n"


def _import(bearer: Bearer, content: bytes, asked: ImportQuery, progress: Progress | None = None) -> Report:
    with bearer.service.scratch_folder() as folder:
        path = Path(folder, _file_name(bearer.mem.scrub(asked.name)))
        path.write_bytes(content)
        return bearer.mem.import_from(path, **asked.model_dump(exclude={"name"}), progress=progress)


def _file_name(name: str) -> str:
    """The name, less what a file system would refuse or take for a path."""
    plain = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)
    return plain.encode(errors="replace")[-240:].decode(errors="ignore").lstrip(".") or "upload"
