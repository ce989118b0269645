"""Counts the exclusive and high-probability strings that a document shows, at every alignment."""

from typing import Any

import cython

from hanenc_core.scan.hand_set import BYTES_PER_SIGHTING, CONVINCING, LEAST_SIGHTINGS
from hanenc_core.scan.layout import BY_EXCLUSIVE, BY_HIGH_PROBABILITY, FIRST_SINGLE_BYTE, NO_ENCODING, STRING_SIZE
from hanenc_core.scan.model.tables import Model, encoding_in
from hanenc_core.scan.native import native

Decision: Any = cython.struct(encoding=cython.int, stage=cython.int, lead=cython.int)
Sightings: Any = cython.struct(
    seen=cython.ulonglong,  # a bit for each string's hash, as a repeat is no new evidence
    exclusive_end=cython.Py_ssize_t,
    exclusive_leads=cython.short[FIRST_SINGLE_BYTE],
    pairs=cython.uchar[FIRST_SINGLE_BYTE],
    pair_leads=cython.short[FIRST_SINGLE_BYTE],
    all_pair_leads=cython.int,
)


@native
@cython.inline
def is_first_sighting(sightings: cython.pointer[Sightings], string: cython.uint) -> cython.bint:
    bit: cython.ulonglong = cython.cast(cython.ulonglong, 1) << (cython.cast(cython.uint, string * 0x61C88647) >> 26)
    is_first: cython.bint = sightings.seen & bit == 0
    sightings.seen |= bit
    return is_first


@native
@cython.inline
def sight_exclusive(
    model: Model, sightings: cython.pointer[Sightings], recent: cython.uint, read: cython.Py_ssize_t
) -> Decision:
    """The encoding whose exclusive string ends here, with the lead that all of its strings have given it."""
    value: cython.uint = model.exclusive.get(recent) if recent >> 31 else 0
    if not value or read < sightings.exclusive_end + STRING_SIZE or not is_first_sighting(sightings, recent):
        return Decision(NO_ENCODING, BY_EXCLUSIVE, 0)
    sightings.exclusive_end = read
    sightings.exclusive_leads[encoding_in(value)] += value >> 8 & 0xFF
    return Decision(encoding_in(value), BY_EXCLUSIVE, sightings.exclusive_leads[encoding_in(value)])


@native
@cython.inline
def sight_high_probability(
    model: Model, sightings: cython.pointer[Sightings], recent: cython.uint, read: cython.Py_ssize_t
) -> Decision:
    """The encoding whose pairs of bytes have now reached their count. Its rivals' pairs take from its lead."""
    value: cython.uint = model.high_probability.get(recent & 0xFFFF) if recent & 0x8000 else 0
    if not value or not is_first_sighting(sightings, recent & 0xFFFF):
        return Decision(NO_ENCODING, BY_HIGH_PROBABILITY, 0)
    encoding: cython.int = encoding_in(value)
    sightings.pairs[encoding] += 1
    sightings.pair_leads[encoding] += value >> 8 & 0xFF
    sightings.all_pair_leads += value >> 8 & 0xFF
    lead: cython.int = 2 * sightings.pair_leads[encoding] - sightings.all_pair_leads
    is_due: cython.bint = sightings.pairs[encoding] >= max(LEAST_SIGHTINGS, read // BYTES_PER_SIGHTING)
    return Decision(encoding if is_due and lead >= 2 * CONVINCING else NO_ENCODING, BY_HIGH_PROBABILITY, lead)
