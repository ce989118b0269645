"""What setup.py spells out in Cython's own terms. Type checkers see them do nothing."""


def native[Decorated](function: Decorated) -> Decorated:
    """A C function that runs without the GIL and never raises."""
    return function


def native_class[Decorated](cls: Decorated) -> Decorated:
    """A final extension type, whose annotated attributes are C fields that start as zero."""
    return cls


def prefetch(address: object) -> None:
    """Asks the processor to bring that memory into its cache, and goes on meanwhile."""


def trailing_zeros(word: int) -> int:
    """How many of its lowest bits are clear. It must not be zero."""
    return (word & -word).bit_length() - 1
