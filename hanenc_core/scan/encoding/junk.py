"""Tells at a glance whether bytes are text in no encoding, for a fraction of what ranking them costs."""

import cython

from hanenc_core.scan.bytes.decoding import decode_run
from hanenc_core.scan.bytes.schemes import scheme_of
from hanenc_core.scan.encoding.cheap_tests import ByteCounts, Scores, count_bytes, test_bytes, test_text
from hanenc_core.scan.hand_set import GLANCE, JUNK_BYTE
from hanenc_core.scan.layout import BY_FREQUENCY, DOUBLE_BYTE_SCHEME, ENCODING_COUNT, FIRST_SINGLE_BYTE, NEVER, UTF8
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native


@native
def is_junk(model: Model, data: cython.p_const_uchar, size: cython.int) -> cython.bint:
    """By the frequencies of its first characters. A few characters say too little."""
    text = cython.declare(cython.uint[GLANCE + 1])
    starts = cython.declare(cython.ushort[GLANCE + 1])
    counted = cython.declare(ByteCounts)
    scores = cython.declare(Scores)
    if size < GLANCE // 4:
        return False
    stop: cython.int = min(size, GLANCE)
    count_bytes(model, data, stop, cython.address(counted))
    encoding: cython.int
    for encoding in range(ENCODING_COUNT):
        if model.prior[encoding] == NEVER:
            continue
        if encoding >= FIRST_SINGLE_BYTE:
            scores = test_bytes(model, encoding, cython.address(counted))
        elif encoding == UTF8 or scheme_of[encoding] == DOUBLE_BYTE_SCHEME:
            count: cython.int = decode_run(model, encoding, data, stop, size, cython.NULL, text, starts)
            scores = test_text(model, text, starts, count)
        else:
            continue
        if scores.costs[BY_FREQUENCY] < stop * JUNK_BYTE:
            return False
    return True
