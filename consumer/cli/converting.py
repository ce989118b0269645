"""`hanenc convert`'s work on one document, and what the user must be told."""

from dataclasses import dataclass

from msgspec import Struct

from consumer.cli.destination import Destination
from consumer.cli.judging import judge_for
from consumer.cli.texts import is_page
from consumer.files.output import counted
from consumer.files.reading import Found
from consumer.files.tables.opening import format_of, needs_field
from consumer.files.tables.table import PARQUET
from consumer.files.walk import Problem
from consumer.settings import Judging
from hanenc_core import Verdict
from hanenc_core.conversion import DOUBTFUL, convert


class Converted(Struct):
    name: str
    warnings: list[str]
    is_damaged: bool
    data: bytes | None = None
    """The UTF-8, unless it went to a file."""
    remark: str | None = None


@dataclass(frozen=True)
class Converter:
    judging: Judging
    repairing: bool
    with_bom: bool
    destination: Destination

    def __call__(self, found: Found) -> Converted | Problem:
        document, source, max_bytes = found.document, found.source, self.judging.max_document_bytes
        if source is None:
            raise OSError("it is a web archive; take a document out with hanenc explain ARCHIVE#N --save FILE")
        if (table_format := format_of(source)) == PARQUET:
            raise needs_field(source, document.content_type, max_bytes)
        if self.destination.in_place and (source.compression or found.file.size is None):
            return Problem(found.file.path, "only a plain file can be converted in place; use --output")
        original, model = found.content(max_bytes), judge_for(self.judging).model
        try:
            result = convert(
                original, document.content_type, repairing=self.repairing, is_page=is_page(found), model=model
            )
        except ValueError as error:
            return Problem(found.file.path, f"not converted: {error}")
        data = result.text.removeprefix("\ufeff").encode("utf-8-sig") if self.with_bom else result.text.encode()
        warnings = warnings_on(result.verdict, result.lost)
        if result.is_garbled:
            warnings.append("some damage can't be repaired" if self.repairing else "the text is garbled: try --repair")
        done = Converted(found.name, warnings, bool(result.lost) or result.is_garbled)
        if table_format and self.repairing:
            done.remark = f"this {table_format} table was repaired as one document; --field does it row by row"
        if (target := self.destination.target(found.file, bool(source.compression))) is None:
            done.data = data
        elif not (self.destination.in_place and data == original):
            with self.destination.writing(found.file, target, warnings) as output:
                output.write(data)
        return done


def warnings_on(verdict: Verdict | None, lost_characters: int) -> list[str]:
    warnings = [f"{counted(lost_characters, 'character')} lost, now U+FFFD"] if lost_characters else []
    if verdict and verdict.encoding and verdict.confidence < DOUBTFUL:
        warnings.append(f"only {verdict.confidence:.0%} sure of {verdict.encoding}: see --content-type")
    return warnings
