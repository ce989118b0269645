"""The inner results that `repair`, `explain` and the model builder are built on."""

import cython
from cython.cimports.cpython.unicode import PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

from hanenc_core.results import ContentType, Verdict
from hanenc_core.scan.api import chosen, read_whole
from hanenc_core.scan.decoding import decode_run
from hanenc_core.scan.layout import BINARY, CANDIDATES, CUT, LANES, MARK, NEVER, PASSAGE, TEXT, UTF8
from hanenc_core.scan.ranking import HOPELESS, WORDS, Ranking
from hanenc_core.scan.reader import Reader
from hanenc_core.scan.recoding import Recoder
from hanenc_core.scan.scoring import frequency_cost, languageless_cost, text_cost
from hanenc_core.scan.spans import family_of
from hanenc_core.scan.tables import Model, slot_of


def find_damage(
    data: object, content_type: ContentType, model: Model | None
) -> tuple[Verdict, list[tuple[int, int, int, int, int]]]:
    """The verdict, with every damaged passage as `Findings.listed` gives them."""
    reader: Reader = read_whole(data, content_type, model, True)
    encoding: cython.int = reader.final_encoding()
    return reader.verdict(), [] if encoding == BINARY else reader.findings.listed(family_of(encoding))


def undo(passage: bytes, encoding: cython.int, misreading: cython.int, model: Model | None) -> str:
    """The text of one of `find_damage`'s passages, with its misreading undone."""
    text = cython.declare(cython.uint[TEXT])
    starts = cython.declare(cython.ushort[TEXT])
    restored = cython.declare(cython.uint[TEXT])
    if len(passage) >= TEXT:
        raise ValueError("not a passage that find_damage gave")
    recoder: Recoder = Recoder.__new__(Recoder)
    recoder.model, recoder.encoding = chosen(model), encoding
    mode: cython.uchar = 0
    size: cython.int = len(passage)
    count: cython.int = decode_run(recoder.model, encoding, passage, size, size, cython.address(mode), text, starts)
    count = recoder.restore(misreading, text, count, passage, starts, restored)
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, restored, count)


def rank(window: bytes, is_start: cython.bint, model: Model | None) -> dict[int, tuple[int, int, int, int | None]]:
    """Each encoding's cost on these bytes under the four tests. The last is None where it was dropped as hopeless."""
    ranking: Ranking = Ranking.__new__(Ranking)
    ranking.model = chosen(model)
    ranking.reset(is_start)
    ranking.weigh(window, min(len(window), PASSAGE), min(len(window), TEXT), HOPELESS)
    costs = {}
    encoding: cython.int
    for encoding in range(CANDIDATES):
        if ranking.tested[encoding]:
            tests: cython.p_sint = ranking.cheap_tests + encoding * WORDS
            total: cython.int = ranking.totals[encoding]
            costs[encoding] = (tests[0], tests[1], tests[2], total if total < NEVER else None)
    return costs


def string_costs(model: Model, encoding: cython.int, strings: bytes, size: cython.int) -> bytearray:
    """For the builder: three 32-bit numbers for each string of `size` bytes.

    They are its cost in mid-text, the bytes cut off at its end, and a fingerprint of its text.
    """
    if not 0 < size <= PASSAGE:
        raise ValueError("not the size of a string")
    text = cython.declare(cython.uint[TEXT])
    starts = cython.declare(cython.ushort[TEXT])
    handicaps = cython.declare(cython.sint[LANES])
    at: cython.int
    for at in range(LANES):
        handicaps[at] = model.affinity[encoding * LANES + at]
    found = bytearray(len(strings) // size * 12)
    out: cython.p_uint = cython.cast(cython.p_uint, cython.cast(cython.p_char, found))
    number: cython.Py_ssize_t
    for number in range(len(strings) // size):
        string: cython.p_const_uchar = cython.cast(cython.p_const_uchar, strings) + number * size
        mode: cython.uchar = 0
        count: cython.int = decode_run(model, encoding, string, size, size, cython.address(mode), text, starts)
        count -= count > 0 and text[count - 1] == CUT
        cost: cython.int = text_cost(model, text, count, handicaps) if count else 0
        if encoding == UTF8:
            cost = min(cost, languageless_cost(model, text, count))
        if count and model.script[slot_of(text[0])] < MARK:  # it need not start a word
            cost -= max(text_cost(model, text, 1, cython.NULL) - frequency_cost(model, text, 1), 0)
        fingerprint: cython.uint = 0
        for at in range(count):
            fingerprint = fingerprint * 1000003 + text[at]
        out[0], out[1], out[2] = cost, size - starts[count], fingerprint
        out += 3
    return found
