"""The studio's server: on loopback, and closed to every other site."""

import socket
import webbrowser
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from bookloom.studio import books, builds, grading, runs, search, voting
from bookloom.studio.desk import Desk
from cleaners.errors import CurationError
from corpus.workspace import Workspace
from flows.environment import HOST, listen, server_url
from flows.guard import OwnSiteOnly
from training.conversation.prompts import read_prompts
from training.errors import TrainingError

USUAL_PORT = 8642
_HEADERS = {
    # Were a book's text ever to reach a page unescaped, it could still run and load nothing.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "img-src 'self'; style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def create_app(workspace: Workspace, prompt_files: Sequence[Path] = ()) -> ASGIApp:
    app = FastAPI(openapi_url=None)
    app.state.desk = Desk(workspace, prompt_files)
    for pages in (builds, books, search, runs, grading, voting):
        app.include_router(pages.router)
    app.mount("/static", StaticFiles(packages=[("bookloom.studio", "static")]))
    app.mount("/report", StaticFiles(packages=[("corpus.report", "templates")]))
    app.middleware("http")(_keep_to_itself)
    for fault in (CurationError, TrainingError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(fault, _explain)
    return OwnSiteOnly(app)


def serve(
    workspace: Workspace, port: int | None, prompt_files: Sequence[Path], *, browser: bool
) -> None:
    for path in prompt_files:
        read_prompts(path)
    app = create_app(workspace, prompt_files)
    with _listen(port) as listener:
        url = server_url(listener.getsockname()[1])
        print(
            f"The studio is at {url}, for this machine ({HOST}) only. Ctrl-C stops it.", flush=True
        )
        if browser:
            webbrowser.open(url)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        return listen(USUAL_PORT if port is None else port)
    except CurationError:
        if port is not None:
            raise
        return listen(0)


async def _keep_to_itself(
    request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    """A link from another site leads only to the front page, so it can put no words in a prompt."""
    foreign = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if foreign and request.url.path != "/":
        return RedirectResponse("/", 303)
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _explain(request: Request, error: Exception) -> Response:
    status, message = 400, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, f"{error.detail.rstrip('.')}."
    elif isinstance(error, RequestValidationError):
        message = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    elif isinstance(error, OSError):
        status = 500
    if request.method == "POST":
        return JSONResponse({"message": message}, status)
    desk: Desk = request.app.state.desk
    return desk.page("fault.html", status=status, message=message)
