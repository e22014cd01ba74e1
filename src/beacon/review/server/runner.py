"""Serve a review on the loopback interface."""

import secrets
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from beacon.errors import BeaconError
from beacon.review import Review
from beacon.review.server.app import create_app

LOOPBACK = "127.0.0.1"


def open_listener(port: int) -> socket.socket:
    """Return a socket that listens on the loopback `port`. Port 0 selects a free one.

    Raises:
        BeaconError: If the port cannot be bound.
    """
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise BeaconError(
            f"Cannot serve on port {port}: {error.strerror}. Choose another, or omit --port."
        ) from error


def serve_review(
    review: Review,
    name: str,
    recall: float,
    listener: socket.socket,
    on_ready: Callable[[str], None],
) -> None:
    """Serve the review page until Ctrl-C.

    Args:
        review: The review to serve.
        name: The question's name.
        recall: The target recall.
        listener: The result of `open_listener`.
        on_ready: Called with the page's URL, which includes the access token.
    """
    # Nagle's algorithm would delay each response body by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    app = create_app(review, name, recall, port, token)
    config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none")
    with suppress(KeyboardInterrupt):
        on_ready(f"http://{LOOPBACK}:{port}/?token={token}")
        uvicorn.Server(config).run([listener])
