"""A loopback mock of the registry API, which serves demo studies without end."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count, cycle, islice

from beacon.curation.demo import generate_demo_studies
from beacon.readers.fetch import PAGE_SIZE


@contextmanager
def serve_mirror() -> Iterator[str]:
    """Serve the mock, and yield its base URL."""
    studies, pages = list(islice(cycle(generate_demo_studies()), PAGE_SIZE)), count(1)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response_only(200)
            self.end_headers()
            page = {"studies": studies, "nextPageToken": str(next(pages))}
            self.wfile.write(json.dumps(page).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
