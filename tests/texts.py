"""Documents for the service's tests."""

import json

SIMPLIFIED = "我们的研究表明，城市里的公园越多，居民的生活质量就越高。这个结果已经在很多国家得到了证实。"
TRADITIONAL = "這家書店位於老街的轉角，已經營業超過三十年。老闆說，他們最重視的是與讀者之間的關係。"
JAPANESE = "昨日は雨が降っていたので、家で本を読んで過ごしました。今日はとても良い天気です。"

GBK = SIMPLIFIED.encode("gbk")
BIG5 = TRADITIONAL.encode("big5")
UTF8 = SIMPLIFIED.encode()
GARBLED = UTF8.decode("latin-1").encode()


def chunk_headers(doc_id, number, last=False, **others):
    headers = {"doc-id": doc_id, "chunk-index": str(number), **({"chunk-last": "true"} if last else {}), **others}
    return [(name.replace("_", "-"), value.encode()) for name, value in headers.items()]


def page(number):
    """A web page of some 10 kB without a declaration, and its encoding."""
    text, codec, encoding = [
        (SIMPLIFIED, "gbk", "gb18030"),
        (TRADITIONAL, "big5", "Big5"),
        (JAPANESE, "shift_jis", "Shift_JIS"),
        (JAPANESE, "euc-jp", "EUC-JP"),
        (SIMPLIFIED, "utf-8", "UTF-8"),
    ][number % 5]
    items = "".join(f'<li class="item"><a href="/news/{number}/{n}.html">{text}</a></li>\n' for n in range(70))
    return f"<!doctype html><title>{text[:8]}</title><script>var id = {number};</script><ul>{items}".encode(
        codec
    ), encoding


class TextReader:
    """Joins the text topic's chunks as docs/text.md tells readers to."""

    def __init__(self):
        self._unfinished = {}

    def add(self, value, headers):
        """Gives the verdict, the text and the headers once a document is whole, and None until then."""
        headers = dict(headers)
        verdict = json.loads(headers["hanenc-verdict"])
        if "chunk-index" not in headers:
            return verdict, value.decode(), headers
        number = int(headers["chunk-index"])
        tries = self._unfinished.setdefault(verdict["uid"], {})
        if number == 0:
            tries[headers["hanenc-writer"]] = []
        parts = tries.get(headers["hanenc-writer"])
        if parts is None or number != len(parts):
            return None
        parts.append(value.decode())
        if "chunk-last" in headers:
            del self._unfinished[verdict["uid"]]
            return verdict, "".join(parts), headers
        return None
