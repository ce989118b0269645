"""What the demo judges when it is given no files."""

import gzip
import io
from collections.abc import Iterator
from typing import IO

from hanenc_core.crawl.headers import CONTENT_ENCODING, CONTENT_TYPE, Header

type Input = tuple[str, IO[bytes], list[Header]]
"""A document's name, bytes and headers."""

_SIMPLIFIED = "今天上午，市图书馆的新馆正式开放。读者可以用手机预约座位，也可以在一楼的自助机上借书和还书。"
_TRADITIONAL = "颱風過後，山區的道路已經恢復通行。氣象單位提醒民眾，這個週末仍然可能出現局部大雨。"
_JAPANESE = "駅前の小さなパン屋は、朝七時に開きます。焼きたてのパンを求めて、毎日たくさんの人が並んでいます。"
_KOREAN = "이번 주말에는 강변 공원에서 작은 음악회가 열립니다. 누구나 무료로 참여할 수 있습니다."


def _page(text: str, charset: str | None = None) -> str:
    meta = f'<meta charset="{charset}">' if charset else ""
    return f"<!doctype html><html><head>{meta}</head><body><p>{text}</p></body></html>"


def samples() -> Iterator[Input]:
    documents: list[tuple[str, bytes, list[Header]]] = [
        ("simplified", _page(_SIMPLIFIED).encode("gbk"), []),
        ("traditional", _page(_TRADITIONAL).encode("big5"), []),
        ("japanese", _page(_JAPANESE).encode("shift_jis"), []),
        ("korean", _page(_KOREAN).encode("euc_kr"), []),
        ("no-bom", _SIMPLIFIED.encode("utf-16-le"), []),
        ("false-label", _page(_SIMPLIFIED).encode("gbk"), [(CONTENT_TYPE, b"text/html; charset=utf-8")]),
        ("read-as-gbk", _page(_SIMPLIFIED.encode().decode("gbk", "replace"), "utf-8").encode(), []),
        ("read-as-latin1", _page(_TRADITIONAL.encode().decode("latin-1"), "utf-8").encode(), []),
        ("gzipped", gzip.compress(_page(_TRADITIONAL).encode()), [(CONTENT_ENCODING, b"gzip")]),
        ("in-chunks", _page(_SIMPLIFIED * 20_000).encode("gbk"), []),
        ("image", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), []),
        ("broken-gzip", b"\x1f\x8b\x08" + b"\xff" * 40, [(CONTENT_ENCODING, b"gzip")]),
    ]
    for name, body, headers in documents:
        yield name, io.BytesIO(body), headers
