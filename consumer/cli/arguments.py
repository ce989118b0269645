"""The arguments and exit codes that the commands on files share."""

import dataclasses
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from consumer.errors import UserError
from consumer.files.tables.table import Selection
from consumer.settings import Judging, Size

SOME_FAILED = 1
DAMAGE_FOUND = 3

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Files, folders and web archives; - is standard input.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON, one object a line.")]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", dir_okay=False, help="Write one self-contained page about them all.")
]
ContentType = Annotated[
    str | None, typer.Option(help="The Content-Type that the files were served with, as in 'text/html; charset=gbk'.")
]
Field = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="In JSON Lines, CSV or Parquet, each row's field of this name is one document."),
]
UrlField = Annotated[str | None, typer.Option(metavar="NAME", help="The field with each row's URL. Default: url.")]
IndexPath = Annotated[Path, typer.Option("--index", envvar="HANENC_INDEX", help="The index file.")]
DEFAULT_INDEX = Path("hanenc.index")
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Processes to use. Default: one for each core.")]


def _as_in_judging(name: str) -> Any:
    (field,) = (field for field in dataclasses.fields(Judging) if field.name == name)
    return dataclasses.field(default=field.default, metadata=field.metadata)


@dataclasses.dataclass(frozen=True, kw_only=True)
class FullJudging:
    """The flags of `Judging` without `--depth`, for the commands that always read a whole document."""

    model: Path | None = _as_in_judging("model")  # noqa: RUF009
    max_document_bytes: Size = _as_in_judging("max_document_bytes")  # noqa: RUF009

    @property
    def judging(self) -> Judging:
        return Judging(model=self.model, max_document_bytes=self.max_document_bytes)


def selection_of(
    fields: list[str] | None, url_field: str | None, content_type: str | None, max_bytes: int
) -> Selection | None:
    if fields and (len(fields) > 1 or not fields[0]):
        raise typer.BadParameter("--field takes one name; for another field, run the command again")
    if url_field and not fields:
        raise typer.BadParameter("--url-field needs --field")
    return Selection(fields[0], url_field, content_type, max_bytes) if fields else None


def require_extra(extra: str, module: str, purpose: str) -> None:
    if not find_spec(module):
        raise UserError(f"{purpose} needs the {extra} extra: in a clone, run pip install '.[{extra}]'")
