"""Each stage's own results, for decoding, `explain`, the model builder and the tests."""

from typing import Any

import cython
from cython.cimports.libc.string import memset

from hanenc_core.results import ContentType, Url
from hanenc_core.scan.api import chosen, new_cascade, new_reader, read_whole, run_cascade
from hanenc_core.scan.bytes.characters import NO_CHAR, is_surrogate, next_char
from hanenc_core.scan.bytes.decoding import decode_run
from hanenc_core.scan.bytes.repeats import drop_repeats
from hanenc_core.scan.encoding.cheap_tests import Scores, fingerprint_of
from hanenc_core.scan.encoding.evidence import Evidence, WordMemory, sift
from hanenc_core.scan.encoding.ranking import Ranking
from hanenc_core.scan.encoding.strings import Decision
from hanenc_core.scan.hand_set import HOPELESS
from hanenc_core.scan.layout import (
    BINARY,
    CHEAP_TESTS,
    CUT,
    ENCODING_COUNT,
    LANES,
    LOOKAHEAD,
    PASSAGE,
    SURROGATE,
    TEXT,
    UNKNOWN,
    UTF8,
)
from hanenc_core.scan.model.scoring import add_costs, least_cost, start_lanes
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.reader import Reader
from hanenc_core.scan.summary import final_decision
from hanenc_core.scan.syntax.escapes import unescape
from hanenc_core.scan.syntax.hints import domain_of


@cython.cfunc
def decoded(
    model: Model, encoding: cython.int, data: bytes, escape: cython.uchar, chars: cython.p_uint, starts: cython.p_ushort
) -> cython.int:
    """Of the first PASSAGE bytes and the character that they end in."""
    mode: cython.uchar = 0
    stop: cython.int = min(len(data), TEXT - 1 - LOOKAHEAD)
    count: cython.int = decode_run(
        model, encoding, data, stop, min(len(data), TEXT), cython.address(mode), chars, starts
    )
    return unescape(model, escape, data, chars, starts, count) if escape else count


def characters(data: bytes, encoding: cython.int, escape: cython.uchar = 0) -> list[tuple[int, int]]:
    """Each character of a passage, with the place where it starts. `escape` is the byte that starts escapes."""
    chars = cython.declare(cython.uint[TEXT])
    starts = cython.declare(cython.ushort[TEXT])
    return [(chars[at], starts[at]) for at in range(decoded(chosen(None), encoding, data, escape, chars, starts))]


def whole_characters(data: bytes, encoding: cython.int) -> int:
    """How many of the bytes are left without a last character that is cut short."""
    model: Model = chosen(None)
    raw: cython.p_const_uchar = data
    size: cython.Py_ssize_t = len(data)
    at: cython.Py_ssize_t = size
    while at and raw[at - 1] >= ord("0"):  # a lower byte is always a character by itself
        at -= 1
    mode: cython.uchar = 0
    while at < size:
        taken: cython.uint = next_char(model, encoding, raw + at, min(size - at, LOOKAHEAD), cython.address(mode))
        if taken & NO_CHAR == CUT:
            break
        at += taken >> 24
    return at


def slots_in(text: str) -> bytearray:
    """Each character's slot in the model's tables, as a 32-bit number."""
    found = bytearray(text.encode("utf-32-le", "surrogatepass"))
    slots: cython.p_uint = cython.cast(cython.p_uint, cython.cast(cython.p_char, found))
    at: cython.Py_ssize_t
    for at in range(len(text)):
        slots[at] = SURROGATE if is_surrogate(slots[at]) else slot_of(slots[at])
    return found


def syntax_of(data: bytes, content_type: ContentType = None) -> tuple[int, int, int]:
    """The syntax that a document ends in, the bytes of its visible text, and the ASCII letters there."""
    reader: Reader = read_whole(new_reader(None), data, content_type, None, False)
    return reader.page.markup.syntax(), reader.page.visible_bytes, reader.page.letters


def without_repeats(data: bytes) -> bytes:
    copy = bytearray(data[:PASSAGE])
    return bytes(copy[: drop_repeats(cython.cast(cython.p_uchar, cython.cast(cython.p_char, copy)), len(copy))])


