"""For Scrapy: publishes a spider's raw responses to Kafka, and gives `response.text` the right encoding."""

import asyncio
import logging
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import JsonResponse, Response, TextResponse
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import is_asyncio_available

from hanenc_core.crawl.sending import send
from hanenc_core.text import judged_text

log = logging.getLogger(__name__)

_PATIENCE = 60  # seconds for which a response is sent again while Kafka fails


class Addon:
    """Turns on `Decoder`, and `Publisher` too if HANENC_BROKERS is set."""

    def update_settings(self, settings: BaseSettings) -> None:
        # Responses pass from high numbers to low. So these see only what is left after redirects (600) and retries
        # (550), and the bytes are published before anything decodes them.
        middlewares = settings["DOWNLOADER_MIDDLEWARES"]
        middlewares.setdefault(Publisher, 545)
        middlewares.setdefault(Decoder, 540)


class Decoder:
    """A downloader middleware. It leaves the verdict in `response.meta["hanenc_verdict"]`."""

    def __init__(self, repairing: bool = False) -> None:
        self._repairing = repairing

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings.getbool("HANENC_REPAIR"))

    def process_response(self, request: Request, response: Response) -> Response:
        if not isinstance(response, TextResponse):
            return response
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        verdict, text = judged_text(response.body, content_type, response.url, None, repairing=self._repairing)
        request.meta["hanenc_verdict"] = verdict
        if verdict.codec is None:
            return response
        # The page keeps its encoding where it can, since links and forms are sent in it.
        if not isinstance(response, JsonResponse):
            if (relabelled := response.replace(encoding=verdict.codec)).text == text:
                return relabelled
            if (rewritten := relabelled.replace(body=text.encode(verdict.codec, "replace"))).text == text:
                return rewritten
        return response.replace(body=text.encode(), encoding="utf-8")  # which is also all that `json()` reads


class Publisher:
    """A downloader middleware. A response goes on to the spider once all in-sync replicas have it."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        if not settings.getlist("HANENC_BROKERS"):
            raise NotConfigured
        if not is_asyncio_available():
            raise ValueError("HANENC_BROKERS needs Scrapy's default TWISTED_REACTOR, which runs on asyncio")
        self._crawler = crawler
        self._options = {"bootstrap_servers": settings.getlist("HANENC_BROKERS"), "acks": "all"}
        self._options |= settings.getdict("HANENC_PRODUCER")
        self._producer: Any = None
        self._connecting = asyncio.Lock()
        self._has_failed = False
        crawler.signals.connect(self._close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        from aiokafka.errors import KafkaError

        if request.meta.get("dont_obey_robotstxt") and request.url.endswith("/robots.txt"):
            return response  # Scrapy's own request
        clock = asyncio.get_running_loop().time
        gives_up_at = clock() + self._crawler.settings.getfloat("HANENC_TIMEOUT", _PATIENCE)
        while not self._has_failed:
            try:
                request.meta["hanenc_id"] = await self._publish(request, response)
                return response
            except KafkaError as error:
                if clock() > gives_up_at or not error.retriable:
                    self._fail(error)
                await asyncio.sleep(1)
        raise IgnoreRequest("it could not be published")

    async def _publish(self, request: Request, response: Response) -> str:
        settings = self._crawler.settings
        passed_on = {name: response.headers.get(name) for name in settings.getlist("HANENC_HEADERS")}
        id = await send(
            await self._started_producer(),
            settings.get("HANENC_TOPIC", "documents"),
            response.body,
            url=response.url,
            source=settings.get("HANENC_SOURCE"),
            content_type=response.headers.get("Content-Type"),
            content_encoding=b",".join(response.headers.getlist("Content-Encoding")),
            http_status=response.status,
            headers=passed_on | request.meta.get("hanenc_headers", {}),
        )
        if self._crawler.stats:
            self._crawler.stats.inc_value("hanenc/published")
        return id

    async def _started_producer(self) -> Any:
        from aiokafka import AIOKafkaProducer

        async with self._connecting:
            if self._producer is None:
                producer = AIOKafkaProducer(**self._options)
                try:
                    await producer.start()
                except BaseException:
                    await producer.stop()
                    raise
                self._producer = producer
        return self._producer

    def _fail(self, error: Exception) -> None:
        """A crawl that went on would fetch pages only to lose them."""
        if not self._has_failed and self._crawler.engine:
            self._has_failed = True
            log.error("closing the spider, as Kafka does not take its responses: %r", error)
            self._closing = asyncio.ensure_future(self._crawler.engine.close_spider_async(reason="hanenc_kafka_failed"))

    async def _close(self) -> None:
        if self._producer is not None:
            await asyncio.wait([asyncio.ensure_future(self._producer.stop())], timeout=5)  # it may hang in an outage
