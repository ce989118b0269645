"""Fetches pinned files from registries, and reads the translation catalogues in wheels."""

import gettext
import hashlib
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from zipfile import ZipFile

from hanenc_core.model.file import Source

_CATALOGUE = re.compile(r"(?:.*/)?([^/]+)/LC_MESSAGES/[^/]+\.mo")
_LOCALES = {
    **dict.fromkeys(("zh_Hans", "zh_CN", "zh"), "zh-Hans"),
    **dict.fromkeys(("zh_Hant", "zh_TW", "zh_HK"), "zh-Hant"),
    **dict.fromkeys(("hr", "bs", "sr_Latn", "sr@latin", "sr@Latn"), "sh"),
    "no": "nb",
}


class InputError(RuntimeError):
    """An input is not the pinned one."""


def pinned(source: Source, folder: Path, download: Callable[[Path], object]) -> Path:
    """The source's one file, which `download` puts into the folder that it is given unless it is there already."""
    folder = folder / re.sub(r"[^\w.+-]", "_", f"{source.name}-{source.version}")
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        download(folder)
    file = next(folder.iterdir())
    if hashlib.sha256(file.read_bytes()).hexdigest() != source.sha256:
        raise InputError(f"{file} is not the pinned {source.name} {source.version}: delete it and try again")
    return file


def wheel(source: Source, cache: Path) -> ZipFile:
    """A wheel from PyPI. It is only read, never installed."""
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
    command = [*pip, "--ignore-requires-python", f"{source.name}=={source.version}", "--dest"]
    return ZipFile(pinned(source, cache, lambda folder: subprocess.run([*command, str(folder)], check=True)))


def catalogues(package: ZipFile) -> dict[str, list[str]]:
    """Each language's distinct messages, in a fixed order. The originals stand under `en`."""
    messages: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name in sorted(package.namelist()):
        if path := _CATALOGUE.fullmatch(name):
            with package.open(name) as file:
                for original, translation in translations(gettext.GNUTranslations(file)):
                    messages["en"][original] = None
                    if translation != original:
                        messages[language_of(path[1])][translation] = None
    return {language: list(texts) for language, texts in sorted(messages.items())}


def translations(catalogue: gettext.GNUTranslations) -> Iterator[tuple[str, str]]:
    for key, translation in vars(catalogue)["_catalog"].items():
        original = key if isinstance(key, str) else key[0]  # plural forms have a number too
        if original:
            yield original.rpartition("\x04")[2], translation


def language_of(locale: str) -> str:
    parts = re.split("[_.-]", locale)
    return _LOCALES.get("_".join(parts[:2])) or _LOCALES.get(parts[0], parts[0])
