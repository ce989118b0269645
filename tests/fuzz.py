"""Coverage-guided fuzzing with atheris, which is not among the project's dependencies.

    python -m tests.fuzz records|markup -max_total_time=300

To guide `markup`, build the library with CC=clang and CFLAGS=-fsanitize=address,fuzzer-no-link, and preload atheris's
asan_with_fuzzer.so.
"""

import sys

import atheris

with atheris.instrument_imports(include=["consumer", "warcio"]):
    from consumer.documents import headers
    from consumer.settings import Format, Judging
    from hanenc_core import Detector, analyze
    from tests.consumer.owner import Owner

NAMES = [headers.CHUNK_INDEX, headers.CHUNK_LAST, headers.DOC_ID, headers.URL, headers.CONTENT_ENCODING]
FORMATS = ["raw", "raw", "json-text", "json-base64", "warc"]


def records(data):
    """Lines are records, and tabs part a record's value from its headers. Restarts must change no verdict."""
    first, *lines = data.split(b"\n#")
    log = [(value, list(zip(NAMES, values, strict=False))) for value, *values in (line.split(b"\t") for line in lines)]
    settings = Format(input_format=FORMATS[len(first) % len(FORMATS)]), Judging(max_document_bytes=100_000)
    steady, restarted, found = Owner(*settings), Owner(*settings), []
    expected = steady.read(*log) + steady.wait(302)
    for record in log:
        found += restarted.read(record)
        restarted.restart()
    found += restarted.read() + restarted.wait(302)
    assert steady.commit() == len(log)
    assert all(verdict.get("reason") != "internal_error" for verdict in expected)
    assert sorted(map(str, found)) == sorted(map(str, expected))


def markup(data):
    """The first line is the Content-Type, and its length sets the cuts, which must change no verdict."""
    header, _, body = data.partition(b"\n")
    content_type, step = header.decode("latin-1"), len(header) % 17 + 1
    detector = Detector(content_type)
    for start in range(0, len(body), step):
        detector.feed(body[start : start + step])
    assert detector.close() == analyze(body, content_type)


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], *sys.argv[2:]], {"records": records, "markup": markup}[sys.argv[1]])
    atheris.Fuzz()
