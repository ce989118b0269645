"""Fits parameters by coordinate descent."""

from collections.abc import Callable, Mapping

type Parameters = Mapping[str, float]


def fitted(
    loss: Callable[[Parameters], float], start: Parameters, steps: tuple[float, ...] = (4, 2, 1.3)
) -> Parameters:
    """Positive values near `start` with the least loss. Each moves by each factor in turn, while that helps."""
    best, least = dict(start), loss(start)
    for step in steps:
        for name in best:
            for factor in (step, 1 / step):
                # A gain must be clear, so that rounding on another machine gives the same values.
                while (found := loss(tried := best | {name: best[name] * factor})) < least - 1e-5 * abs(least):
                    best, least = tried, found
    return best
