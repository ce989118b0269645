"""What the registry says about each encoding, in a form that the loops can read."""

from typing import Final

import cython

from hanenc_core.registry import ENCODINGS
from hanenc_core.scan.layout import (
    BINARY,
    ENCODING_COUNT,
    FIRST_SINGLE_BYTE,
    SEVEN_BIT_SCHEME,
    UTF16_SCHEME,
    UTF32_SCHEME,
)
from hanenc_core.scan.native import native

# Single-byte encodings are one family, since a short passage can't tell them apart; each other encoding is its own.
FAMILIES: Final = FIRST_SINGLE_BYTE + 1

scheme_of = cython.declare(cython.uchar[ENCODING_COUNT])
for _number, _encoding in enumerate(ENCODINGS):
    scheme_of[_number] = _encoding.scheme


@native
@cython.inline
def family_of(encoding: cython.int) -> cython.int:
    return min(encoding, FIRST_SINGLE_BYTE)


@native
@cython.inline
def is_wide(encoding: cython.int) -> cython.bint:
    return encoding >= 0 and (scheme_of[encoding] == UTF16_SCHEME or scheme_of[encoding] == UTF32_SCHEME)


@native
@cython.inline
def keeps_ascii(encoding: cython.int) -> cython.bint:
    """Whether a word of ASCII bytes is always that word in it."""
    return not is_wide(encoding) and scheme_of[encoding] != SEVEN_BIT_SCHEME and encoding != BINARY
