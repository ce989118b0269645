import gzip
import random
import tracemalloc
import zlib
from compression import zstd

import brotli
import pytest

from consumer.documents.decompress import Decompressor
from consumer.errors import Rejection
from consumer.settings import MIB
from tests.texts import BIG5, GBK, JAPANESE, SIMPLIFIED, UTF8

CODINGS = {
    "gzip": gzip.compress,
    "X-GZIP": gzip.compress,
    "deflate": zlib.compress,
    "deflate ": lambda data: zlib.compress(data, wbits=-15),
    "br": lambda data: brotli.compress(data, quality=4),
    "zstd": lambda data: zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}),
    "gzip, br": lambda data: brotli.compress(gzip.compress(data), quality=4),
}
PAGE = "".join(random.Random(0).choices(SIMPLIFIED + "<p>abc\n", k=150_000)).encode()


def undo(coding, body, step=MIB, limit=256 * MIB):
    decompressor = Decompressor(coding, limit)
    pieces = [piece for start in range(0, len(body), step) for piece in decompressor.feed(body[start : start + step])]
    return b"".join([*pieces, *decompressor.feed(b"", last=True)])


@pytest.mark.parametrize("coding", CODINGS)
def test_round_trip_wherever_the_cuts_fall(coding):
    for plain, step in (b"", 1), (b"a", 1), (GBK, 1), (PAGE[:3000], 1), (PAGE, 1001), (PAGE * 9, MIB):
        assert undo(coding, CODINGS[coding](plain), step) == plain


@pytest.mark.parametrize("coding", CODINGS)
def test_a_body_that_the_client_already_decompressed_is_left_alone(coding):
    texts = [GBK, BIG5, UTF8, PAGE, JAPANESE.encode("shift_jis"), SIMPLIFIED.encode("utf-16"), b"\xef\xbb\xbf" + UTF8]
    texts += [bytes([first]) + b"\n<html><p>Hello, world</p></html>" for first in b"\t\n\r" + bytes(range(32, 127))]
    for text in [b"", b"x^2 + 1", *texts]:
        assert undo(coding, text) == undo(coding, text[:2000], step=3) + text[2000:] == text


@pytest.mark.parametrize("coding", CODINGS)
def test_a_body_cut_short_gives_what_comes_out(coding):
    packed = CODINGS[coding](PAGE)
    plain = undo(coding, packed[: len(packed) * 3 // 4])
    assert PAGE.startswith(plain)
    assert len(plain) > len(PAGE) // 4


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd"])
def test_a_corrupt_body_is_rejected(coding):
    packed = CODINGS[coding](PAGE)
    with pytest.raises(Rejection) as caught:
        undo(coding, packed[:20] + random.Random(1).randbytes(300) + packed[320:])
    assert caught.value.reason == "corrupt_compression"


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
@pytest.mark.parametrize("step", [1, MIB])
def test_members_are_joined_and_padding_is_ignored(coding, step):
    assert undo(coding, CODINGS[coding](GBK) + CODINGS[coding](BIG5) + bytes(100), step) == GBK + BIG5


@pytest.mark.parametrize("coding", CODINGS)
def test_a_bomb_is_refused_in_bounded_memory(coding):
    bomb = CODINGS[coding](bytes(40 * MIB))
    tracemalloc.start()
    with pytest.raises(Rejection, match="--max-document-bytes"):
        for _ in Decompressor(coding, 30 * MIB).feed(bomb, last=True):
            pass
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * MIB


def test_the_limit_is_exact():
    assert undo("gzip", gzip.compress(GBK), limit=len(GBK)) == GBK
    with pytest.raises(Rejection):
        undo("gzip", gzip.compress(GBK), limit=len(GBK) - 1)


@pytest.mark.parametrize("header", ["identity", "none", "utf-8", "", " , "])
def test_unknown_codings_are_ignored(header):
    assert undo(header, GBK) == GBK


def test_a_tower_of_codings_is_refused():
    with pytest.raises(Rejection, match="more than 3"):
        undo("gzip," * 1000, GBK)
