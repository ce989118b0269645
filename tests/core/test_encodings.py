import gzip
import random
import struct
import zlib
from array import array

import pytest

from hanenc_core import Detector, analyze, decode, detect
from hanenc_core.encodings import decode_as
from hanenc_core.registry import ENCODINGS, Scheme
from tests.core.samples import ALPHABETIC, CJK, ENGLISH, FRENCH, HANS, HANT, JAPANESE, POLISH, RUSSIAN


@pytest.mark.parametrize("repeats", [1, 200])
@pytest.mark.parametrize(("text", "language", "codec", "encoding"), CJK, ids=[f"{row[1]}-{row[2]}" for row in CJK])
def test_cjk_text(text, language, codec, encoding, repeats):
    data = (text * repeats).encode(codec)
    verdict = analyze(data)
    assert detect(data).encoding == encoding
    assert (verdict.encoding, verdict.status, verdict.language, verdict.size) == (
        encoding,
        "clean",
        language,
        len(data),
    )
    assert decode(data) == text * repeats


@pytest.mark.parametrize("repeats", [1, 200])
@pytest.mark.parametrize(
    ("text", "codec"),
    [
        pytest.param(text, codec, id=f"{number}-{codec}")
        for number, (text, codecs) in enumerate(ALPHABETIC.items())
        for codec in [*codecs, "utf-8", "utf-16-le"]
    ],
)
def test_alphabetic_text(text, codec, repeats):
    data = (text * repeats).encode(codec)
    verdict = analyze(data)
    assert decode_as(data, detect(data).encoding) == decode(data) == text * repeats
    assert (verdict.status, verdict.language) == ("clean", "other")


@pytest.mark.parametrize("encoding", [row.name for row in ENCODINGS if row.scheme == Scheme.SINGLE_BYTE and row.prior])
def test_every_single_byte_encoding_can_be_declared(encoding):
    assert analyze(b"plain", f"text/html; charset={encoding}").declared == encoding


@pytest.mark.parametrize(
    ("codec", "encoding"),
    [
        ("utf-8", "UTF-8"),
        ("utf-16-le", "UTF-16LE"),
        ("utf-16-be", "UTF-16BE"),
        ("utf-32-le", "UTF-32LE"),
        ("utf-32-be", "UTF-32BE"),
    ],
)
@pytest.mark.parametrize("text", ["", HANS])
def test_byte_order_mark(codec, encoding, text):
    data = ("\ufeff" + text).encode(codec)
    assert (detect(data).encoding, detect(data).stage) == (encoding, "bom")
    assert decode(data) == text


def test_byte_order_mark_before_other_bytes_is_overruled():
    data = b"\xef\xbb\xbf" + HANS.encode("gbk")
    assert (analyze(data).encoding, analyze(data).status, decode(data)) == ("gb18030", "clean", HANS)
    assert (analyze(data).declared, analyze(data).mislabelled) == ("UTF-8", True)


@pytest.mark.parametrize(
    ("data", "encoding", "stage"),
    [
        (b"", None, "empty"),
        (ENGLISH.encode(), "UTF-8", "ascii"),
        (HANS.encode("gbk"), "gb18030", "exclusive"),
        (" ".join("的人三生所他天又与政主最作").encode("gbk"), "gb18030", "high_probability"),
        (JAPANESE.encode("iso2022_jp"), "ISO-2022-JP", "escape"),
        (HANS.encode("hz"), "HZ-GB-2312", "escape"),
        (RUSSIAN.encode("koi8-r"), "KOI8-R", "frequency"),
        ("订单".encode("gbk")[:2] + "会".encode("gbk"), "gb18030", "words"),
        (ENGLISH.encode("utf-16-be"), "UTF-16BE", "frequency"),
    ],
)
def test_stage(data, encoding, stage):
    found = detect(data)
    assert (found.encoding, found.stage) == (encoding, stage)


