"""What the page can ask of the server."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route

from twicefit.formulas.common.errors import InputError
from twicefit.reporting import writers

from .controls import described_controls
from .mistakes import mistake
from .terms import terms_of
from .uploads import MOST_MEGABYTES, PENGUINS_FILE, TooLargeError, Upload, Uploads, check_size
from .workers import Workers

# Named here, since Windows' registry may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_ASSETS = {
    path.name: path
    for path in [
        *Path(__file__).with_name("page").iterdir(),
        *(Path(writers.__file__).with_name(name) for name in ("apa.css", "copy.js")),
    ]
    if path.suffix in _TYPES
}
_MOST_REQUEST_BYTES = 10**7


class Site:
    """It keeps the uploads and nothing else: each tab holds its own analysis."""

    def __init__(self, uploads: Uploads, workers: Workers, first: Sequence[Upload]) -> None:
        self.uploads, self.workers, self._first = uploads, workers, first

    def application(self, prefix: str) -> Starlette:
        routes = [
            Route("/api/start", self._start),
            Route("/api/uploads", self._upload, methods=["POST"]),
            Route("/api/penguins", self._penguins, methods=["POST"]),
            Route("/api/terms", _terms, methods=["POST"]),
            Route("/api/jobs/{kind}", self._job, methods=["POST"]),
            Route("/", _asset),
            Route("/{name}", _asset),
        ]
        return Starlette(
            routes=[Mount(prefix, routes=routes)],
            exception_handlers={InputError: _refuse, ClientDisconnect: _refuse},
        )

    async def _start(self, _: Request) -> Response:
        return JSONResponse(
            {"controls": described_controls(), "files": self._first, "megabytes": MOST_MEGABYTES}
        )

    async def _upload(self, request: Request) -> Response:
        check_size(int(request.headers.get("content-length", 0)))
        name = request.query_params.get("name", "")
        return JSONResponse(await self.uploads.receive(name, request.stream()))

    async def _penguins(self, _: Request) -> Response:
        return JSONResponse(self.uploads.copy(PENGUINS_FILE))

    async def _job(self, request: Request) -> Response:
        asked = await _content(request)
        job = {
            "kind": request.path_params["kind"],
            "folder": str(self.uploads.folder),
            "files": {
                role: str(self.uploads.path(asked[role]))
                for role in ("data", "document")
                if asked.get(role) is not None
            },
            "analysis": asked.get("analysis"),
            "format": asked.get("format"),
        }
        return StreamingResponse(self.workers.run(job), media_type="application/x-ndjson")


async def _asset(request: Request) -> Response:
    if not (path := _ASSETS.get(request.path_params.get("name", "index.html"))):
        raise HTTPException(404)
    return FileResponse(path, media_type=_TYPES[path.suffix])


async def _terms(request: Request) -> Response:
    return _json(await run_in_threadpool(terms_of, await _content(request)))


async def _content(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_REQUEST_BYTES:
            raise TooLargeError("The analysis is described in more than 10 MB. Shorten it.")
    try:
        content = json.loads(body)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict):
        raise InputError("The request is not a JSON object. Reload the page.")
    return content


def _refuse(_: Request, error: Exception) -> Response:
    return _json(mistake(str(error)), 413 if isinstance(error, TooLargeError) else 400)


def _json(content: Any, status: int = 200) -> Response:
    """Escape all but ASCII, since a user's text may hold half a character."""
    return Response(json.dumps(content), status, media_type="application/json")
