"""Bounds the memory of partitions that are all in the middle of a batch, by making some wait.

Light and heavy work have a share each, so that a huge record never holds up ordinary ones. In each kind, the work that
holds the most stands outside the share and may always go on, so waiting always ends. `Budget` bounds that one.
"""

from collections.abc import Hashable

from consumer.settings import MIB
from consumer.stream.heap import make_room_for

_LIGHT = 2 * MIB  # the largest batch that a broker takes by default, and a decompressor for it
_LIGHT_SHARE, _HEAVY_SHARE = 8 * MIB, 4 * MIB


class Workbench:
    def __init__(self) -> None:
        self._held: dict[Hashable, int] = {}

    def claim(self, worker: Hashable, size: int) -> bool:
        """Whether the worker may now hold so many bytes, in place of what it held."""
        held = self._held.get(worker, 0)
        if size > held:
            light = size <= _LIGHT
            rivals = [theirs for who, theirs in self._held.items() if who is not worker and (theirs <= _LIGHT) == light]
            most = max(rivals, default=0)
            if held < most and sum(rivals) + min(size - most, 0) > (_LIGHT_SHARE if light else _HEAVY_SHARE):
                return False
        self._held[worker] = size
        make_room_for(max(self._held.values()))  # others go on freeing memory while a huge record is in hand
        return True

    def release(self, worker: Hashable) -> None:
        self._held.pop(worker, None)
