"""The model file's format: a magic tag, a format version, a checksum, and MessagePack. It holds data, never code."""

import hashlib
import struct
import zlib
from pathlib import Path
from typing import Self

import msgspec

from hanenc_core.model import format1

STOCK = Path(__file__).with_name("stock.hanenc")
MAGIC = b"hanenc model\n"
FORMAT_VERSION = 2
LARGEST = 256 << 20  # bytes, packed or unpacked; the stock model unpacks to a thirtieth of this

_HEADER = struct.Struct(f"<{len(MAGIC)}sH32s")


class ModelError(ValueError):
    """A model file is missing, damaged, or of a newer format."""


class Source(msgspec.Struct, frozen=True):
    """One input that the tables were learned from."""

    name: str
    version: str
    licence: str
    credit: str
    sha256: str = ""


class ModelFile(msgspec.Struct, frozen=True):
    id: str
    """Identifies the tables, whichever way they were compressed."""
    sources: tuple[Source, ...]
    tables: bytes
    """What detection reads."""
    statistics: bytes
    """What the CJK tables were derived from, kept so that they can be adapted."""

    @classmethod
    def of(cls, sources: tuple[Source, ...], tables: dict[str, bytes], statistics: dict[str, bytes]) -> Self:
        packed = [msgspec.msgpack.encode(section, order="sorted") for section in (tables, statistics)]
        return cls(hashlib.sha256(packed[0]).hexdigest()[:8], sources, *(zlib.compress(part, 9) for part in packed))

    def to_bytes(self) -> bytes:
        body = msgspec.msgpack.encode(self)
        return _HEADER.pack(MAGIC, FORMAT_VERSION, hashlib.sha256(body).digest()) + body

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                header = file.read(_HEADER.size)
                if len(header) < _HEADER.size or not header.startswith(MAGIC):
                    raise ModelError(f"{path} is not a hanenc model file")
                _, version, checksum = _HEADER.unpack(header)
                if version > FORMAT_VERSION:
                    raise ModelError(f"{path} has model format {version}, newer than {FORMAT_VERSION}: upgrade hanenc")
                body = file.read(LARGEST)
        except OSError as error:
            raise ModelError(f"can't read the model file {path}: {error.strerror}") from None
        if hashlib.sha256(body).digest() != checksum:
            raise ModelError(f"{path} is damaged: its checksum does not match")
        try:
            found = msgspec.msgpack.decode(body, type=cls)
            return found._upgraded() if version == 1 else found
        except (msgspec.DecodeError, KeyError, ValueError, struct.error) as error:
            raise ModelError(f"{path} is damaged: {error}") from None

    def _upgraded(self) -> Self:
        """It keeps its id."""
        stock = self.read(STOCK)
        tables = format1.upgraded_tables(self.unpack(self.tables), stock.unpack(stock.tables))
        statistics = format1.upgraded_statistics(self.unpack(self.statistics), stock.unpack(stock.statistics))
        packed = (zlib.compress(msgspec.msgpack.encode(section), 0) for section in (tables, statistics))
        return type(self)(self.id, self.sources, *packed)

    def unpack(self, section: bytes) -> dict[str, bytes]:
        try:
            return msgspec.msgpack.decode(zlib.decompressobj().decompress(section, LARGEST), type=dict[str, bytes])
        except (zlib.error, msgspec.DecodeError) as error:
            raise ModelError(f"model {self.id} is damaged: {error}") from None
