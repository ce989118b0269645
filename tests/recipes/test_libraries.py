import re
import subprocess
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup

from hanenc_core import analyze
from hanenc_core.registry import ENCODINGS
from tests.core.samples import BEYOND_PYTHON
from tests.recipes.blocks import PAGE, run
from tests.recipes.site import SITE, html

BEYOND_LXML = {"CP950 and HKSCS", "EUC-JP's NEC row"}


@pytest.mark.parametrize("name", BEYOND_PYTHON)
@pytest.mark.parametrize("client", ["requests", "httpx"])
def test_http_clients(client, name, site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    path = f"/{quote(name, safe='')}"
    assert run(client, url=site + path)["text"] == SITE[path].text


@pytest.mark.parametrize("name", BEYOND_PYTHON)
def test_beautiful_soup(name):
    text, data = BEYOND_PYTHON[name]
    page = html("@").encode().replace(b"@", data)
    assert run("BeautifulSoup", data=page)["text"] == text
    assert (by_codec(page) == text) == (name not in BEYOND_LXML)


def by_codec(page):
    return BeautifulSoup(page, "lxml", from_encoding=analyze(page).codec).get_text()


@pytest.mark.parametrize(
    "codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1251", "koi8-r", "mac_cyrillic", "cp866"]
)
def test_beautiful_soup_in_other_encodings(codec):
    text = "Библиотека со следующего месяца будет открыта до девяти часов вечера, а в субботу до пяти"
    assert by_codec(html(text).encode(codec)) == text
    assert by_codec(f"\ufeff{html(text)}".encode("utf-16-be")) == text


@pytest.mark.parametrize(("text", "data"), BEYOND_PYTHON.values(), ids=BEYOND_PYTHON)
def test_pandas_and_chardet(text, data, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b"id,text\r\n" + b"".join(b"%d,%s\r\n" % (number, data) for number in range(9000)))
    assert set(run("pandas", path=path)["table"]["text"]) == {text}
    assert run("In place of chardet", data=data)["text"] == text


DECODER = """
public class Decode {
    public static void main(String[] args) throws Exception {
        for (int at = 0; at < args.length; at += 2) {
            var bytes = java.util.HexFormat.of().parseHex(args[at + 1]);
            var text = java.nio.charset.Charset.isSupported(args[at]) ? new String(bytes, args[at]) : "unsupported";
            System.out.write((text + "\\n").getBytes("UTF-8"));
        }
    }
}
"""


def test_javas_charsets(tmp_path):
    def decoded(pairs):
        arguments = [argument for name, data in pairs for argument in (name, data.hex())]
        return subprocess.check_output(["java", tmp_path / "Decode.java", *arguments]).decode().splitlines()

    (tmp_path / "Decode.java").write_text(DECODER)
    table = dict(re.findall(r"^\| `([\w-]+)` \| `([\w-]+)`", PAGE.partition("## Java")[2], re.MULTILINE))
    charsets = {name: table[analyze(data).encoding] for name, (_, data) in BEYOND_PYTHON.items()}
    charsets["GBK's euro"] = "x-mswin-936"
    assert decoded((charsets[name], data) for name, (_, data) in BEYOND_PYTHON.items()) == [
        t for t, _ in BEYOND_PYTHON.values()
    ]

    names = [row.name for row in ENCODINGS if row.prior is not None and row.name != "binary"]
    found = decoded((table.get(name, name), b"") for name in names)
    missing = {name for name, text in zip(names, found, strict=True) if text}
    assert missing == {"ISO-8859-10", "ISO-8859-14", "HZ-GB-2312"}
