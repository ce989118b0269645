"""Prints Alertmanager's notifications. It stands in for a pager, and listens on loopback only."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Printer(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        notification = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        for alert in notification["alerts"]:
            words = " ".join(alert["annotations"].get(part, "") for part in ("summary", "description"))
            line = f"[{alert['status']}] {alert['labels']['alertname']}: {words}"
            print("".join(char if char.isprintable() else " " for char in line))  # feeds' names are untrusted
        print(flush=True)
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


HTTPServer(("127.0.0.1", int(sys.argv[1])), Printer).serve_forever()
