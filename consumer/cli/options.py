"""Turns the groups in `consumer.settings` into flags and environment variables."""

import dataclasses
import functools
import inspect
import math
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from consumer.settings import Size

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each field of each parameter that is a settings group, and call it with the groups."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in parameters if dataclasses.is_dataclass(p.annotation)}

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: _value(f, values.pop(f.name)) for f in dataclasses.fields(group)})
        command(**values)

    flat = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters if p.name not in groups]
    flat += [_parameter(f) for group in groups.values() for f in dataclasses.fields(group)]
    wrapper.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in flat}
    return wrapper


def _parameter(field: dataclasses.Field[Any]) -> inspect.Parameter:
    kind: Any = field.type
    default, details = field.default, dict(field.metadata)
    if kind is Size:
        bounds = details.pop("min"), details.pop("max", math.inf)
        details |= {"parser": functools.partial(_size, *bounds), "metavar": "SIZE"}
        kind, default = int, f"{default >> 20}MiB"  # type: ignore[operator]
    elif kind is float:
        details["metavar"] = "SECONDS"
    elif kind == tuple[str, ...]:
        kind, default, details["metavar"] = list[str] | None, None, "TEXT"
    flag = "--" + field.name.replace("_", "-")
    option = typer.Option(flag, envvar=f"HANENC_{field.name.upper()}", **details)
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if default is dataclasses.MISSING else default,
        annotation=Annotated[kind, option],
    )


def _value(field: dataclasses.Field[Any], value: Any) -> Any:
    if field.type == tuple[str, ...]:
        return tuple(dict.fromkeys(name for item in value or () for name in item.replace(",", " ").split()))
    return value


def _size(least: int, most: float, text: str) -> int:
    match = re.fullmatch(r"\s*([0-9]{1,15}(?:\.[0-9]+)?)\s*([kmg]i?|)b?\s*", str(text).lower())
    if not match:
        raise typer.BadParameter(f"{text!r} is not a size, such as 1048576 or 256MiB")
    size = int(float(match[1]) * _UNITS[match[2]])
    if not least <= size <= most:
        raise typer.BadParameter(f"must be at least {least} bytes" if size < least else f"must be at most {most} bytes")
    return size
