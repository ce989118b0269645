"""Loads model files. `hanenc_core.builder` makes them."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hanenc_core.model.file import STOCK, ModelError, ModelFile

if TYPE_CHECKING:
    from hanenc_core.scan._compiled import Model

__all__ = ["STOCK", "ModelError", "load_model"]


def load_model(path: str | Path | None = None) -> Model:
    """The model in this file, or the stock one. Raises ModelError for a file that can't be used."""
    return _stock() if path is None else _load(Path(path))


@cache
def _stock() -> Model:
    return _load(STOCK)


def _load(path: Path) -> Model:
    from hanenc_core.scan._compiled import Model  # which imports this module

    file = ModelFile.read(path)
    tables = file.unpack(file.tables)
    try:
        return Model(file.id, tables)
    except (KeyError, ValueError) as error:
        raise ModelError(f"{path} is damaged: {error}") from None
