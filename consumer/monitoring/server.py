"""Serves /metrics, /healthz and /readyz from threads, so that they answer whatever the event loop is doing."""

import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import CollectorRegistry, ProcessCollector, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from consumer.errors import UserError
from consumer.monitoring.health import Health
from consumer.monitoring.metrics import Metrics
from consumer.settings import Monitoring


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving(settings: Monitoring, metrics: Metrics, health: Health) -> Iterator[int]:
    """Serve while the block runs. Gives the port."""
    registry = CollectorRegistry()
    registry.register(metrics)
    ProcessCollector(namespace="hanenc", registry=registry)
    metrics_app = make_wsgi_app(registry)
    probes = {"/healthz": health.why_dead, "/readyz": health.why_unready}

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path == "/metrics":
            return list(metrics_app(environ, start_response))
        if path not in probes:
            status, text = "404 Not Found", "try /metrics, /healthz or /readyz"
        elif problem := probes[path]():
            status, text = "503 Service Unavailable", problem
        else:
            status, text = "200 OK", "ok"
        start_response(status, [("Content-Type", "text/plain; charset=utf-8")])
        return [f"{text}\n".encode()]

    class Server(ThreadingWSGIServer):
        address_family = socket.AF_INET6 if ":" in settings.metrics_host else socket.AF_INET

        def handle_error(self, request: object, client_address: object) -> None:
            pass  # a client that hangs up or falls silent is not worth a traceback

    try:
        server = make_server(settings.metrics_host, settings.metrics_port, app, Server, _Handler)
    except OSError as error:
        address = f"{settings.metrics_host}:{settings.metrics_port}"
        raise UserError(f"can't serve metrics on {address} (--metrics-port): {error.strerror}") from None
    threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
    try:
        yield server.server_port
    finally:
        server.shutdown()
        server.server_close()
