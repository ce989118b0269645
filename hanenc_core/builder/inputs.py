"""Fetches the stock model's pinned inputs, and reads text and word lists out of them."""

import gettext
import hashlib
import importlib.metadata
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import msgspec
import turbohtml

from hanenc_core.model.file import Source

SOURCES = msgspec.json.decode(Path(__file__).with_name("sources.json").read_bytes(), type=tuple[Source, ...])
_ACCELERATOR = re.compile(r"\([~_].\)|[~_]|%[A-Z]+|\$\(?\w+\)?|\x1b\[[\d;]*m")


class InputError(RuntimeError):
    """An input is not the pinned one."""


class Inputs:
    """Debian packages have a checksum in sources.json; the others are Python packages."""

    def __init__(self, cache: Path) -> None:
        self.root = cache / "files"
        cache.mkdir(parents=True, exist_ok=True)
        for source in SOURCES:
            if source.sha256:
                self._unpack(source, cache)
            elif (installed := importlib.metadata.version(source.name)) != source.version:
                raise InputError(f"{source.name} {source.version} is needed, and {installed} is installed")

    def _unpack(self, source: Source, cache: Path) -> None:
        pattern = f"{source.name}_*.deb"
        if not any(cache.glob(pattern)):
            subprocess.run(["apt-get", "download", f"{source.name}={source.version}"], cwd=cache, check=True)
        package = next(cache.glob(pattern))
        if hashlib.sha256(package.read_bytes()).hexdigest() != source.sha256:
            raise InputError(f"{package} is not the pinned {source.name} {source.version}")
        if not (self.root / "usr/share/doc" / source.name).exists():
            subprocess.run(["dpkg-deb", "--extract", package, self.root], check=True)

    def help_pages(self, language: str) -> Iterator[str]:
        return self._html(f"usr/share/libreoffice/help/{language}")

    def handbook(self, language: str) -> Iterator[str]:
        return self._html(f"usr/share/doc/debian-handbook/html/{language}")

    def handbook_source(self) -> bytes:
        folder = self.root / "usr/share/doc/debian-handbook/html/en-US"
        return b"".join(path.read_bytes() for path in sorted(folder.glob("*.html")))

    def _html(self, folder: str) -> Iterator[str]:
        for path in sorted((self.root / folder).rglob("*.html")):
            for element in turbohtml.parse(path.read_text("utf-8")).select("p, h1, h2, h3, div.para"):
                yield " ".join(element.text.split())

    def messages(self, language: str) -> Iterator[str]:
        for path in sorted((self.root / "usr/lib/libreoffice/program/resource" / language).rglob("*.mo")):
            with path.open("rb") as file:
                catalogue: dict[object, str] = vars(gettext.GNUTranslations(file))["_catalog"]
            yield from (_ACCELERATOR.sub("", text) for key, text in catalogue.items() if key)

    def fortunes(self) -> Iterator[str]:
        for name in ("chinese", "tang300", "song100"):
            text = (self.root / "usr/share/games/fortunes" / name).read_text("utf-8")
            yield from (line.strip() for line in _ACCELERATOR.sub("", text).splitlines())

    def rime_words(self, name: str) -> dict[str, float]:
        rows = (line.split("\t") for line in (self.root / "usr/share/rime-data" / name).read_text("utf-8").splitlines())
        return {word: int(count) + 1 for word, count in rows}
