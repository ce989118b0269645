"""Work that pauses often, so that its caller can do something else in between."""

from collections.abc import Generator

type Steps[T] = Generator[int, None, T]
"""At each pause it gives the bytes of memory that it holds, or that its next step needs."""

STEP = 16 << 10
"""The most bytes that the detector gets at once."""
