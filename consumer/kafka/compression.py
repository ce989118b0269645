"""Undoes Kafka's own compression of a batch, a piece at a time. A megabyte of it may hold gigabytes."""

import sys
from collections.abc import Iterator

import cramjam
import lz4.frame

from consumer.documents.codings import PIECE
from consumer.documents.decompress import Decompressor

_NONE, _GZIP, _SNAPPY, _LZ4, _ZSTD = range(5)
_JAVA_SNAPPY = b"\x82SNAPPY\0"  # then two version numbers, and blocks that each start with their length
_SNAPPY_MAX_RATIO = 22  # its densest code takes 3 bytes for 64


class CorruptBatch(Exception):
    """A batch has the right checksum, but can't be taken apart."""


class Unpacker:
    def __init__(self, codec: int, body: memoryview) -> None:
        self.compressed = codec != _NONE
        self._block_bytes = 0
        self._decompressor = Decompressor("gzip" if codec in (_GZIP, _ZSTD) else None, sys.maxsize)
        self.pieces: Iterator[bytes | memoryview]
        if codec == _NONE:
            self.pieces = iter([body])
        elif codec == _SNAPPY:
            self._block_bytes = max(map(_snappy_size, _snappy_blocks(body)), default=0)
            self.pieces = map(_from_snappy, _snappy_blocks(body))
        elif codec == _LZ4:
            # The frame's sixth byte states the size of its blocks, and the library holds one packed and one unpacked.
            self._block_bytes = 2 << (8 + 2 * (int.from_bytes(body[5:6]) >> 4 & 7))
            self.pieces = _from_lz4(body)
        elif codec in (_GZIP, _ZSTD):
            self.pieces = self._decompressor.feed(bytes(body), last=True)  # which knows both by their signatures
        else:
            raise CorruptBatch

    @property
    def memory(self) -> int:
        """The bytes that it holds, or that the next piece needs."""
        return PIECE + self._block_bytes + self._decompressor.memory if self.compressed else 0


def _snappy_blocks(body: memoryview) -> Iterator[memoryview]:
    if body[: len(_JAVA_SNAPPY)] != _JAVA_SNAPPY:
        yield body
        return
    rest = body[len(_JAVA_SNAPPY) + 8 :]
    while rest:
        end = 4 + int.from_bytes(rest[:4])
        yield rest[4:end]
        rest = rest[end:]


def _snappy_size(block: memoryview) -> int:
    try:
        size = cramjam.snappy.decompress_raw_len(block)
    except cramjam.DecompressionError:
        raise CorruptBatch from None
    if size > _SNAPPY_MAX_RATIO * len(block):
        raise CorruptBatch
    return size


def _from_snappy(block: memoryview) -> memoryview:
    try:
        return memoryview(cramjam.snappy.decompress_raw(block))
    except cramjam.DecompressionError:
        raise CorruptBatch from None


def _from_lz4(body: memoryview) -> Iterator[bytes]:
    context, ended = lz4.frame.create_decompression_context(), False
    while not ended:
        try:
            piece, used, ended = lz4.frame.decompress_chunk(context, body, max_length=PIECE)
        except RuntimeError:
            raise CorruptBatch from None
        if not (piece or used):
            return
        body = body[used:]
        yield piece
