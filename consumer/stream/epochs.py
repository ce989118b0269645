"""Which leader wrote each stretch of a partition's log.

After an unclean election the log may be cut and grow again, so that an offset holds another record than before. Every
batch has the epoch of the leader that wrote it, and only that shows the change. Kafka's replicas use the same
method (KIP-101 and KIP-279).
"""

type Epochs = tuple[tuple[int, int], ...]
"""The latest leader epochs, oldest first, each with the offset from which we read it."""

UNKNOWN = -1
_KEPT = 16


def epoch_at(epochs: Epochs, offset: int) -> int:
    return next((epoch for epoch, start in reversed(epochs) if start <= offset), UNKNOWN)


def extended(epochs: Epochs, epoch: int, offset: int) -> Epochs:
    """With the news that the log from `offset` on is of `epoch`."""
    earlier = tuple((other, start) for other, start in epochs if other <= epoch and start < offset)
    return earlier if earlier and earlier[-1][0] == epoch else (*earlier[1 - _KEPT :], (epoch, offset))


def common_end(epochs: Epochs, epoch: int, end: int) -> int:
    """Where our reading leaves a log in which `epoch`, the last that may also be ours, ends at `end`."""
    return min([end, *(start for later, start in epochs if later > epoch)])


def cut(epochs: Epochs, offset: int) -> Epochs:
    return tuple((epoch, start) for epoch, start in epochs if start < offset)
