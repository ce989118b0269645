"""Long work is written as a generator that pauses often, so that a service can do something else in between."""

from collections.abc import Generator


def finished[T](steps: Generator[object, None, T]) -> T:
    """The result, for callers with nothing to do between the steps."""
    try:
        while True:
            next(steps)
    except StopIteration as done:
        result: T = done.value
        return result
