"""What all table formats have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import IO, TYPE_CHECKING, Any, Protocol

from msgspec import Struct

if TYPE_CHECKING:
    from hanenc_core import Verdict

PARQUET, JSON_LINES, CSV = "Parquet", "JSON Lines", "CSV"
BATCH_BYTES = 1 << 20
_FIELDS_SHOWN = 40


class Unreadable(Struct):
    """A row whose field can't be taken out. It is written back as it came."""

    detail: str


type Cell = tuple[int, bytes | Unreadable, str | None]
"""A row's number, its field and its URL. A null or absent field is empty."""
type Edits = dict[int, str | None]
"""By a row's number, its field's new text, or None to drop the row."""


class Selection(Struct, frozen=True):
    """What to read."""

    field: str
    url_field: str | None
    """If None, a field `url` is used where there is one."""
    content_type: str | None
    max_bytes: int


class Copying(Struct, frozen=True):
    """How a copy is to be made."""

    with_bom: bool
    may_drop_rows: bool


class Rows(Struct):
    """The part of a batch that a worker needs."""

    cells: Iterable[Cell]
    is_decoded: bool = True
    """Whether the fields are text, in UTF-8, or bytes of unknown encoding."""
    read_as: Verdict | None = None
    """The verdict on the file, if that is not in UTF-8."""


class Batch(Struct):
    rows: Rows
    edited: Callable[[Edits], Any]
    """Gives the batch in the form that its table's writer takes."""
    position: int
    """About how much of the file has been read with it."""


class Table(Protocol):
    format: str

    def warnings(self) -> list[str]:
        """On text outside the field's repair that its copy has lost or left unreadable, so far."""

    def fields(self) -> Sequence[str]: ...

    def batches(self) -> Iterator[Batch]:
        """Raises any of `FAULTS`, as for a field that it lacks."""

    def writer(self, output: IO[bytes], copying: Copying) -> AbstractContextManager[Callable[[Any], object]]: ...


def as_given(value: bytes, is_decoded: bool) -> bytes | str:
    """As the library's calls take it. Text with stray bytes has no `str`."""
    with suppress(UnicodeDecodeError):
        return value.decode() if is_decoded else value
    return value


def listed(fields: Sequence[str]) -> str:
    shown = ", ".join(name[:60] for name in fields[:_FIELDS_SHOWN])
    return shown + ", …" * (len(fields) > _FIELDS_SHOWN) if fields else "none"


def no_such_field(name: str, fields: Sequence[str]) -> OSError:
    return OSError(f"it has no field {name!r}; its fields are {listed(fields)}")
