"""Runs the installed command, and makes its inputs."""

import io
import json
import subprocess
import unicodedata

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.kafka.service import HANENC

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m[bold red]"


def hanenc(*arguments, code=0, input=b"", **options):
    """The finished process, with its output also as the texts `out` and `err`."""
    done = subprocess.run([HANENC, *map(str, arguments)], input=input, capture_output=True, timeout=200, **options)
    done.out, done.err = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == code, done.err
    assert "Traceback" not in done.err
    return done


def json_lines(*arguments, **options):
    return [json.loads(line) for line in hanenc(*arguments, "--json", **options).stdout.splitlines()]


def is_inert(text):
    return all(unicodedata.category(char) != "Cc" or char in "\n\t" for char in text)


def warc(*responses, gzip=True):
    """An archive of (url, body, HTTP headers), with the records that hold no document in between."""
    archive = io.BytesIO()
    writer = WARCWriter(archive, gzip=gzip)
    writer.write_record(writer.create_warcinfo_record("test.warc", {"software": "test"}))
    for url, body, headers in responses:
        request = StatusAndHeaders("GET / HTTP/1.1", [], is_http_request=True)
        writer.write_record(writer.create_warc_record(url, "request", http_headers=request))
        http = StatusAndHeaders("200 OK", list(headers.items()), "HTTP/1.1")
        writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=http))
    return archive.getvalue()