@pytest.mark.parametrize(("text", "codec"), [(HANS, "gbk"), (HANS, "utf-8"), (HANT, "big5"), (JAPANESE, "cp932")])
def test_stream_decides_at_the_byte_that_completes_an_exclusive_string(text, codec):
    data = ENGLISH.encode() * 50 + text.encode(codec)
    found = detect(data)
    assert found.stage == "exclusive"
    assert found.decided_at <= len(ENGLISH) * 50 + 32
    detector = Detector()
    assert detector.feed(data[: found.decided_at - 1]) is None
    assert detector.feed(data[found.decided_at - 1 : found.decided_at]) == found
    assert detector.feed(data[found.decided_at :]) == found


def test_no_prefix_limit():
    assert detect(ENGLISH.encode() * 200_000 + HANT.encode("big5")).encoding == "Big5"


def test_one_late_byte_tells_single_byte_encodings_apart():
    alike = "Od przyszłego roku będzie czynna dłużej. " * 500
    for codec, encoding in [("cp1250", "windows-1250"), ("iso8859-2", "ISO-8859-2")]:
        assert detect((alike + POLISH).encode(codec)).encoding == encoding


def test_four_byte_and_big5e_codes_are_not_damage():
    assert analyze((HANS + "𠮷㐀😀" + HANS).encode("gb18030")).status == "clean"
    verdict = analyze(HANT.encode("big5") + b"\x82\x41" + HANT.encode("big5"))
    assert (verdict.encoding, verdict.status) == ("Big5", "clean")


@pytest.mark.parametrize(
    "data",
    [
        random.Random(1).randbytes(5000),
        gzip.compress(HANS.encode(), mtime=0),
        bytes(9000),
        b"".join(struct.pack("<2I", offset % 23, offset) for offset in range(0x400, 0x1000, 9)) + ENGLISH.encode() * 20,
        b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"
        + b"1 0 obj << >> endobj\n" * 30
        + zlib.compress(random.Random(1).randbytes(3000)),
    ],
    ids=["random", "gzip", "zeros", "numbers", "pdf"],
)
def test_binary(data):
    verdict = analyze(data, "text/html; charset=utf-8")
    assert detect(data).encoding is None
    assert (verdict.encoding, verdict.status, verdict.language) == (None, "binary", None)
    assert (verdict.mislabelled, verdict.spans) == (False, ())


@pytest.mark.parametrize(
    "data",
    [
        b"Bush hid the facts",
        b"0000",
        b"a\nb\nc\nd\ne\nf\ng\nh\n",
        f"{ENGLISH} ☺ {ENGLISH} ĸ".encode(),
        ENGLISH.encode() + bytes(9000),
        bytes(2000) + ENGLISH.encode(),
        HANS.encode() + bytes(9000),
        b"\x1b[31merror\x1b[0m\x1b(B in ~{name}\n" * 40,
        b"1042\x01books\x01open\x017\n" * 40,
        "<!-- © -->".encode() + b" " * 9000 + HANS.encode(),
    ],
    ids=[
        "looks-wide",
        "digits",
        "short-lines",
        "symbols",
        "padded",
        "led-by-padding",
        "han-padded",
        "terminal",
        "separators",
        "indented",
    ],
)
def test_text_with_oddities_is_utf8(data):
    assert detect(data).encoding == "UTF-8"
    assert (analyze(data).encoding, analyze(data).status) == ("UTF-8", "clean")


def test_confidence_falls_with_the_evidence():
    assert detect(b"\xb0\xa1").confidence < 0.99 < detect(FRENCH.encode("cp1252")).confidence


def test_any_bytes_like_object():
    data = HANS.encode("gbk")
    spaced = memoryview(bytes(byte for pair in zip(data, data, strict=True) for byte in pair))[::2]
    for form in (bytearray(data), memoryview(data), array("H", data), spaced):
        assert (detect(form), analyze(form), decode(form)) == (detect(data), analyze(data), HANS)


def test_results_are_immutable():
    with pytest.raises(AttributeError):
        analyze(b"text").status = "garbled"
