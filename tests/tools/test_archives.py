import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from compression import zstd

import brotli
import pytest

from tests.texts import BIG5, GBK, SIMPLIFIED
from tests.tools.running import hanenc, json_lines

OK = b"HTTP/1.1 200 OK\r\n"


def record(block):
    head = b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.cn/\r\nContent-Length: %d\r\n\r\n"
    return head % len(block) + block + b"\r\n\r\n"


def chunked(body):
    return b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)


def found_in(path, **options):
    return [(v["encoding"], v["size"], v["status"]) for v in json_lines("detect", path, **options)]


RECORDS = [record(OK + b"\r\n" + body) for body in (GBK, BIG5)]
VERDICTS = [("gb18030", len(GBK), "clean"), ("Big5", len(BIG5), "clean")]


@pytest.mark.parametrize("module", [zstd, lzma, bz2])
def test_other_compressions(write, module):
    archive = b"".join(map(module.compress, RECORDS))
    assert found_in(write("crawl", archive)) == found_in("-", input=archive) == VERDICTS
    assert found_in(write("page", module.compress(GBK))) == VERDICTS[:1]
    assert hanenc("convert", "page").out == SIMPLIFIED
    assert "cut short" in hanenc("detect", write("cut", archive[:-12]), code=1).err


@pytest.mark.parametrize("stored", [bytes, zstd.compress])
def test_zstandard_with_a_dictionary(write, stored):
    dictionary = zstd.train_dict([record(OK + b"\r\n" + GBK[number:]) for number in range(80)] * 4, 2000)
    content = stored(dictionary.dict_content)
    frames = [zstd.compress(part, zstd_dict=dictionary) for part in RECORDS]
    archive = b"".join([b"\x5d\x2a\x4d\x18", len(content).to_bytes(4, "little"), content, *frames])
    assert found_in(write("crawl.warc.zst", archive)) == VERDICTS
    assert "rejected" in hanenc("detect", write("no-dictionary.warc.zst", b"".join(frames)), code=1).out


@pytest.mark.parametrize("stored", [bytes, gzip.compress])
def test_arc(write, stored):
    version = b"1 0 Example\nURL IP-address Archive-date Content-type Archive-length\n"
    blocks = [(b"filedesc://a.arc", version), *((b"http://a.cn/", OK + b"\r\n" + body) for body in (GBK, BIG5))]
    parts = [b"%s 0.0.0.0 20070104000000 text/plain %d\n%s\n" % (url, len(block), block) for url, block in blocks]
    assert found_in(write("a.arc", b"".join(map(stored, parts)))) == VERDICTS
    assert "version 1" in hanenc("detect", write("b.arc", stored(parts[0].replace(b"\n1 0", b"\n2 0"))), code=1).err


def test_http_as_servers_send_it(write):
    responses = [
        OK + b"Content-Encoding: gzip\r\ncontent-encoding: br\r\n\r\n" + brotli.compress(gzip.compress(GBK)),
        OK + b"Transfer-Encoding: gzip, chunked\r\n\r\n" + chunked(gzip.compress(GBK)),
        OK + b"Transfer-Encoding: gzip\r\nTransfer-Encoding: chunked\r\nContent-Encoding: br\r\n\r\n"
        + chunked(gzip.compress(brotli.compress(GBK))),
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/2 103\r\nLink: </a>\r\n\r\n" + OK + b"Content-Encoding: gzip\r\n\r\n"
        + gzip.compress(GBK),
        GBK,  # HTTP/0.9 has no headers
    ]  # fmt: skip
    assert found_in(write("crawl", b"".join(map(record, responses)))) == VERDICTS[:1] * len(responses)


def test_containers_are_refused_by_name(write):
    tar, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("page"))
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("page", GBK)
    write("site/shard", tar.getvalue()), write("site/letter.docx", zipped.getvalue())
    assert "does not read ZIP" in hanenc("detect", "site/letter.docx", code=1).err
    done = hanenc("detect", "site", code=1)
    assert "shard: hanenc does not read tar" in done.err and "binary" in done.out
