"""Every damaged passage of a document, for `repair`. A verdict lists only the first hundred.

The caller takes the log away as it grows, so a `Detector` stays small however long the document is.
"""

from collections.abc import Iterable

import cython
from cython.cimports.cpython.unicode import PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

from hanenc_core.results import Damage
from hanenc_core.scan.api import Detector, chosen
from hanenc_core.scan.bytes.decoding import Text
from hanenc_core.scan.bytes.schemes import family_of
from hanenc_core.scan.garbling.recoding import ENCODED, NO_CHANNEL, reader_of, restore, writer_of
from hanenc_core.scan.inspection import decoded
from hanenc_core.scan.layout import BINARY, ENCODING_COUNT, LOOKAHEAD, MIXED, TEXT, UNDECODABLE
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.reader import Reader
from hanenc_core.scan.spans import TAIL_IN_DOUBT, Finding, endless_list


def start_log(detector: Detector, causes: Iterable[int]) -> None:
    """Call it before the first chunk. `causes` are channels that are known to be at work."""
    reader: Reader = detector.reader
    reader.votes.log, reader.findings.log = endless_list(), endless_list()
    for channel in causes:
        reader.passages.damage.expect(checked_channel(channel))


def take_log(detector: Detector) -> bytes:
    """What has been found since the last call, for `damage_in` to read once the document has ended."""
    reader: Reader = detector.reader
    if reader.votes.log is None:
        raise ValueError("this Detector keeps no log")
    # The last stretch may still grow.
    return reader.votes.log.take(detector.verdict is None) + reader.findings.log.take(0)


def damage_in(detector: Detector, log: bytes, of_stretches: cython.bint) -> list[Damage]:
    """In order: the stretches in another encoding than the document's, or else the damage in its own."""
    reader: Reader = detector.reader
    family: cython.int = family_of(reader.final_encoding())
    items: cython.pointer[Finding] = cython.cast(cython.pointer[Finding], cython.cast(cython.p_char, log))
    found = []
    at: cython.Py_ssize_t
    for at in range(0 if family == BINARY else len(log) // cython.sizeof(Finding)):
        item: Finding = items[at]
        if of_stretches:
            counts: cython.bint = item.plausible and not item.plausible >> family & 1
            item.kind = UNDECODABLE if item.encoding == BINARY else MIXED
        elif item.channel == TAIL_IN_DOUBT:
            counts, item.channel = reader.findings.has_lost_tails(), NO_CHANNEL
        else:
            counts = not item.plausible and family_of(item.encoding) == family
        if counts and item.channel == NO_CHANNEL:
            found.append(Damage(item.start, item.end, item.kind, item.encoding))
        elif counts:
            channel: cython.int = item.channel
            found.append(
                Damage(item.start, item.end, item.kind, item.encoding, item.escape, channel, writer_of(channel))
            )
    found.sort()
    return found


def undo(passage: bytes, damage: Damage, model: Model | None) -> str:
    """The text of a passage that `damage_in` gave, with its misreading undone."""
    chars = cython.declare(cython.uint[TEXT])
    starts = cython.declare(cython.ushort[TEXT])
    restored = cython.declare(cython.uint[ENCODED])
    encoding: cython.int = damage.encoding
    if len(passage) >= TEXT - LOOKAHEAD or not 0 <= encoding < ENCODING_COUNT:
        raise ValueError("not a passage that damage_in gave")
    count: cython.int = decoded(chosen(model), encoding, passage, damage.escape, chars, starts)
    raw: cython.p_const_uchar = passage
    text: Text = Text(cython.address(chars[0]), count, raw, cython.address(starts[0]), encoding)
    count = restore(chosen(model), checked_channel(damage.channel), text, restored)
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, restored, count)


@cython.cfunc
def checked_channel(channel: cython.int) -> int:
    if max(writer_of(channel), reader_of(channel)) >= ENCODING_COUNT or not 1 <= channel >> 16 <= 2:
        raise ValueError("not a channel that damage_in gave")
    return channel
