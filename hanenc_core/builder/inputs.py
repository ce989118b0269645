"""Fetches the stock model's pinned inputs, and reads text and word lists out of them."""

import importlib.metadata
import math
import re
import subprocess
import urllib.request
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec
import turbohtml

from hanenc_core.builder.packages import InputError, catalogues, language_of, pinned, wheel
from hanenc_core.model.file import Source

_LISTS = msgspec.json.decode(Path(__file__).with_name("sources.json").read_bytes(), type=dict[str, list[Source]])
SOURCES = tuple(source for sources in _LISTS.values() for source in sources)

_NOT_TEXT = re.compile(r"%\(\w+\)\w|%\w|\$?\{+[^{}]*\}+|\x1b\[[\d;]*m")  # placeholders and colour codes
_BINARY_FILES = (".png", ".woff2", ".ttf", ".xlsx", ".ico")


class _Tokenizer(msgspec.Struct):
    class Model(msgspec.Struct):
        vocab: list[tuple[str, float]]

    model: Model


class Inputs:
    def __init__(self, cache: Path) -> None:
        for source in _LISTS["installed"]:
            if (installed := importlib.metadata.version(source.name)) != source.version:
                raise InputError(f"{source.name} {source.version} is needed, and {installed} is installed")
        self._wheels = {source.name: wheel(source, cache) for source in _LISTS["wheels"]}
        (tokenizer,) = _LISTS["tokenizers"]
        self._tokenizer = pinned(tokenizer, cache, partial(_download_tokenizer, tokenizer))
        self._root = cache / "debian"
        for source in _LISTS["debian"]:
            package = pinned(source, cache, partial(_download_from_debian, source))
            if not (self._root / "usr/share/doc" / source.name).exists():
                subprocess.run(["dpkg-deb", "--extract", package, self._root], check=True)

    def messages(self, package: str) -> dict[str, list[str]]:
        """By language."""
        return {
            language: [line for text in texts if (line := _NOT_TEXT.sub("", text).strip())]
            for language, texts in catalogues(self._wheels[package]).items()
        }

    def handbook(self) -> dict[str, list[str]]:
        """By language, without the paragraphs that were left in English."""
        found = {}
        for folder in sorted((self._root / "usr/share/doc/debian-handbook/html").iterdir()):
            pages = (turbohtml.parse(path.read_text("utf-8")) for path in sorted(folder.glob("*.html")))
            texts = (element.text for page in pages for element in page.select("p, h1, h2, h3, div.para"))
            found[language_of(folder.name)] = dict.fromkeys(re.sub("[ \t\n]+", " ", text).strip() for text in texts)
        english = {_first_words(text) for text in found["en"]} - {""}
        return {
            language: [text for text in texts if text and (language == "en" or _first_words(text) not in english)]
            for language, texts in found.items()
        }

    def fortunes(self) -> Iterator[str]:
        for name in ("chinese", "tang300", "song100"):
            text = (self._root / "usr/share/games/fortunes" / name).read_text("utf-8")
            yield from (line.strip() for line in _NOT_TEXT.sub("", text).splitlines() if not line.isascii())

    def rime_words(self, name: str) -> dict[str, float]:
        lines = (self._root / "usr/share/rime-data" / name).read_text("utf-8").splitlines()
        return {word: int(count) + 1 for word, count in (line.split("\t") for line in lines)}

    def estonian_words(self) -> list[str]:
        lines = (self._root / "usr/share/hunspell/et_EE.dic").read_text("iso8859-15").splitlines()
        return [line.partition("/")[0] for line in lines[1:]]

    def web_pieces(self) -> dict[str, float]:
        """Pieces of words from a crawl in a hundred languages, in NFKC, with their frequencies."""
        pieces = msgspec.json.decode(self._tokenizer.read_bytes(), type=_Tokenizer).model.vocab
        return {piece.replace("▁", " "): math.exp(score) for piece, score in pieces if score}

    def markup(self, package: str) -> Iterator[str]:
        for data in self._files(package, (".html", ".xml", ".svg", ".json", ".css", ".js")):
            yield from (line.strip() for line in data[:4000].decode("ascii", "ignore").splitlines())

    def binary_files(self, package: str) -> Iterator[bytes]:
        return (data[:4000] for data in self._files(package, _BINARY_FILES))

    def _files(self, package: str, suffixes: tuple[str, ...]) -> Iterator[bytes]:
        files = self._wheels[package]
        return (files.read(name) for name in sorted(files.namelist()) if name.endswith(suffixes))


def _first_words(text: str) -> str:
    """Those in ASCII letters, by which a paragraph is known to be untranslated."""
    return " ".join(re.findall("[A-Za-z]+", text)[:8])


def _download_from_debian(source: Source, folder: Path) -> None:
    subprocess.run(["apt-get", "download", f"{source.name}={source.version}"], cwd=folder, check=True)


def _download_tokenizer(source: Source, folder: Path) -> None:
    address = f"https://huggingface.co/{source.name}/resolve/{source.version}/tokenizer.json"
    urllib.request.urlretrieve(address, folder / "tokenizer.json")
