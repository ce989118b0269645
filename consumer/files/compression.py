"""Compressed files, told by their first bytes, as files that give or take the plain bytes."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from compression import zstd
from typing import IO, Any

from consumer.documents.codings import PIECE

ERRORS = (zlib.error, gzip.BadGzipFile, lzma.LZMAError, zstd.ZstdError)
SUFFIXES = {".gz": "gzip", ".zst": "zstd", ".xz": "xz", ".bz2": "bzip2"}

_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))"
)
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"  # a .warc.zst may open with its dictionary in this skippable frame
_MAX_DICTIONARY = 16 << 20  # the format asks readers to take 8 MiB
_LONGEST_WINDOW = 31  # bits, as `zstd --long=31` writes


def compression_of(head: bytes) -> str | None:
    found = _MAGIC.match(head)
    return found and found.lastgroup


def without_compression_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and dot + suffix.lower() in SUFFIXES else name


def decompressed(file: io.BufferedReader, compression: str) -> io.BufferedIOBase:
    if compression == "zstd":
        options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: _LONGEST_WINDOW}
        return zstd.ZstdFile(file, zstd_dict=_take_dictionary(file), options=options)
    return _opened(file, compression, "rb")


def compressing(file: IO[bytes], compression: str) -> Any:
    """A file to write to. Closing it leaves `file` open."""
    return _opened(file, compression, "wb")


def _opened(file: Any, compression: str, mode: str) -> io.BufferedIOBase:
    if compression == "gzip":
        return gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0)  # the level of the gzip command
    kinds: dict[str, Any] = {"zstd": zstd.ZstdFile, "xz": lzma.LZMAFile, "bzip2": bz2.BZ2File}
    opened: io.BufferedIOBase = kinds[compression](file, mode)
    return opened


def _take_dictionary(file: io.BufferedReader) -> zstd.ZstdDict | None:
    if not file.peek(PIECE).startswith(_DICTIONARY_FRAME):
        return None
    size = int.from_bytes(file.read(8)[4:], "little")
    dictionary = file.read(min(size, _MAX_DICTIONARY + 1))
    if compression_of(dictionary) == "zstd":
        dictionary = zstd.ZstdDecompressor().decompress(dictionary, _MAX_DICTIONARY + 1)
    if max(size, len(dictionary)) > _MAX_DICTIONARY:
        raise OSError(f"its Zstandard dictionary passes {_MAX_DICTIONARY} bytes")
    try:
        return zstd.ZstdDict(dictionary)
    except ValueError:
        raise OSError("its Zstandard dictionary is damaged") from None
