"""A steady crawl of 100,000 hosts, with the small faults that should page nobody."""

import threading
import time
from collections import Counter

import brotli

from tests.deploy.prometheus import MINUTE
from tests.texts import BIG5, GARBLED, GBK, SIMPLIFIED, UTF8

HOSTS = 100_000
BUSY = [f"busy{number}.example" for number in range(1100)]
"""More than there are places for, and each as busy as NEWS, which therefore has no series until it turns bad."""
NEWS = "news.example.cn"
FOOTER = "footer.example"
IMAGES, FINISHED, WIRE = "images.example", "finished.example", "wire.example"
ROUNDS_A_MINUTE = 10

MISREAD = SIMPLIFIED.encode().decode("gbk", "replace").encode()
STRAY_BYTE = UTF8 * 5 + b"\xff" + UTF8
PAGE = b"<title>%s</title><p>" + UTF8 * 30
BROKEN = {
    "empty.example": b"",
    "brotli.example": brotli.compress(bytes(PAGE + BIG5 + GBK)),
    "denied.example": b"<h1>Access denied</h1><p>You do not have permission to view this page on this server.",
    "titles.example": PAGE % GARBLED,
}
"""What each feed sends while it is broken. They have no series until then either."""


class Crawl(threading.Thread):
    def __init__(self, stream):
        super().__init__(daemon=True)
        self._stream = stream
        self._stopping = threading.Event()
        self._sent = Counter()
        self.rounds = 0
        self.is_broken = False
        """Whether NEWS, WIRE and the feeds in BROKEN are."""
        self.many_are_broken = False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self._stopping.set()
        self.join()

    def send(self, source, document, charset=None):
        headers = {"source": source, **({"content-type": f"text/html; charset={charset}"} if charset else {})}
        self._sent[source] += 1  # each feed is spread evenly over the replicas
        self._stream.send(document, headers, partition=(len(source) + self._sent[source]) % self._stream.partitions)

    def run(self):
        for _ in range(self._stream.partitions):  # on every replica, the busy feeds take the places first
            for source in WIRE, FINISHED, FOOTER, IMAGES, *BUSY:
                self.send(source, UTF8)
        start = time.monotonic()
        while not self._stopping.wait(start + self.rounds * MINUTE / ROUNDS_A_MINUTE - time.monotonic()):
            self._send_round(self.rounds)
            self._stream.producer.poll(0)
            self.rounds += 1

    def _send_round(self, round):
        for number, source in enumerate(BUSY):
            age = (round + number) % 200
            self.send(
                source,
                MISREAD if age == 0 or (self.many_are_broken and number < 500) else (UTF8, GBK, BIG5)[number % 3],
                "utf-16" if age == 9 else None,
            )
        for number in range(round * 1000, (round + 1) * 1000):
            self.send(f"host{number % HOSTS}.example", None if number % 997 == 0 else GBK)
        self.send(NEWS, MISREAD if self.is_broken and round % 5 < 2 else STRAY_BYTE)
        for source, document in BROKEN.items():
            self.send(source, document if self.is_broken else PAGE % UTF8)
        for _ in range(5):
            self.send(FOOTER, STRAY_BYTE)
            self.send(IMAGES, b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
            if not self.is_broken:
                self.send(WIRE, UTF8)
            if 7 * ROUNDS_A_MINUTE < round < 14 * ROUNDS_A_MINUTE:
                self.send(FINISHED, UTF8)
