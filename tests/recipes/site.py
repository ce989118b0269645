"""A web site on loopback, with what a crawler meets."""

import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import quote

from tests.core.samples import BEYOND_PYTHON
from tests.texts import JAPANESE, SIMPLIFIED, TRADITIONAL


class Resource(NamedTuple):
    body: bytes
    text: str | None
    """What was meant; None for binary data."""
    headers: tuple = (("Content-Type", "text/html"),)
    status: int = 200


def html(text, label=None):
    return f"<html><head>{f'<meta charset={label}>' if label else ''}</head><body><p>{text}</p></body></html>"


def _with_type(content_type, *others):
    return (("Content-Type", content_type), *others)


_API = json.dumps({"title": SIMPLIFIED, "id": 7}, ensure_ascii=False)
_LARGE = "</p>\n<p>".join(f"{number} {SIMPLIFIED}" for number in range(30_000))
SITE = {
    **{
        f"/{quote(name, safe='')}": Resource(html("@").encode().replace(b"@", data), html(text))
        for name, (text, data) in BEYOND_PYTHON.items()
    },
    "/false-header": Resource(
        html(SIMPLIFIED).encode("gbk"), html(SIMPLIFIED), _with_type("text/html; charset=latin1")
    ),
    "/false-meta": Resource(html(TRADITIONAL, "gb2312").encode("big5"), html(TRADITIONAL, "utf-8")),
    "/gzip": Resource(
        gzip.compress(html(JAPANESE, "euc-jp").encode("euc_jp")),
        html(JAPANESE, "utf-8"),
        _with_type("text/html", ("Content-Encoding", "gzip"), ("Last-Modified", "Mon, 04 Jan 2027 00:00:00 GMT")),
    ),
    "/garbled": Resource(html(SIMPLIFIED.encode().decode("latin-1")).encode(), html(SIMPLIFIED)),
    "/api": Resource(_API.encode("gbk"), _API, _with_type("application/json")),
    "/large": Resource(html(_LARGE, "gbk").encode("gbk"), html(_LARGE, "utf-8")),
    "/missing": Resource(html(SIMPLIFIED).encode("gbk"), html(SIMPLIFIED), status=404),
    "/logo": Resource(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), None, _with_type("image/png")),
}
_INDEX = html("".join(f'<a href="{path}">page</a>' for path in [*SITE, "/moved"]))
SITE["/"] = Resource(_INDEX.encode(), _INDEX)
_OTHERS = {
    "/moved": Resource(b"", None, (("Location", "/gzip"),), 301),
    "/robots.txt": Resource(b"User-agent: *\n", None, _with_type("text/plain")),
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        resource = (SITE | _OTHERS)[self.path]
        self.send_response(resource.status)
        for header in (*resource.headers, ("Content-Length", len(resource.body))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(resource.body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