def evidence_in(window: bytes) -> tuple[bytes, bytes]:
    """The words that tell encodings apart, and the ASCII words that hint at their language."""
    memory = cython.declare(WordMemory)
    found = cython.declare(Evidence)
    memset(cython.address(memory), 0, cython.sizeof(WordMemory))
    size: cython.int = min(len(window), PASSAGE)
    sift(cython.address(memory), window, size, size, cython.address(found))
    words = bytes([found.words[at] for at in range(found.stop)])
    return words, bytes([found.near[at] for at in range(found.near_count)])


def lane_costs(text: str, model: Model | None = None) -> list[int]:
    """What a passage costs in each lane, without the lanes' priors."""
    chars = cython.declare(cython.uint[TEXT])
    starts = cython.declare(cython.ushort[TEXT])
    lanes = cython.declare(cython.sint[LANES])
    memset(lanes, 0, cython.sizeof(lanes))
    count: cython.int = decoded(chosen(model), UTF8, text.encode("utf-8", "surrogatepass"), 0, chars, starts)
    add_costs(chosen(model), ord(" "), chars, count, lanes)
    return [lanes[lane] for lane in range(LANES)]


def rank(window: bytes, is_start: cython.bint, url: Url, model: Model | None) -> dict[int, tuple[Any, ...]]:
    """Each encoding's cost on these bytes under the four tests. The last is None where it was dropped as hopeless."""
    scores = cython.declare(Scores[ENCODING_COUNT])
    ranking: Ranking = Ranking.__new__(Ranking)
    ranking.begin(chosen(model))
    ranking.domain = domain_of(chosen(model), url)
    ranking.reset(is_start)
    window = without_repeats(window)
    ranking.weigh(window, len(window), len(window), HOPELESS, scores)
    costs = {}
    encoding: cython.int
    for encoding in range(ENCODING_COUNT):
        if scores[encoding].count >= 0 and encoding != BINARY:
            cheap = [scores[encoding].costs[test] for test in range(CHEAP_TESTS)]
            costs[encoding] = (*cheap, ranking.totals[encoding] if ranking.is_alive(encoding) else None)
    return costs


def decide(
    data: bytes, content_type: ContentType, url: Url, model: Model, reads_all: cython.bint
) -> tuple[int, int, int]:
    """The encoding, the stage and the lead behind `detect`'s answer, or with `reads_all` behind `analyze`'s."""
    decision: Decision
    if reads_all:
        decision = final_decision(read_whole(new_reader(model), data, content_type, url, False))
    else:
        decision = run_cascade(new_cascade(model), data, content_type, url).decision
    return decision.encoding, decision.stage, decision.lead


def string_costs(model: Model, encoding: cython.int, strings: bytes, size: cython.int) -> bytearray:
    """Three 32-bit numbers for each string of `size` bytes.

    They are its cost in mid-text, the bytes cut off at its end, and a fingerprint of its text.
    """
    if not 0 < size <= PASSAGE:
        raise ValueError("not the size of a string")
    text = cython.declare(cython.uint[TEXT])
    starts = cython.declare(cython.ushort[TEXT])
    lanes = cython.declare(cython.sint[LANES])
    found = bytearray(len(strings) // size * 12)
    out: cython.p_uint = cython.cast(cython.p_uint, cython.cast(cython.p_char, found))
    number: cython.Py_ssize_t
    at: cython.int
    for number in range(len(strings) // size):
        string: cython.p_const_uchar = cython.cast(cython.p_const_uchar, strings) + number * size
        mode: cython.uchar = 0
        count: cython.int = decode_run(model, encoding, string, size, size, cython.address(mode), text, starts)
        count -= count > 0 and text[count - 1] == CUT
        start_lanes(model, encoding, lanes)
        add_costs(model, UNKNOWN, text, count, lanes)
        out[0], out[1], out[2] = least_cost(lanes), size - starts[count], 0
        for at in range(count):
            out[2] += fingerprint_of(text[at])
        out += 3
    return found
