"""The routes of the review page. Only the page that the command opened may call them."""

import secrets
import threading
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, PlainTextResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask
from starlette.middleware.base import RequestResponseEndpoint

from beacon.errors import BeaconError
from beacon.reporting.templating import get_template
from beacon.review import Review, get_question_path
from beacon.review.exchange import build_label_table
from beacon.review.pool import Statement
from beacon.review.results import build_statement_table, build_trial_table, write_table
from beacon.review.server import views
from beacon.review.store import Answer

TABLE_BUILDERS = {
    "statements": build_statement_table,
    "trials": build_trial_table,
    "labels": lambda review: build_label_table(review.store),
}


class AnswerRequest(BaseModel):
    """An answer that identifies its statement by content, so a stale page cannot mislabel."""

    section: str
    text: str
    answer: Answer


class UndoRequest(BaseModel):
    """The id of the entry to remove."""

    entry: int = Field(ge=0, lt=2**63)


def create_app(review: Review, name: str, recall: float, port: int, token: str) -> FastAPI:
    """Create the web application of a review.

    Args:
        review: The review to serve.
        name: The question's name, for the title and the downloads.
        recall: The target recall.
        port: The loopback port. Requests with another host or origin get status 403.
        token: The secret that each request must have as a query parameter.

    Returns:
        The application. It reports a `BeaconError` with status 409.
    """
    app = FastAPI(openapi_url=None)
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
    nonce = secrets.token_urlsafe()
    headers = {
        "Content-Security-Policy": f"default-src 'none'; script-src 'nonce-{nonce}'; "
        f"style-src 'nonce-{nonce}'; connect-src 'self'; img-src data:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'",
        "Referrer-Policy": "same-origin",  # the URL contains the token
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    lock = threading.Lock()  # serializes the requests of several tabs

    @app.middleware("http")
    async def check_request(request: Request, call_next: RequestResponseEndpoint) -> Response:
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("This server accepts requests only from its own page.", 403)
        request_token = request.query_params.get("token", "")
        if not secrets.compare_digest(request_token.encode(), token.encode()):
            return PlainTextResponse("Open the complete URL that `beacon review` printed.", 403)
        response = await call_next(request)
        response.headers.update(headers)
        return response

    @app.exception_handler(BeaconError)
    def handle_error(_: Request, error: BeaconError) -> Response:
        return PlainTextResponse(str(error), 409)

    def build_response(position: int | None = None, **extra: int) -> Response:
        positions = review.next(1) if position is None else [position]
        card = views.build_card(review, positions[0]) if positions else None
        progress = views.build_progress(review, recall)
        return JSONResponse({"card": card, "progress": progress, **extra})

    @app.get("/")
    def get_page() -> Response:
        html = get_template("review.html").render(name=name, about=review.about.text, nonce=nonce)
        return HTMLResponse(html)

    @app.get("/state")
    def get_state() -> Response:
        with lock:
            return build_response()

    @app.post("/answer")
    def post_answer(body: AnswerRequest) -> Response:
        statement = Statement.from_text(body.section, body.text)
        with lock:
            return build_response(entry=review.record_answers([statement], [body.answer]))

    @app.post("/undo")
    def post_undo(body: UndoRequest) -> Response:
        with lock:
            return build_response(review.undo_entry(body.entry))

    @app.get("/answers")
    def get_answers() -> Response:
        with lock:
            return JSONResponse(views.list_answers(review))

    @app.get("/tables/{table}.{suffix}")
    def download_table(
        table: Literal["statements", "trials", "labels"], suffix: Literal["csv", "xlsx"]
    ) -> Response:
        with lock:
            content = TABLE_BUILDERS[table](review)
        with ExitStack() as stack:
            directory = Path(stack.enter_context(TemporaryDirectory()))
            path = directory / f"{get_question_path(name).stem} {table}.{suffix}"
            write_table(content, path)
            cleanup = BackgroundTask(stack.pop_all().close)  # after the response is sent
        return FileResponse(path, filename=path.name, background=cleanup)

    return app
