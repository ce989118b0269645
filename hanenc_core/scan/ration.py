"""Rations the slow work on one document, so that junk takes no more than a few dozen times as long as text.

Each kind of work gets some effort free, and more with each byte that has been read.
"""

from typing import Any

import cython

from hanenc_core.scan.hand_set import (
    BYTES_PER_JUNK,
    BYTES_PER_SEARCH_EFFORT,
    EFFORT_PER_BYTE,
    FREE_EFFORT,
    FREE_JUNK,
)
from hanenc_core.scan.native import native

# The effort that naming has spent.
Ration: Any = cython.struct(
    trials=cython.Py_ssize_t,  # all of it
    searches=cython.Py_ssize_t,  # the part of that which tried every channel
)


@native
@cython.inline
def may_try(spent: Ration, offset: cython.Py_ssize_t) -> cython.bint:
    """Whether known causes may be followed. Only input that is made to be slow comes near this limit."""
    return spent.trials - spent.searches <= FREE_EFFORT + offset * EFFORT_PER_BYTE


@native
@cython.inline
def may_search(spent: Ration, offset: cython.Py_ssize_t) -> cython.bint:
    return spent.searches < FREE_EFFORT + offset // BYTES_PER_SEARCH_EFFORT


@native
@cython.inline
def may_weigh_junk(junk_bytes: cython.Py_ssize_t, offset: cython.Py_ssize_t) -> cython.bint:
    return junk_bytes < FREE_JUNK + offset // BYTES_PER_JUNK
