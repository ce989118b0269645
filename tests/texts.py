"""Documents for the service's tests."""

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
