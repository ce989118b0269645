"""glibc keeps freed blocks for later, though a huge record or a decompressor's large window can't use them."""

import ctypes
import time

_trim = getattr(ctypes.pythonapi, "malloc_trim", lambda pad: None)
_LARGE = 4 << 20
_INTERVAL = 0.02  # a trim takes a millisecond or two
_trimmed_at = 0.0


def make_room_for(size: int) -> None:
    """Give free memory back to the system, if something holds so many bytes in one piece."""
    global _trimmed_at
    if size > _LARGE and time.monotonic() > _trimmed_at + _INTERVAL:
        _trim(ctypes.c_size_t(0))
        _trimmed_at = time.monotonic()
